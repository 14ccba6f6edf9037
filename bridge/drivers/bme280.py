"""Bosch's BME280, and the BMP280 that lacks its hygrometer and is often sold as one."""

from collections.abc import Callable
from dataclasses import replace

from bridge.devices import Driver, options
from bridge.devices.fake import I2cFake


class FakeBmp280(I2cFake):
    """Trimmed as in the datasheet's example. It finds its raw values by Bosch's integer method."""

    SPANS: "tuple[tuple[float, float, float], ...]" = ((22, -39.9, 84.9), (1013, 301, 1099))
    CHIP = 0x58
    TRIM = (27504, 26435, -1000, 36477, -10685, 3024, 2855, 140, -7, 15500, -14600, 6000)

    def power_on(self) -> None:
        self.registers = memory = bytearray(256)
        memory[0x88:0xA0] = b"".join([(n & 0xFFFF).to_bytes(2, "little") for n in self.TRIM])
        memory[0xA1], memory[0xD0] = 75, self.CHIP
        memory[0xE1:0xE8] = b"\x67\x01\x00\x13\x29\x03\x1e"
        memory[0xF7:0xFF] = b"\x80\x00\x00\x80\x00\x00\x80\x00"
        self._at = 0
        self._ready: float | None = None
        self._damp = False

    def receive(self, data: bytes, now: float) -> None:
        self._at = data[0]
        for at in range(0, len(data) - 1, 2):
            self.registers[data[at]] = data[at + 1]
            if data[at] == 0xF4 and data[at + 1] & 3:
                # A humidity setting takes effect only with this write.
                self._ready, self._damp = now + 9.3, bool(self.registers[0xF2] & 7)

    def answer(self, now: float) -> bytes:
        if self._ready is not None and now >= self._ready:
            heat, pressure, damp = self.raw()
            data = pressure << 44 | heat << 20 | (damp if self._damp else 0x8000)
            self.registers[0xF7:0xFF], self._ready = data.to_bytes(8, "big"), None
        self.registers[0xF3] = 0 if self._ready is None else 8
        return bytes(self.registers[self._at :])

    def raw(self) -> "tuple[int, int, int]":
        felt = self.felt()
        heat = _least(lambda raw: self._fine(raw) >= felt[0] * 5120, 1 << 20)
        fine = self._fine(heat)
        pressure = _least(lambda raw: self._pascals(raw, fine) <= felt[-1] * 100, 1 << 20)
        damp = _least(lambda raw: self._humidity(raw, fine) >= felt[1], 1 << 16)
        return heat, pressure, damp + (damp == 0x8000)

    def _fine(self, raw: int) -> int:
        t1, t2, t3 = self.TRIM[:3]
        return (((raw >> 3) - 2 * t1) * t2 >> 11) + ((((raw >> 4) - t1) ** 2 >> 12) * t3 >> 14)

    def _pascals(self, raw: int, fine: int) -> float:
        p1, p2, p3, p4, p5, p6, p7, p8, p9 = self.TRIM[3:]
        t = fine - 128000
        gain = ((1 << 47) + (t * t * p3 >> 8) + (t * p2 << 12)) * p1 >> 33
        p = (((1048576 - raw) << 31) - t * t * p6 - (t * p5 << 17) - (p4 << 35)) * 3125 // gain
        return ((p + (p9 * (p >> 13) ** 2 >> 25) + (p8 * p >> 19) >> 8) + (p7 << 4)) / 256

    def _humidity(self, raw: int, fine: int) -> float:
        h1, h2, h4, h5, h6, t = 75, 359, 313, 50, 30, fine - 76800
        level = (raw << 14) - (h4 << 20) - h5 * t + 16384 >> 15
        level *= (((t * h6 >> 10) * 32768 >> 10) + 2097152) * h2 + 8192 >> 14
        return (level - (((level >> 15) ** 2 >> 7) * h1 >> 4) >> 12) / 1024


class FakeBme280(FakeBmp280):
    SPANS = ((22, -39.9, 84.9), (55, 0, 100), (1013, 301, 1099))
    CHIP = 0x60


def _least(enough: "Callable[[int], bool]", limit: int) -> int:
    low, high = 0, limit - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if enough(middle) else (middle + 1, high)
    return low


BME280 = Driver(
    "bme280",
    kinds=("sensor",),
    firmware=("bme280", "bmp280"),
    fake=FakeBme280,
    options={"address": options.address(0x76, 0x77)},
    measures={"temperature": "°C", "humidity": "%", "pressure": "hPa"},
    shortest_interval=1,
)
BMP280 = replace(
    BME280,
    name="bmp280",
    firmware=("bmp280",),
    fake=FakeBmp280,
    measures={"temperature": "°C", "pressure": "hPa"},
)
