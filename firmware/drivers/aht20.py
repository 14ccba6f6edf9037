"""Aosong's AHT20, AHT21 and DHT20: °C and relative humidity."""

from firmware.drivers import Failure, i2c, within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.drivers import Steps

POWER_UP_MS = 100
_CALIBRATE, _MEASURE = b"\xbe\x08\x00", b"\xac\x33\x00"
_BUSY, _CALIBRATED = 0x80, 0x08


class Driver(i2c.Chip):
    def measure(self) -> "Steps":
        if self.hardware.now() < POWER_UP_MS:
            yield POWER_UP_MS
        if not self.read(1)[0] & _CALIBRATED:
            self.write(_CALIBRATE)
            yield 11
        self.write(_MEASURE)
        for wait in (81, 20, 20):
            yield wait
            data = self.read(7)
            if data[0] & (_BUSY | _CALIBRATED) == _CALIBRATED:
                i2c.check_crc(data)
                damp = data[1] << 12 | data[2] << 4 | data[3] >> 4
                heat = (data[3] & 15) << 16 | data[4] << 8 | data[5]
                return [within(200 * heat / 1048576 - 50, -40.1, 85.1), 100 * damp / 1048576]
        raise Failure("missing")
