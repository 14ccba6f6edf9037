"""ROHM's BH1750 light sensor."""

from bridge.devices import Driver, options
from bridge.devices.fake import NO_ANSWER, I2cFake


class FakeBh1750(I2cFake):
    SPANS = ((300, 0, 120000),)

    def power_on(self) -> None:
        self._exposure, self._count = 69, 0
        self._ready: float | None = None

    def receive(self, data: bytes, now: float) -> None:
        if len(data) > 1:
            raise OSError(NO_ANSWER)
        if data[0] >> 3 == 0b01000:
            self._exposure = (data[0] & 7) << 5 | self._exposure & 31
        elif data[0] >> 5 == 0b011:
            self._exposure = self._exposure & 0xE0 | data[0] & 31
        elif data[0] == 0x20:
            self._ready = now + 180 * self._exposure / 69

    def answer(self, now: float) -> bytes:
        if self._ready is not None and now >= self._ready:
            count = round(self.felt()[0] * 1.2 * self._exposure / 69)
            self._count, self._ready = min(count, 0xFFFF), None
        return self._count.to_bytes(2, "big")


BH1750 = Driver(
    "bh1750",
    kinds=("sensor",),
    firmware=("bh1750",),
    fake=FakeBh1750,
    options={"address": options.address(0x23, 0x5C), "measure": options.MEASURE},
    measures={"illuminance": "lx"},
    decimals={"illuminance": 0},
    shortest_interval=0.5,
)
