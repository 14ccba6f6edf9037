"""The thermometer inside the board's own chip. It has no pin."""

from bridge.devices import Driver, options

CHIP_TEMPERATURE = Driver(
    "chip_temperature",
    kinds=("sensor",),
    firmware=("chip_temperature",),
    options={"measure": options.MEASURE},
    measures={"temperature": "°C"},
)
