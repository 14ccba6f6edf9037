"""A plain output: an LED, a relay, a free pin. The one place that knows about `active_low`."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.hardware import Hardware
    from firmware.protocol import Message
    from firmware.settings import Spec


class Driver:
    OPS: "tuple[str, ...]" = ("on", "off", "toggle", "set", "blink")
    TAKES: "tuple[str, ...]" = ()

    def __init__(self, spec: "Spec", model: str, hardware: "Hardware") -> None:
        self.spec = spec
        self.model = model
        self.hardware = hardware
        self.machine = hardware.module("machine")
        self.claim()
        self.start()

    def electrical(self, amount: int, full: int) -> int:
        return full - amount if self.spec.get("active_low") else amount

    def claim(self) -> None:
        # The level goes with the mode, or an active-low relay would click.
        pin = self.machine.Pin
        self.pin = pin(self.spec["pin"], pin.OUT, value=self.electrical(0, 1))

    def start(self) -> None:
        pass

    def show(self, look: "Message | None") -> None:
        self.pin.value(self.electrical(1 if look else 0, 1))

    def release(self) -> None:
        """Leave the pin driven at its idle level."""
        self.show(None)
