"""A switch or a motion sensor. An interrupt reports a change as soon as it has settled."""

from firmware.drivers import Input

DEBOUNCE_MS = 30
PATIENCE = 10
"""An input that still chatters after this many waits is reported as failed."""


class Driver(Input):
    def start(self) -> None:
        pin = self.machine.Pin
        pull = {"up": pin.PULL_UP, "down": pin.PULL_DOWN}.get(self.spec["pull"])
        self.pin = pin(self.spec["pin"], pin.IN, pull)
        self.pin.irq(self._edge, pin.IRQ_RISING | pin.IRQ_FALLING)
        self._moved = True  # The pull needs time as well.
        self._waits = 0

    def _edge(self, pin: object) -> None:
        if not (self._moved or self._waits):
            self.stirred = True
            self.hardware.wake()
        self._moved = True

    def sample(self) -> "list[int] | int":
        self.stirred = False
        if self._moved and self._waits < PATIENCE:
            self._waits += 1
            self._moved = False
            return DEBOUNCE_MS
        level = self.pin.value()
        chatters, self._moved, self._waits = self._moved, False, 0
        if chatters:
            raise OSError("unsettled")
        return [1 - level if self.spec.get("active_low") else level]

    def release(self) -> None:
        self.pin.irq(None)
