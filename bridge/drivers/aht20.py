"""Aosong's AHT20 temperature and humidity sensor."""

from bridge.devices import Driver, options
from bridge.devices.fake import NO_ANSWER, I2cFake, with_crc


class FakeAht20(I2cFake):
    SPANS = ((22, -40, 85), (55, 0, 100))

    def power_on(self) -> None:
        self._status, self._data = 0x14, bytes(5)
        self._ready: float | None = None

    def receive(self, data: bytes, now: float) -> None:
        if data == b"\xbe\x08\x00":
            self._status |= 0x08
        elif data == b"\xac\x33\x00":
            self._ready = now + 80
        else:
            raise OSError(NO_ANSWER)

    def answer(self, now: float) -> bytes:
        if self._ready is not None and now >= self._ready:
            celsius, humidity = self.felt()
            damp, heat = round(humidity / 100 * 0xFFFFF), round((celsius + 50) / 200 * 0x100000)
            self._data, self._ready = (damp << 20 | heat).to_bytes(5, "big"), None
        return with_crc(bytes([self._status | (0 if self._ready is None else 0x80)]) + self._data)


AHT20 = Driver(
    "aht20",
    kinds=("sensor",),
    firmware=("aht20",),
    fake=FakeAht20,
    options={"address": options.address(0x38)},
    measures={"temperature": "°C", "humidity": "%"},
    shortest_interval=2,
    also=("aht21", "dht20"),
)
