"""A dimmable LED, or a motor behind a transistor."""

from firmware.drivers import gpio

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.protocol import Message

FULL = 65535


class Driver(gpio.Driver):
    OPS = gpio.Driver.OPS + ("adjust",)
    TAKES: "tuple[str, ...]" = ("level",)
    HERTZ = 1000

    def start(self) -> None:
        self.claim()
        self.pwm = self.machine.PWM(self.pin, freq=self.HERTZ, duty_u16=self.electrical(0, FULL))

    def show(self, look: "Message | None") -> None:
        self.pwm.duty_u16(self.electrical(self.duty(look) if look else 0, FULL))

    def duty(self, look: "Message") -> int:
        return int(look["level"] * FULL // 100)

    def release(self) -> None:
        # Take the pin back first: stopping PWM would leave it at either level.
        self.claim()
        # An ESP32 needs its channel back. On a Pico this would also freeze the slice's other pin.
        if self.model.startswith("esp32"):
            self.pwm.deinit()
            self.claim()
