"""What the port expanders have in common: pins that stand in for the board's own.

The spec has three masks: `outputs`, their `idle` levels, and `inputs`. The chip keeps its outputs
through our reset, so all are idled at once before any device starts.
"""

from firmware.drivers import Failure, Part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

POLL_MS = 50
REFRESH_MS = 1000
"""The chip alone may have lost power, and with it its settings."""


class Pin:
    def __init__(self, chip: "Driver", number: int) -> None:
        self.chip = chip
        self._mask = 1 << number

    def value(self, level: "int | None" = None) -> int:
        if level is None:
            return 1 if self.chip.poll() & self._mask else 0
        self.chip.set(self._mask, level)
        return level

    def irq(self, handler: "Callable[[object], None] | None", trigger: int = 0) -> None:
        self.chip.handlers[self._mask] = handler


class Driver(Part):
    def start(self) -> None:
        self.levels: int = self.spec["idle"]
        """What its outputs should be, whether or not the chip has heard."""
        self.handlers: dict[int, Callable[[object], None] | None] = {}
        self.failed = False
        self._seen: int | None = None
        self._refresh_at = 0
        self.tick(self.hardware.now())

    def send(self) -> None:
        """Write every register that matters, and raise unless they read back so."""
        raise NotImplementedError

    def fetch(self) -> int:
        raise NotImplementedError

    def pin(self, number: int) -> Pin:
        return Pin(self, number)

    def set(self, mask: int, level: int) -> None:
        self.levels = self.levels | mask if level else self.levels & ~mask
        self.refresh()

    def refresh(self) -> None:
        self.failed = True
        try:
            self.send()
        except Failure as failure:
            if failure.args[0] == "stuck":
                raise
            self.send()  # A relay's own spark can spoil one transfer.
        self.failed = False

    def poll(self) -> int:
        before, self._seen = self._seen, None
        try:
            if self.failed:
                self.refresh()  # Without its pull-ups, its inputs mean nothing.
            self._seen = self.fetch()
            return self._seen
        except Failure:
            self.failed = True
            raise
        finally:
            if before != self._seen:
                changed = -1 if before is None or self._seen is None else before ^ self._seen
                for mask, handler in self.handlers.items():
                    if handler and changed & mask:
                        handler(None)

    def tick(self, now: int) -> None:
        self.due = now + REFRESH_MS
        try:
            if self.spec["inputs"]:
                self.poll()
                self.due = now + POLL_MS
            if now >= self._refresh_at:
                self._refresh_at = now + REFRESH_MS
                self.refresh()
        except Failure:
            pass  # Its devices find out from `failed`.

    def release(self) -> None:
        self.levels = self.spec["idle"]
        try:
            self.refresh()
        except Failure:
            pass
