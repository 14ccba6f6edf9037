"""One call at a time to a gear, since an answer may not say which request it belongs to."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from enum import IntEnum

PATIENCE = 3.0


class Rank(IntEnum):
    """A call ends one of a lower rank that is under way."""

    POLL = 0
    COMMAND = 1
    STOP = 2


class Overtaken(TimeoutError):
    pass


class Turns:
    def __init__(self) -> None:
        self.rank: Rank | None = None
        """Of the call that is under way."""
        self._lock = asyncio.Lock()
        self._waiting: list[Rank] = []
        self._patience: asyncio.Timeout | None = None

    @asynccontextmanager
    async def take(self, rank: Rank) -> AsyncIterator[None]:
        """Raises `TimeoutError` once it has had its time, or `Overtaken`."""
        outranks = self.rank is not None and rank > self.rank
        if outranks and self._patience and not self._patience.expired():
            self._patience.reschedule(0)
        self._waiting.append(rank)
        try:
            await self._lock.acquire()
        finally:
            self._waiting.remove(rank)
        try:
            if rank < max(self._waiting, default=rank):
                raise Overtaken
            async with asyncio.timeout(PATIENCE) as self._patience:
                self.rank = rank
                yield
        except TimeoutError:
            if rank < max(self._waiting, default=rank):
                raise Overtaken from None
            raise
        finally:
            self.rank = self._patience = None
            self._lock.release()
