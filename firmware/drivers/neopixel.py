"""A WS2812 strip, all in one colour."""

from firmware.drivers import gpio

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.protocol import Message


class Driver(gpio.Driver):
    OPS = gpio.Driver.OPS + ("adjust",)
    TAKES = ("level", "color")

    def start(self) -> None:
        self.strip = self.hardware.module("neopixel").NeoPixel(self.pin, self.spec["count"])
        self.show(None)  # A strip keeps its last colours while the board restarts.

    def electrical(self, amount: int, full: int) -> int:
        return amount  # A data line has no polarity.

    def show(self, look: "Message | None") -> None:
        color, level = (look.get("color", 0xFFFFFF), look["level"]) if look else (0, 0)
        # Rounded up, so that what is on is never dark.
        self.strip.fill([((color >> shift & 255) * level + 99) // 100 for shift in (16, 8, 0)])
        self.strip.write()
