"""The DHT11 and DHT22 temperature and humidity sensors."""

from dataclasses import replace

from bridge.devices import Driver, options
from bridge.devices.fake import Changes, Fake


class FakeDht22(Fake):
    SPANS = ((22, -40, 80), (55, 1, 100))

    def power_on(self) -> None:
        self._low_since: float | None = None

    def level(self) -> "int | None":
        return 1

    def encode(self, celsius: float, humidity: float) -> bytes:
        heat = round(abs(celsius) * 10) | (0x8000 if celsius < 0 else 0)
        return (round(humidity * 10) << 16 | heat).to_bytes(4, "big")

    def edge(self, level: "int | None", us: float) -> "dict[int, Changes]":
        since, self._low_since = self._low_since, us if level == 0 else None
        if since is None or us - since < 1000 or self.broken():
            return {}
        data = self.encode(*self.felt())
        bits = int.from_bytes(data + bytes([sum(data) & 255]), "big")
        changes: Changes = [(25, 0), (105, 1)]
        at = 185
        for shift in range(39, -1, -1):
            changes += [(at, 0), (at + 50, 1)]
            at += 120 if bits >> shift & 1 else 76
        return {self.spec["pin"]: changes + [(at, 0), (at + 50, 1)]}  # noqa: RUF005


class FakeDht11(FakeDht22):
    SPANS = ((22, 0, 50), (55, 1, 100))

    def encode(self, celsius: float, humidity: float) -> bytes:
        return bytes([round(humidity), 0, round(celsius), 0])


DHT11 = Driver(
    "dht11",
    kinds=("sensor",),
    firmware=("dht",),
    fake=FakeDht11,
    options={"pin": options.pin("output")},
    measures={"temperature": "°C", "humidity": "%"},
    shortest_interval=2,
)
DHT22 = replace(DHT11, name="dht22", fake=FakeDht22, also=("am2302",))
