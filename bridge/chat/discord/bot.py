"""One login to Discord: its events, and the work that goes on beside them."""

import asyncio
import logging
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import discord

from bridge.chat.discord import portal
from bridge.chat.discord.authorization import Authorizer
from bridge.chat.discord.client import (
    CALL_WITHIN,
    FAILURES,
    Client,
    end,
    is_final,
    reason,
)
from bridge.chat.discord.clock import DiscordClock
from bridge.chat.discord.interactions import Interactions
from bridge.chat.discord.messages import Messages
from bridge.chat.discord.missed import MissedMessages
from bridge.chat.discord.notices import Notices
from bridge.chat.discord.panels import Panels
from bridge.chat.discord.replies import Replies
from bridge.chat.discord.slash import SlashCommands
from bridge.chat.voice import Listener
from bridge.commands import Note, Notice, Person
from bridge.conversation import Conversation

RESUME_WITHIN = 60.0
"""After that we start afresh: discord.py's own pauses between attempts grow to 17 minutes."""
REFRESH_EVERY = 600.0
TICK = 2.0
SIGN_OFF_WITHIN = 3.0

log = logging.getLogger(__name__)


class Bot(Client):
    def __init__(
        self,
        conversation: Conversation,
        listener: Listener,
        notices: Notices,
        missed: MissedMessages,
        data: Path,
        *,
        content: bool,
    ) -> None:
        super().__init__(DiscordClock(), content=content)
        self._conversation = conversation
        self._first_config = conversation.config
        self._notices = notices
        self._missed = missed
        self._reading_back = asyncio.Lock()
        self._authorizer = Authorizer(lambda: conversation.config)
        self._panels = Panels(self, conversation, data / "discord-panels.json")
        replies = Replies(conversation, self._spawn)
        self._texts = Messages(self, conversation, listener, self._authorizer, replies)
        self._interactions = Interactions(
            self, conversation, self._authorizer, replies, self._panels
        )
        self._work: set[asyncio.Task[object]] = set()
        self._patience: asyncio.Timeout | None = None
        self._introduced = False

    async def setup_hook(self) -> None:
        assert self.application
        self._authorizer.owners = portal.owners_of(self.application)

    async def listen(self) -> None:
        """Until the session is lost for good, which raises."""
        connected = asyncio.create_task(self.connect())
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(RESUME_WITHIN) as self._patience:
                    await asyncio.wait([connected])
        finally:
            self._patience = None
            await end(connected)
        if connected.cancelled():
            raise TimeoutError
        connected.result()

    async def close(self) -> None:
        self.leaving = True
        await end(*self._work)
        if self._introduced and not self.is_closed():
            with suppress(TimeoutError):
                async with asyncio.timeout(SIGN_OFF_WITHIN):
                    await self._panels.sign_off()
        await super().close()

    async def look_up(self, person: Person) -> Person | None:
        """Someone as they are now, or None if they have left or may no longer use the bot."""
        if int(person.id) in self._authorizer.owners:
            return replace(person, owner=True)
        if not self.is_ready() or any(guild.unavailable for guild in self.guilds):
            raise ConnectionError("Discord is not connected")
        members = []
        try:
            async with asyncio.timeout(CALL_WITHIN):
                for guild in self.guilds:
                    with suppress(discord.NotFound):
                        members.append(await guild.fetch_member(int(person.id)))
        except FAILURES as error:
            raise ConnectionError(f"Discord cannot be reached ({reason(error)})") from None
        roles = frozenset(str(role.id) for member in members for role in member.roles)
        person = replace(person, roles=roles, owner=False)
        return person if members and self._authorizer.allows(person) else None

    # There is no handler for edits, which Discord also reports for pins and link previews.
    async def on_message(self, message: discord.Message) -> None:
        self._missed.hear(message)
        if message.guild is None and self._texts.is_allowed(message):
            self._missed.remember_direct(message.author.id)
        self._spawn(self._texts.handle(message))

    async def on_interaction(self, interaction: discord.Interaction) -> None:
        self._spawn(self._interactions.handle(interaction))

    async def on_connect(self) -> None:
        self._wait_for_gateway(None)
        self._missed.begin_session(self.clock.now())
        log.info("Connected to Discord as %s.", self.user)
        if not self._introduced:
            self._introduced = True
            self._spawn(self._keep_published())
            self._spawn(self._notices.keep_posting(self, lambda: self._authorizer.owners[0]))
            self._spawn(self._panels.keep_live())
            self._spawn(self._keep_informed())

    async def on_ready(self) -> None:
        self._spawn(self._read_back())
        for mistake in portal.mistakes(self, self._conversation.config):
            log.warning("%s", mistake)

    async def on_resumed(self) -> None:
        self._wait_for_gateway(None)

    async def on_disconnect(self) -> None:
        # Without a session to resume, discord.py would identify anew every five seconds, and
        # Discord resets a token that does so 1000 times a day. So that is left to our back-off.
        self._wait_for_gateway(RESUME_WITHIN if self.ws and self.ws.session_id else 0)

    def _wait_for_gateway(self, seconds: float | None) -> None:
        if self._patience is None or self._patience.expired():
            return
        if seconds is None:
            self._patience.reschedule(None)
        else:
            deadline = asyncio.get_running_loop().time() + seconds
            self._patience.reschedule(min(deadline, self._patience.when() or deadline))

    def _spawn(self, work: Coroutine[Any, Any, object]) -> None:
        """Unlike discord.py's own tasks, these end when the bot does."""
        if self.leaving:
            work.close()
            return
        task = asyncio.create_task(work)
        self._work.add(task)
        task.add_done_callback(self._finished)

    def _finished(self, task: asyncio.Task[object]) -> None:
        self._work.discard(task)
        if not task.cancelled() and task.exception():
            log.error("Something went wrong in the Discord bot", exc_info=task.exception())

    async def _read_back(self) -> None:
        def handle(message: discord.Message) -> None:
            self._spawn(self._texts.handle(message, missed=True))

        config = self._conversation.config
        named = (int(user) for group in config.groups.values() for user in group.users)
        channels, people = map(int, config.discord.channels), [*self._authorizer.owners, *named]
        async with self._reading_back:
            await self._missed.read_back(self, channels, people, self._texts.is_urgent, handle)

    async def _keep_published(self) -> None:
        """The slash commands and the panels' buttons follow a reload of the set-up."""
        reloaded = asyncio.Event()

        def follow() -> None:
            self._interactions.slash = SlashCommands(self._conversation)
            self._panels.lay_out()
            reloaded.set()

        disconnect, published = self._conversation.reloaded.connect(follow), None
        if self._first_config is not self._conversation.config:  # reloaded while connecting
            follow()
        reloaded.set()
        try:
            while await reloaded.wait():
                reloaded.clear()
                if published != (payload := self._interactions.slash.payload):
                    await self._publish_commands()
                    published = payload
        finally:
            disconnect()

    async def _publish_commands(self) -> None:
        """One overwrite: only a command that is new counts towards Discord's 200 a day."""
        assert self.application_id
        while True:
            try:
                payload = self._interactions.slash.payload
                await self.http.bulk_upsert_global_commands(self.application_id, payload)
                return
            except FAILURES as error:
                log.warning("The slash commands could not be updated (%s).", reason(error))
                if is_final(error):
                    return
            await asyncio.sleep(RESUME_WITHIN)

    async def _keep_informed(self) -> None:
        """Of who owns the application, and thereby of Discord's time."""
        now = asyncio.get_running_loop().time
        asked_at, warned = now(), False
        while True:
            if self.clock.jumped or now() - asked_at > REFRESH_EVERY:
                asked_at = now()
                with suppress(*FAILURES):
                    async with asyncio.timeout(CALL_WITHIN):
                        self._authorizer.owners = portal.owners_of(await self.application_info())
            if self.clock.error and not warned:
                warned = True
                self._warn_of_clock(self.clock.error)
            await asyncio.sleep(TICK)

    def _warn_of_clock(self, ahead: int) -> None:
        note = Note("discord_clock_fast", by=ahead)
        if ahead < 0:
            note = Note("discord_clock_slow", by=-ahead)
        log.warning("%s", self._conversation.wording.note(note, "en"))
        self._notices.offer(Notice((note,)))
