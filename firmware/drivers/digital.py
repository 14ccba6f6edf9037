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
        # Counted, as a flag could be cleared just after an interrupt has set it.
        self._edges = 1  # The pull needs time to settle as well.
        self._seen = self._waits = 0
        self.pin.irq(self._edge, pin.IRQ_RISING | pin.IRQ_FALLING)

    def _edge(self, pin: object) -> None:
        self._edges += 1
        if not self._waits:
            self.hardware.wake()

    def stirred(self) -> bool:
        return self._edges != self._seen and not self._waits

    def sample(self) -> "list[int] | int":
        level = self.pin.value()
        seen, self._seen = self._seen, self._edges
        if seen == self._seen:
            self._waits = 0
            return [1 - level if self.spec.get("active_low") else level]
        self._waits = (self._waits + 1) % PATIENCE
        if not self._waits:
            raise OSError("unsettled")
        return DEBOUNCE_MS

    def release(self) -> None:
        self.pin.irq(None)
