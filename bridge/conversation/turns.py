"""One person's messages run in the order in which they were sent."""

import asyncio
from collections.abc import Hashable, Iterator
from contextlib import contextmanager


class Turn:
    def __init__(self, previous: asyncio.Future[None] | None) -> None:
        self._previous = previous

    @property
    def waits(self) -> bool:
        """Whether an earlier message is unfinished."""
        return self._previous is not None and not self._previous.done()

    async def wait(self, at_most: float | None = None) -> None:
        if self._previous and self.waits:
            await asyncio.wait([self._previous], timeout=at_most)


class Turns:
    def __init__(self) -> None:
        self._last: dict[Hashable, asyncio.Future[None]] = {}

    @contextmanager
    def take(self, who: Hashable) -> Iterator[Turn]:
        """Join the line now. Whoever leaves it early, as a stop does, lets nobody else past."""
        previous = self._last.get(who)
        mine = self._last[who] = asyncio.get_running_loop().create_future()

        def finish(_: object = None) -> None:
            mine.set_result(None)
            if self._last[who] is mine:
                del self._last[who]

        try:
            yield Turn(previous)
        finally:
            if previous and not previous.done():
                previous.add_done_callback(finish)
            else:
                finish()
