"""Written and spoken messages: which are meant for the bot, and which deserve an answer."""

import asyncio
import re
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass

import discord

from bridge.chat.discord.client import FAILURES, Client
from bridge.chat.discord.delivery import deliver, in_reply_to
from bridge.chat.discord.door import Door, Once
from bridge.chat.discord.markdown import own_words, without_backticks
from bridge.chat.discord.replies import Replies
from bridge.chat.voice import Listener, check_size
from bridge.commands import Note, Person, Refusal, language_of
from bridge.conversation import Conversation, Reply

TYPING_AFTER = 0.5
TYPING_AFTER_OVERHEARD = 1.5
"""Longer, since it may turn out to be small talk, and then no reply takes the dots away."""
DOWNLOAD_WITHIN = 15

# Other types are Discord's own lines: that of a new thread has the thread's name as its text.
_SAID = (discord.MessageType.default, discord.MessageType.reply)
_MENTION = re.compile(r"<@[!&]?(\d+)>[,:、，：]?|@everyone|@here")


@dataclass(frozen=True)
class Heard:
    text: str
    addressed: bool
    """By a mention, a reply or a direct message, and not merely said in the bot's channel."""


class Messages:
    def __init__(
        self,
        client: Client,
        conversation: Conversation,
        listener: Listener,
        door: Door,
        replies: Replies,
    ) -> None:
        self._client = client
        self._conversation = conversation
        self._listener = listener
        self._door = door
        self._replies = replies
        self._channels = {int(number) for number in conversation.config.discord.channels}
        self._seldom = Once(600)
        self._briefly = Once(10)
        self._unexplained = Once(86400).first

    async def handle(self, message: discord.Message) -> None:
        """Nothing is awaited before `say`, which is what keeps a person's messages in order."""
        if message.author.bot or message.webhook_id or message.type not in _SAID:
            return
        heard = self._hear(message)
        if heard is None:
            return
        person = self._door.person(message.author, message.channel.id)
        if not self._door.allows(person):
            # The second limit is for many strangers at once.
            if heard.addressed and self._seldom.first(person.id) and self._briefly.first(None):
                note = self._door.turn_away(person, in_server=message.guild is not None)
                await self._refuse(message, note)
        elif self._door.is_new(message.id):
            await self._admit(message, person, heard)

    def _hear(self, message: discord.Message) -> Heard | None:
        """None if the message is elsewhere, or for somebody else."""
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
        if mentions:
            to_another = mentions[0].start() == 0 and mentions[0][1] not in mine
            return direct if named and not to_another else None

        answered = message.reference.resolved if message.reference else None
        author = answered.author.id if isinstance(answered, discord.Message) else None
        if message.reference and author not in (me.id, message.author.id):
            return None
        # Discord lists a reply's ping, and the mentions in a text that it withholds.
        pinged = author == me.id and me.id in (user.id for user in message.mentions)
        if pinged or (role in message.role_mentions and not message.content):
            return direct
        places = {message.channel.id, getattr(message.channel, "parent_id", None)}
        return None if places.isdisjoint(self._channels) else Heard(text, author == me.id)

    async def _admit(self, message: discord.Message, person: Person, heard: Heard) -> None:
        spoken = message.flags.voice and bool(message.attachments)
        if not (heard.text or spoken):
            blank = not (message.content or message.attachments or message.stickers)
            withheld = blank and message.guild and not self._client.intents.message_content
            if withheld and self._unexplained(message.channel.id):
                await self._refuse(message, Note("discord_cannot_read"))
        elif not self._conversation.is_stop(heard.text) and (note := self._door.count(person)):
            if self._briefly.first(person.id):
                await self._refuse(message, note)
        else:
            said = self._transcribe(message.attachments[0]) if spoken else heard.text
            reply = await self._say(message, person, said, direct=heard.addressed or spoken)
            if heard.addressed or self._worth_telling(message.channel.id, reply):
                await self._replies.send(person, reply, in_reply_to(message))

    async def _say(
        self, message: discord.Message, person: Person, said: str | Awaitable[str], *, direct: bool
    ) -> Reply:
        patience = TYPING_AFTER if direct else TYPING_AFTER_OVERHEARD
        typing = asyncio.create_task(_show_typing(message.channel, patience))
        try:
            return await self._conversation.say(
                person, said, age=self._client.clock.age(message.id)
            )
        finally:
            typing.cancel()

    async def _transcribe(self, audio: discord.Attachment) -> str:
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
        language = language_of(message.content) or self._conversation.config.language
        # No direct message: it would go to someone who never wrote to the bot.
        await deliver(self._replies.refusal(note, language), in_reply_to(message)[:2])


async def _show_typing(channel: discord.abc.Messageable, after: float) -> None:
    await asyncio.sleep(after)
    with suppress(*FAILURES):
        while True:
            await channel.typing()
            await asyncio.sleep(8)  # the dots last ten seconds
