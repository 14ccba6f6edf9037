"""A strip of WS2812 LEDs."""

from bridge.devices import Driver, Option, Trait
from bridge.forms import keys

NEOPIXEL = Driver(
    "neopixel",
    kinds=("led",),
    firmware=("neopixel", "gpio"),
    traits={Trait.LEVEL, Trait.COLOR},
    options={
        "pin": Option(keys.GPIO, "Its GPIO.", required=True, sent=True, pin="output"),
        "count": Option(keys.COUNT, "How many pixels a neopixel strip has.", default=1, sent=True),
    },
)
