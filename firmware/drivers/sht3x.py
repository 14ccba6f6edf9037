"""Sensirion's SHT30, SHT31 and SHT35: °C and relative humidity."""

from firmware.drivers import i2c, within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.drivers import Steps

_HEATER_OFF, _MEASURE = b"\x30\x66", b"\x24\x00"


class Driver(i2c.Chip):
    def measure(self) -> "Steps":
        self.write(_HEATER_OFF)
        yield 2
        self.write(_MEASURE)
        yield 17
        heat, damp = self.read_words(2)
        return [within(175 * heat / 65535 - 45, -40.1, 125.1), 100 * damp / 65535]
