"""One sensor: when to sample it, and what it last read.

A driver's `sample()` returns a list of values, or else the milliseconds after which to ask again.
It raises if the sensor has failed. `BLOCKS` is the longest that one call can take.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from firmware.protocol import Message
    from firmware.settings import Spec


class Sensor:
    def __init__(self, spec: "Spec", driver: "Any") -> None:
        self.spec = spec
        self.driver = driver
        self.revision = 0
        self.due = 0
        self.asked: list[int] = []
        """The requests that the next reading answers."""
        self._sampling = False
        self.values: list[float] | None = None
        self.read_at = 0

    def hurry(self) -> None:
        """Take a reading now, unless one is under way."""
        if not self._sampling:
            self.due = 0

    def sample(self, now: int) -> bool:
        """Take the next step of a reading, and say whether that has finished it."""
        try:
            result = self.driver.sample()
        except Exception:
            result = None
        self._sampling = isinstance(result, int)
        if self._sampling:
            self.due = now + result
            return False
        self.values, self.read_at = result, now
        self.due = now + self.spec["interval"]
        self.revision += 1
        return True

    def report(self, now: int) -> "Message":
        return {"values": self.values, "up": self.read_at}
