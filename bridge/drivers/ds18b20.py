"""The DS18B20 thermometer."""

from bridge.devices import Driver, options

DS18B20 = Driver(
    "ds18b20",
    kinds=("sensor",),
    firmware=("ds18b20",),
    options={"pin": options.pin("output"), "measure": options.MEASURE},
    measures={"temperature": "°C"},
    shortest_interval=1,
)
