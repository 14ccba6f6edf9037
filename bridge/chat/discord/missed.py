"""What was written while the bot was away. Discord replays that only for a session that resumes."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import suppress
from datetime import UTC, datetime

import discord

from bridge.chat.discord.client import CALL_WITHIN, FAILURES, Client, is_final, reason

MOST_CHANNELS = 50
MOST_MESSAGES = 2000
"""Of each channel, the newest."""
RETRY_AFTER = 5.0

log = logging.getLogger(__name__)


class MissedMessages:
    """Outlives a login. A message's id holds its time, so ids mark where a gap begins."""

    def __init__(self) -> None:
        self._now = asyncio.get_running_loop().time
        self._started = self._now()
        self._heard_to: int | None = None
        self._gap_from: int | None = None
        self._sessions = 0
        self._direct: dict[int, None] = {}
        """Those who have lately written to the bot in private. A bot cannot list such channels."""

    def hear(self, message: discord.Message) -> None:
        self._heard_to = max(self._heard_to or 0, message.id)

    def remember_direct(self, user: int) -> None:
        self._direct = dict.fromkeys([user, *self._direct][:MOST_CHANNELS])

    def begin_session(self, discord_time: float) -> None:
        """What was written before the bridge started was an earlier run's to answer."""
        # Discord's time is known to within half a second.
        started = datetime.fromtimestamp(discord_time + 0.5 - (self._now() - self._started), UTC)
        heard_to = self._heard_to or discord.utils.time_snowflake(started)
        self._gap_from = min(heard_to, self._gap_from or heard_to)
        self._sessions += 1

    async def read_back(
        self,
        client: Client,
        channels: Iterable[int],
        people: Iterable[int],
        matters: Callable[[discord.Message], bool],
        handle: Callable[[discord.Message], None],
    ) -> None:
        """`handle` each message of the gap that `matters`, with its author's roles as they are now.

        The bot's `channels` come first, then any other that has news, then direct messages.
        """
        since, session = self._gap_from, self._sessions
        if since is None:
            return
        shared: list[discord.TextChannel | discord.Thread] = []
        for guild in client.guilds:
            shared += [*guild.text_channels, *guild.threads]
        stirred = [place.id for place in shared if (place.last_message_id or 0) > since]
        places: list[int | discord.Object] = [
            *list(dict.fromkeys([*channels, *stirred]))[:MOST_CHANNELS],
            *map(discord.Object, list(dict.fromkeys([*self._direct, *people]))[:MOST_CHANNELS]),
        ]
        while places:
            place = places.pop(0)
            try:
                found = [m async for m in _written(client, place, since) if matters(m)]
                for message in reversed(found):
                    await _find_roles(message)
                    self.hear(message)
                    handle(message)
            except FAILURES as error:
                log.debug("A channel could not be read back (%s).", reason(error))
                if not is_final(error):
                    places.append(place)
                    await asyncio.sleep(RETRY_AFTER)
        if session == self._sessions:
            self._gap_from = None


async def _written(
    client: Client, place: int | discord.Object, since: int
) -> AsyncIterator[discord.Message]:
    async with asyncio.timeout(4 * CALL_WITHIN):
        channel = (
            client.get_channel(place) if isinstance(place, int) else await client.create_dm(place)
        )
        if isinstance(channel, discord.abc.Messageable):
            async for message in channel.history(limit=MOST_MESSAGES):
                if message.id <= since:
                    return
                yield message


async def _find_roles(message: discord.Message) -> None:
    """Unlike an event, a message from the history does not say which roles its author has."""
    if message.guild:
        with suppress(discord.NotFound):  # they have left, and so have none
            async with asyncio.timeout(CALL_WITHIN):
                message.author = await message.guild.fetch_member(message.author.id)
