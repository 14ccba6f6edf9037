"""Keeping the bot connected, through outages, for as long as the bridge runs."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, MutableMapping
from contextlib import suppress
from pathlib import Path

import discord

from bridge.chat.discord import portal
from bridge.chat.discord.bot import Bot
from bridge.chat.discord.client import reason
from bridge.chat.discord.missed import MissedMessages
from bridge.chat.discord.notices import Notices
from bridge.chat.voice import Listener
from bridge.commands import Person
from bridge.conversation import Conversation

FIRST_PAUSE = 1.0
LONGEST_PAUSE = 120.0
STEADY_AFTER = 900.0
"""With these, no pattern of failures reaches the 1000 connections a day that cost the token."""
READY_WITHIN = 4.0

Directory = MutableMapping[str, Callable[[Person], Awaitable[Person | None]]]

log = logging.getLogger(__name__)


class Backoff:
    def __init__(self) -> None:
        self._now = asyncio.get_running_loop().time
        self._pause = FIRST_PAUSE
        self._tried_at = self._now()
        self._told = ""

    async def wait(self, why: str) -> None:
        if self._now() - self._tried_at > STEADY_AFTER:
            self._pause, self._told = FIRST_PAUSE, ""
        log.debug("Discord failed", exc_info=True)
        if why != self._told:
            self._told = why
            log.warning("Discord cannot be reached (%s). The boards carry on; retrying.", why)
        await asyncio.sleep(self._pause)
        self._pause = min(self._pause * 2, LONGEST_PAUSE)
        self._tried_at = self._now()


async def run_bot(
    conversation: Conversation, listener: Listener, token: str, directory: Directory, data: Path
) -> None:
    """Until cancelled. Raises `DiscordError` for a bad token, and sits out everything else.

    `directory["discord"]` becomes `Bot.look_up`, which raises `ConnectionError` in an outage.
    """
    token = portal.read_token(token)
    notices, missed, backoff = Notices(conversation), MissedMessages(), Backoff()
    disconnect = conversation.notices.connect(notices.offer)
    warming = asyncio.create_task(listener.warm())
    content, invited = True, False

    async def look_up(person: Person) -> Person | None:
        """A job can be due as the bridge starts, before the bot has seen its servers."""
        with suppress(TimeoutError):
            async with asyncio.timeout(READY_WITHIN):
                while not bot.is_ready():
                    await asyncio.sleep(0.05)
        return await bot.look_up(person)

    directory["discord"] = look_up
    try:
        while True:
            bot = Bot(conversation, listener, notices, missed, data, content=content)
            try:
                await bot.login(token)
                if bot.application and not invited:
                    invited = True
                    log.info("Invite the bot to a server: %s", portal.invite_link(bot.application))
                await _stay_connected(bot, backoff)
            except discord.LoginFailure:
                raise portal.DiscordError(portal.BAD_TOKEN) from None
            except Exception as error:
                if content and isinstance(error, discord.PrivilegedIntentsRequired):
                    content = False
                    log.warning("%s", portal.NO_CONTENT)
                else:
                    await backoff.wait(reason(error))
            finally:
                await bot.close()
    finally:
        warming.cancel()
        disconnect()


async def _stay_connected(bot: Bot, backoff: Backoff) -> None:
    """Replies and notices need no gateway, so one login lasts for as long as it can."""
    while not bot.leaving:
        try:
            await bot.listen()
        except discord.PrivilegedIntentsRequired:
            raise
        except Exception as error:  # discord.py also fails with errors that are not its own
            await backoff.wait(f"its gateway: {reason(error)}")
