"""Written and spoken messages: which are meant for the bot, and which deserve an answer."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass

import discord

from bridge.chat.discord.authorization import Authorizer, Once
from bridge.chat.discord.client import FAILURES, Client
from bridge.chat.discord.delivery import deliver, in_reply_to
from bridge.chat.discord.markdown import own_words, without_backticks
from bridge.chat.discord.replies import Replies
from bridge.chat.voice import Listener, check_size
from bridge.commands import Language, Note, Person, Refusal, language_of
from bridge.commands.speech import Transcript
from bridge.conversation import Conversation, Reply

TYPING_AFTER = 0.5
TYPING_AFTER_OVERHEARD = 1.5
"""Longer, since it may turn out to be small talk, and then no reply takes the dots away."""
DOWNLOAD_WITHIN = 15

# Other types are Discord's own lines: that of a new thread has the thread's name as its text.
_SAID = (discord.MessageType.default, discord.MessageType.reply)
_MENTION = re.compile(r"<@[!&]?(\d+)>[,:、，：]?|@(?:everyone|here)[,:、，：]?")
_PERSON = re.compile(r"<@!?\d")


@dataclass(frozen=True)
class Heard:
    text: str
    addressed: bool
    """By a mention, a reply or a direct message, and not merely said in the bot's channel."""
    for_others: bool = False
    """Said in the bot's channel, but to somebody else. Only a stop in it counts."""
    for_one: bool = False
    """Said to one person, as "stop" to a joker may be. So a stop in it is only offered."""


