"""The thermometer inside the board's own chip. It has no pin."""

from bridge.devices import Driver, options
from bridge.devices.fake import Fake


class FakeCore(Fake):
    SPANS = ((35, -40, 125),)


CHIP_TEMPERATURE = Driver(
    "chip_temperature",
    kinds=("sensor",),
    firmware=("chip_temperature",),
    fake=FakeCore,
    options={"measure": options.MEASURE},
    measures={"temperature": "°C"},
)
