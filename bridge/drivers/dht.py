"""The DHT11 and DHT22 temperature and humidity sensors."""

from dataclasses import replace

from bridge.devices import Driver, options

DHT11 = Driver(
    "dht11",
    kinds=("sensor",),
    firmware=("dht",),
    options={"pin": options.pin("output")},
    measures={"temperature": "°C", "humidity": "%"},
    shortest_interval=2,
)
DHT22 = replace(DHT11, name="dht22")
