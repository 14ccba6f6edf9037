"""A voltage on one of the board's analogue inputs."""

import math

from bridge.devices import Device, Driver, Option, options
from bridge.forms import keys


def scaled(device: Device, value: float) -> float:
    low, high = device.options["scale"]
    digits = 3 - math.floor(math.log10(abs(high - low) or 1))
    return float(round(low + (high - low) * value / 65535, digits)) + 0.0


ADC = Driver(
    "adc",
    kinds=("sensor",),
    firmware=("adc",),
    options={
        "pin": options.pin("analog"),
        "measure": options.MEASURE,
        # On any other sensor it would relabel a reading without converting it.
        "unit": Option(keys.UNIT, "The unit of an adc's reading."),
        "scale": Option(
            keys.SCALE, "What an adc reads at 0 V and at full scale.", default=(0, 100)
        ),
    },
    measures={"value": ""},
    convert=scaled,
    span=lambda device: (min(device.options["scale"]), max(device.options["scale"])),
)
