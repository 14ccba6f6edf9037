"""A strip of WS2812 LEDs, or of SK6812 with a white LED in each pixel."""

from bridge.devices import Driver, Option, Trait, options
from bridge.devices.fake import Fake
from bridge.forms import keys


class FakeStrip(Fake):
    """Its pin's level is shown as that of its brightest LED."""

    def power_on(self) -> None:
        self.stream = b""

    def shift(self, stream: bytes) -> None:
        self.stream = stream
        self.wiring.drive(self.spec["pin"], round(max(stream) / 255, 4))

    def pixels(self) -> "list[tuple[int, ...]]":
        """Red, green, blue and perhaps white."""
        size, data = 4 if self.spec.get("rgbw") else 3, self.stream
        starts = range(0, len(data), size)
        return [(data[n + 1], data[n]) + tuple(data[n + 2 : n + size]) for n in starts]  # noqa: RUF005


NEOPIXEL = Driver(
    "neopixel",
    kinds=("led",),
    firmware=("neopixel", "gpio"),
    fake=FakeStrip,
    also=("ws2812", "ws2812b"),
    traits={Trait.LEVEL, Trait.COLOR, Trait.EFFECTS},
    options={
        "pin": Option(keys.GPIO, "Its GPIO.", required=True, sent=True, pin="output"),
        "count": Option(keys.COUNT, "How many pixels a neopixel strip has.", default=1, sent=True),
        "rgbw": Option(keys.FLAG, "Its pixels have a white LED too.", default=False, sent=True),
    },
    state=options.while_on("effect"),
)