class Messages:
    def __init__(
        self,
        client: Client,
        conversation: Conversation,
        listener: Listener,
        authorizer: Authorizer,
        replies: Replies,
    ) -> None:
        self._client = client
        self._conversation = conversation
        self._listener = listener
        self._authorizer = authorizer
        self._replies = replies
        self._seldom = Once(600)
        self._briefly = Once(10)
        self._unexplained = Once(86400).first

    async def handle(self, message: discord.Message, *, missed: bool = False) -> None:
        """Nothing is awaited before `say`, which is what keeps a person's messages in order.

        One that was `missed` in an outage is here only because it `is_urgent`.
        """
        heard = self._hear(message)
        if heard is None:
            return
        person = self._authorizer.person(message.author, message.channel.id)
        if not self._authorizer.allows(person):
            # The second limit is for many strangers at once.
            if (
                heard.addressed
                and not heard.for_others
                and self._seldom.first(person.id)
                and self._briefly.first(None)
            ):
                note = self._authorizer.turn_away(person, in_server=message.guild is not None)
                await self._refuse(message, note)
        elif self._authorizer.is_new(message.id):
            await self._admit(message, person, heard, missed=missed)

    def is_allowed(self, message: discord.Message) -> bool:
        return self._authorizer.allows(self._authorizer.person(message.author, None))

    def is_urgent(self, message: discord.Message) -> bool:
        """What a voice message holds is not known until it has been transcribed."""
        heard = self._hear(message)
        if heard is None or _is_spoken(message):
            return heard is not None
        return self._conversation.is_urgent(heard.text, addressed=heard.addressed)

    def _hear(self, message: discord.Message) -> Heard | None:
        """None if the message is no person's own, or is elsewhere."""
        if message.author.bot or message.webhook_id or message.type not in _SAID:
            return None
        me = self._client.user
        assert me
        role = message.guild.self_role if message.guild else None
        mine = {str(me.id), *([str(role.id)] if role else [])}
        words = own_words(message.content)
        mentions = list(_MENTION.finditer(words))
        named = any(mention[1] in mine for mention in mentions)
        text = _MENTION.sub(
            lambda mention: " " if mention[1] in mine else mention[0], words
        ).strip()
        direct = Heard(without_backticks(text) or ("help" if named else ""), addressed=True)
        if isinstance(message.channel, discord.DMChannel):
            return direct
        places = {str(message.channel.id), str(getattr(message.channel, "parent_id", None))}
        here = not places.isdisjoint(map(str, self._conversation.config.discord.channels))
        answered = message.reference.resolved if message.reference else None
        author = answered.author.id if isinstance(answered, discord.Message) else None
        to_another = bool(message.reference) and author not in (me.id, message.author.id)
        first = mentions[0] if mentions and mentions[0].start() == 0 else None
        bare = _MENTION.sub(" ", words).strip()
        if named and (first is None or first[1] in mine):
            calls_others = any(mention[1] not in mine for mention in mentions)
            stops = calls_others and self._conversation.holds_stop(bare)
            return Heard(bare, addressed=True) if stops else direct
        if mentions or to_another:
            for_one = to_another or bool(first and _PERSON.match(first[0]) and not named)
            return Heard(bare, named, for_others=True, for_one=for_one) if here or named else None
        # Discord lists a reply's ping, and the mentions in a text that it withholds.
        pinged = author == me.id and me.id in (user.id for user in message.mentions)
        if pinged or (role in message.role_mentions and not message.content):
            return direct
        return Heard(text, author == me.id) if here else None

    async def _admit(
        self, message: discord.Message, person: Person, heard: Heard, *, missed: bool
    ) -> None:
        if not (heard.text or _is_spoken(message)):
            blank = not (message.content or message.attachments or message.stickers)
            withheld = blank and message.guild and not self._client.intents.message_content
            if withheld and not heard.for_others and self._unexplained(message.channel.id):
                await self._refuse(message, Note("discord_cannot_read"))
        elif heard.for_others:
            await self._overhear(message, person, heard)
        elif missed:
            await self._say_if_urgent(message, person, heard)
        elif (limit := self._authorizer.count(person)) is None:
            await self._say(message, person, heard)
        elif not await self._say_if_urgent(message, person, heard) and self._briefly.first(
            person.id
        ):
            await self._refuse(message, limit)

    async def _overhear(self, message: discord.Message, person: Person, heard: Heard) -> None:
        holds_stop = self._conversation.holds_stop
        if not heard.for_one and holds_stop(heard.text, addressed=heard.addressed):
            await self._say(message, person, heard, stop_only=True)
        elif holds_stop(heard.text) and self._briefly.first(("offer", person.id)):
            offer = self._replies.stop_offer(self._language(message))
            await deliver(offer, in_reply_to(message)[:2])

    async def _say_if_urgent(self, message: discord.Message, person: Person, heard: Heard) -> bool:
        if not self.is_urgent(message):
            return False
        stops = self._conversation.holds_stop(heard.text, addressed=heard.addressed)
        return await self._say(message, person, heard, stop_only=stops or _is_spoken(message))

    async def _say(
        self, message: discord.Message, person: Person, heard: Heard, *, stop_only: bool = False
    ) -> bool:
        """Whether it got an answer."""
        spoken = _is_spoken(message)
        patience = TYPING_AFTER if heard.addressed or spoken else TYPING_AFTER_OVERHEARD
        typing = asyncio.create_task(_show_typing(message.channel, patience))
        try:
            reply = await self._conversation.say(
                person,
                self._transcribe(message.attachments[0]) if spoken else heard.text,
                age=self._client.clock.age(message.id),
                addressed=heard.addressed or spoken,
                stop_only=stop_only,
            )
        finally:
            typing.cancel()
        if stop_only:
            told = bool(reply.result.steps)
        else:
            told = heard.addressed or self._worth_telling(message.channel.id, reply)
        if told:
            await self._replies.send(person, reply, in_reply_to(message))
        return told

    async def _transcribe(self, audio: discord.Attachment) -> Transcript:
        check_size(audio.size, audio.duration or 0)
        try:
            async with asyncio.timeout(DOWNLOAD_WITHIN):
                recording = await audio.read()
        except FAILURES:
            raise Refusal(Note("discord_no_download")) from None
        return await self._listener.transcribe(recording)

    def _worth_telling(self, channel: int, reply: Reply) -> bool:
        """A model that is down fails on every line of chat alike, and that is said only once."""
        result = reply.result
        if result.small_talk:
            return False
        if result.outcome == "none" and result.router in ("dify", "openai"):
            return self._seldom.first((channel, result.notes))
        return True

    async def _refuse(self, message: discord.Message, note: Note) -> None:
        # No direct message: it would go to someone who never wrote to the bot.
        post = self._replies.refusal(note, self._language(message))
        await deliver(post, in_reply_to(message)[:2])

    def _language(self, message: discord.Message) -> Language:
        return language_of(_MENTION.sub("", message.content)) or self._conversation.config.language


def _is_spoken(message: discord.Message) -> bool:
    return message.flags.voice and bool(message.attachments)


async def _show_typing(channel: discord.abc.Messageable, after: float) -> None:
    await asyncio.sleep(after)
    with suppress(*FAILURES):
        while True:
            await channel.typing()
            await asyncio.sleep(8)  # the dots last ten seconds
