"""Sensirion's SHT30, SHT31 and SHT35 temperature and humidity sensors."""

from bridge.devices import Driver, options
from bridge.devices.fake import NO_ANSWER, I2cFake, checked_words


class FakeSht3x(I2cFake):
    SPANS = ((22, -40, 125), (55, 0, 100))

    def power_on(self) -> None:
        self._busy_until = 0.0
        self._measured = False

    def receive(self, data: bytes, now: float) -> None:
        if now < self._busy_until or data not in (b"\x24\x00", b"\x30\x66", b"\x30\xa2"):
            raise OSError(NO_ANSWER)
        self._measured = data == b"\x24\x00"
        self._busy_until = now + (15.5 if self._measured else 1)

    def answer(self, now: float) -> bytes:
        if now < self._busy_until or not self._measured:
            raise OSError(NO_ANSWER)
        self._measured = False
        celsius, humidity = self.felt()
        return checked_words((celsius + 45) / 175 * 65535, humidity / 100 * 65535)


SHT3X = Driver(
    "sht3x",
    kinds=("sensor",),
    firmware=("sht3x",),
    fake=FakeSht3x,
    options={"address": options.address(0x44, 0x45)},
    measures={"temperature": "°C", "humidity": "%"},
    shortest_interval=1,
    also=("sht30", "sht31", "sht35"),
)
