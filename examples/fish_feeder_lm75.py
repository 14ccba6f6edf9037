"""The firmware of `fish_feeder.py`'s LM75: °C. It is MicroPython, and is sent to the board."""

from struct import unpack

from firmware.drivers import i2c, within


class Driver(i2c.Chip):
    def sample(self) -> "list[float]":
        halves = unpack(">h", self.read(2, register=0))[0] >> 7
        return [within(halves / 2, -55, 125)]
