"""A voltage on one of the board's analogue inputs."""

from bridge.devices import Driver, Option, options
from bridge.devices.fake import Fake
from bridge.forms import keys


class FakeVoltage(Fake):
    SPANS = ((32768, 0, 65535),)


ADC = Driver(
    "adc",
    kinds=("sensor",),
    firmware=("adc",),
    fake=FakeVoltage,
    options={
        "pin": options.pin("analog"),
        "measure": options.MEASURE,
        "unit": options.UNIT,
        "scale": Option(
            keys.SCALE, "What an adc reads at 0 V and at full scale.", default=(0, 100)
        ),
    },
    measures={"value": ""},
    full_scale=lambda device: 65535,
)
