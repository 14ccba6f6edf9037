"""A switch or a motion sensor. An interrupt reports a change as soon as it has settled."""

from firmware.drivers import Failure, Input

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

DEBOUNCE_MS = 30
PATIENCE = 10
"""An input that still chatters after this many waits is reported as failed."""


class Driver(Input):
    def start(self) -> None:
        pin = self.machine.Pin
        pull = {"up": pin.PULL_UP, "down": pin.PULL_DOWN}.get(self.spec["pull"])
        self.pin = self.expander_pin()
        if not self.pin:
            self.pin = pin(self.spec["pin"], pin.IN, pull)
            if self.model.startswith("pico2") and pull != pin.PULL_UP:
                self.pin = LeakyPin(self.machine, self.pin, self.spec["pin"])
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

    def sample(self) -> "list[float] | int":
        waits, self._waits = self._waits, 0
        try:
            level = self.pin.value()
        finally:
            seen, self._seen = self._seen, self._edges
        if seen == self._seen:
            return [1 - level if self.spec.get("active_low") else level]
        self._waits = (waits + 1) % PATIENCE
        if not self._waits:
            raise Failure("unsettled")
        return DEBOUNCE_MS

    def release(self) -> None:
        self.pin.irq(None)


class LeakyPin:
    """An RP2350's input leaks enough to hold itself high against a pull-down (erratum E9).

    It leaks only while its input buffer is on, so that is off except during a read. Without the
    buffer there are no interrupts, so a timer polls.
    """

    PADS = 0x40038000
    POLL_MS = 20
    _SET, _CLEAR, _INPUT_ENABLE = 0x2000, 0x3000, 0x40

    def __init__(self, machine: "Any", pin: "Any", number: int) -> None:
        self._memory, self._pin, self._timer = machine.mem32, pin, machine.Timer(-1)
        self._pad = self.PADS + 4 + 4 * number
        self._memory[self._pad + self._CLEAR] = self._INPUT_ENABLE
        self._reading = False
        self._level: int | None = None

    def value(self) -> int:
        self._reading = True
        self._memory[self._pad + self._SET] = self._INPUT_ENABLE
        try:
            level: int = self._pin.value()
            return level
        finally:
            self._memory[self._pad + self._CLEAR] = self._INPUT_ENABLE
            self._reading = False

    def irq(self, handler: "Callable[[object], None] | None", trigger: int = 0) -> None:
        def poll(timer: object) -> None:
            if handler and not self._reading:
                before, self._level = self._level, self.value()
                if before != self._level:
                    handler(self)

        if handler:
            self._timer.init(period=self.POLL_MS, callback=poll)
        else:
            self._timer.deinit()
