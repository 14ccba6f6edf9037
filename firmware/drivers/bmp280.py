"""Bosch's BMP280: °C and hPa. It sleeps between readings, so that it does not warm itself."""

from struct import unpack

from firmware.drivers import Failure, i2c, within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.drivers import Steps

CHIPS = {0x58: "bmp280", 0x60: "bme280"}
_ID, _TRIM, _STATUS, _CONTROL, _DATA = 0xD0, 0x88, 0xF3, 0xF4, 0xF7
_MEASURE_ONCE = 0b001_001_01
_NOT_MEASURED = 0x80000


class Driver(i2c.Chip):
    def measure(self) -> "Steps":
        # All is read afresh each time, since the chip may have lost power or been swapped.
        chip = self.read(1, _ID)[0]
        self.prepare(CHIPS.get(chip, hex(chip)))
        self.write(bytes([_CONTROL, _MEASURE_ONCE]))
        yield 12
        if self.read(1, _STATUS)[0] & 0b1001:
            raise Failure("missing")
        data = self.read(8, _DATA)
        pressure, heat = [int.from_bytes(data[at : at + 3], "big") >> 4 for at in (0, 3)]
        if _NOT_MEASURED in (pressure, heat) or heat == 0xFFFFF:
            raise Failure("range")
        trim = unpack("<HhhHhhhhhhhh", self.read(24, _TRIM))
        step = heat / 16384 - trim[0] / 1024
        fine = step * trim[1] + (step / 8) ** 2 * trim[2]
        hpa = _pascals(pressure, fine, trim[3:]) / 100
        return self.values(within(fine / 5120, -40, 85), within(hpa, 300, 1100), fine, data[6:])

    def prepare(self, chip: str) -> None:
        if chip not in CHIPS.values():
            raise Failure("wrong_chip", chip)

    def values(self, celsius: float, hpa: float, fine: float, rest: bytes) -> "list[float]":
        return [celsius, hpa]


def _pascals(raw: int, fine: float, trim: "tuple[int, ...]") -> float:
    p1, p2, p3, p4, p5, p6, p7, p8, p9 = trim
    t = fine / 2 - 64000
    offset = t * t * p6 / 131072 + t * p5 / 2 + p4 * 65536
    gain = (1 + (p3 * t * t / 524288 + p2 * t) / 524288 / 32768) * p1
    p = (1048576 - raw - offset / 4096) * 6250 / gain
    return p + (p9 * (p / 65536) * (p / 32768) + p * p8 / 32768 + p7) / 16
