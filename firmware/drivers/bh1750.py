"""ROHM's BH1750: lux. In full sun it measures again, less sensitively."""

from firmware.drivers import Failure, i2c

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.drivers import Steps

_POWER_ON, _MEASURE_ONCE = 0x01, 0x20
_USUAL_EXPOSURE, _SHORTEST_EXPOSURE = 69, 31


class Driver(i2c.Chip):
    def measure(self) -> "Steps":
        for exposure in (_USUAL_EXPOSURE, _SHORTEST_EXPOSURE):
            for command in (_POWER_ON, 0x40 | exposure >> 5, 0x60 | exposure & 31, _MEASURE_ONCE):
                self.write(bytes([command]))
            yield 181  # An earlier read gives the last result, or 0.
            count = int.from_bytes(self.read(2), "big")
            if count < 0xFFFF:
                return [count / 1.2 * _USUAL_EXPOSURE / exposure]
        raise Failure("range")
