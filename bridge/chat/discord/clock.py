"""Discord's time, by which the age of a message is judged.

This machine's clock will not do: a Raspberry Pi has no battery, and may be hours out. Running
behind, it would let old orders through, and running ahead it would refuse every new one.
"""

import time
from email.utils import parsedate_to_datetime

import aiohttp
import discord

TOLERANCE = 10


class DiscordClock:
    def __init__(self) -> None:
        self.trace = aiohttp.TraceConfig()
        """For the client: each answer from Discord sets this clock by its Date header."""
        self.trace.on_request_end.append(self._on_answer)
        self._set(time.time())

    def now(self) -> float:
        # The monotonic clock stands still while a laptop sleeps, and the wall clock can be set
        # back. Going by whichever has run further errs towards refusing.
        return self._read + max(self._elapsed())

    def age(self, snowflake: int) -> float:
        return max(self.now() - discord.utils.snowflake_time(snowflake).timestamp(), 0)

    @property
    def jumped(self) -> bool:
        """Whether the machine has slept, or had its clock set, since Discord last answered."""
        steady, wall = self._elapsed()
        return abs(steady - wall) > TOLERANCE

    @property
    def error(self) -> int:
        """Seconds by which this machine's clock is ahead, or 0 if it is near enough."""
        ahead = round(self._wall - self._read)
        return ahead if abs(ahead) > TOLERANCE else 0

    def _elapsed(self) -> tuple[float, float]:
        return time.monotonic() - self._steady, time.time() - self._wall

    def _set(self, now: float) -> None:
        self._read, self._steady, self._wall = now, time.monotonic(), time.time()

    async def _on_answer(
        self, session: object, context: object, answer: aiohttp.TraceRequestEndParams
    ) -> None:
        headers = answer.response.headers
        if "Date" in headers and "Age" not in headers:  # a cached file may bear an old date
            self._set(parsedate_to_datetime(headers["Date"]).timestamp() + 0.5)  # whole seconds
