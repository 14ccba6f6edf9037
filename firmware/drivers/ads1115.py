"""One input of a TI ADS1115: volts against ground."""

from struct import pack, unpack

from firmware.drivers import Failure, i2c

FULL_SCALES = (6144, 4096, 2048, 1024, 512, 256)
"""Millivolts, in the order of the chip's gain setting."""
_RESULT, _CONFIG = 0, 1
_ONCE_AT_128_A_SECOND = 0xC183


class Driver(i2c.Chip):
    def sample(self) -> "list[float]":
        # It waits here, so that another input of this chip cannot start a conversion meanwhile.
        full = self.spec["full_scale"]
        config = _ONCE_AT_128_A_SECOND | self.spec["channel"] << 12 | FULL_SCALES.index(full) << 9
        self.write(pack(">BH", _CONFIG, config))
        self.hardware.module("time").sleep_us(9000)
        if self.read(2, _CONFIG) != pack(">H", config):
            raise Failure("missing")  # Still converting, or it has been reset.
        count = unpack(">h", self.read(2, _RESULT))[0]
        if count in (-32768, 32767):
            raise Failure("range")
        return [count / 32768 * full / 1000]
