"""One sensor: when to sample it, and what it last read. Its driver is an `Input`."""

from firmware.drivers import Failure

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
        """None once it has failed."""
        self.read_at = 0
        self._why: tuple[str, ...] = ()

    def hurry(self) -> None:
        """Take a reading now, unless one is under way."""
        if not self._sampling:
            self.due = 0

    def sample(self, now: int) -> bool:
        """Take the next step of a reading, and say whether that has finished it."""
        why: tuple[str, ...] = ()
        try:
            result = self.driver.sample()
            if not isinstance(result, int) and not all(abs(value) < 1e30 for value in result):
                raise Failure("range")  # JSON has no NaN or infinity.
        except Exception as error:
            result, why = None, error.args if isinstance(error, Failure) else ()
        self._sampling = isinstance(result, int)
        if self._sampling:
            self.due = self.driver.hardware.now() + result  # The chip's wait has only now begun.
            return False
        self.values, self.read_at, self._why = result, now, why
        self.due = now + self.spec["interval"]
        self.revision += 1
        return True

    def report(self, now: int) -> "Message":
        report: Message = {"values": self.values, "up": self.read_at}
        if self._why:
            report["failure"] = self._why
        return report
