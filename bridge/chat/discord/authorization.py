"""Who may use the bot, their rate limit, and handling each event only once."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Hashable

import discord

from bridge.commands import Note, Person
from bridge.config import Config

PER_MINUTE = 30

log = logging.getLogger(__name__)


class Once:
    """Lets each thing happen once in so many seconds. At most `kept` things are remembered."""

    def __init__(self, seconds: float, kept: int = 10_000) -> None:
        self._seconds = seconds
        self._kept = kept
        self._last: dict[Hashable, float] = {}

    def first(self, thing: Hashable) -> bool:
        now = asyncio.get_running_loop().time()
        if thing in self._last and now - self._last[thing] < self._seconds:
            return False
        self._last.pop(thing, None)
        self._last[thing] = now
        if len(self._last) > self._kept:
            del self._last[next(iter(self._last))]
        return True


class Authorizer:
    def __init__(self, config: Callable[[], Config]) -> None:
        self.owners: tuple[int, ...] = ()
        self.is_new = Once(3600).first
        """For the id of a message or an interaction: Discord may deliver one several times."""
        self._config = config
        self._admitted: deque[tuple[float, str]] = deque()
        self._logged = Once(3600)

    def person(self, user: discord.User | discord.Member, channel: int | None) -> Person:
        """In a direct message nobody has roles, so only their own id can let them in."""
        roles = user.roles if isinstance(user, discord.Member) else []
        return Person(
            "discord",
            str(user.id),
            user.name,
            frozenset(str(role.id) for role in roles),
            owner=user.id in self.owners,
            place=str(channel) if channel else None,
        )

    def allows(self, person: Person) -> bool:
        return self._config().permits(person, self._config().discord.allow)

    def turn_away(self, person: Person, *, in_server: bool) -> Note:
        if self._logged.first(person.id):
            log.info("%r (user id %s) is in no group of discord.allow.", person.name, person.id)
        if in_server:
            return Note("discord_stranger", user=person.id)
        return Note("discord_stranger_in_dm", user=person.id)

    def count(self, person: Person) -> Note | None:
        """Count one message against the person's limit, or say that they are past it."""
        now = asyncio.get_running_loop().time()
        while self._admitted and now - self._admitted[0][0] >= 60:
            self._admitted.popleft()
        if sum(who == person.id for _, who in self._admitted) >= PER_MINUTE:
            return Note("discord_too_many", limit=PER_MINUTE)
        self._admitted.append((now, person.id))
        return None
