"""A switch, a button or any other input that is high or low."""

from bridge.devices import Driver, Option, Trait, options
from bridge.forms import keys

DIGITAL = Driver(
    "digital",
    kinds=("sensor",),
    firmware=("digital",),
    traits={Trait.BINARY},
    options={
        "pin": options.pin("input"),
        "active_low": options.ACTIVE_LOW,
        "pull": Option(
            keys.one_of(("up", "down", "none")),
            "A digital input's pull resistor.",
            default="none",
            sent=True,
        ),
        "measure": options.MEASURE,
    },
    measures={"state": ""},
)
