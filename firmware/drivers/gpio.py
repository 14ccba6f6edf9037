"""A plain output: an LED, a relay, a free pin. The one place that knows about `active_low`."""

from firmware.drivers import Failure, Part
from firmware.output import NEVER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.protocol import Message

CHECK_MS = 500


class Driver(Part):
    OPS: "tuple[str, ...]" = ("on", "off", "toggle", "set", "blink")
    TAKES: "tuple[str, ...]" = ()
    due = NEVER
    _expanded = False

    def start(self) -> None:
        self.pin = self.expander_pin()
        self._expanded = bool(self.pin)
        if not self._expanded:
            self.claim()

    def electrical(self, amount: int, full: int) -> int:
        return full - amount if self.spec.get("active_low") else amount

    def claim(self) -> None:
        # The level goes with the mode, or an active-low relay would click.
        pin = self.machine.Pin
        self.pin = pin(self.spec["pin"], pin.OUT, value=self.electrical(0, 1))

    def show(self, look: "Message | None") -> None:
        if self._expanded:
            self.due = self.hardware.now() + CHECK_MS if look else NEVER
        self.pin.value(self.electrical(1 if look else 0, 1))

    def tick(self, now: int) -> bool:
        """End the run if its expander has gone, or it would come on again when that returns."""
        self.due = now + CHECK_MS
        if self.pin.chip.failed:
            self.pin.chip.refresh()
        return False

    def release(self) -> None:
        """Leave the pin driven at its idle level."""
        try:
            self.show(None)
        except Failure:
            pass  # Its expander goes on trying.
