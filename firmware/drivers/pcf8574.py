"""A PCF8574: eight pins that are either pulled low or weakly high. An input is one left high."""

from firmware.drivers import Failure, expander


class Driver(expander.Driver):
    def send(self) -> None:
        port = (self.levels | ~self.spec["outputs"]) & 0xFF
        self.bus.write(self.spec["address"], bytes([port]))
        # Only the low pins can be checked: a load may pull a high one down.
        if self.fetch() & ~port:
            raise Failure("checksum")

    def fetch(self) -> int:
        port: int = self.bus.read(self.spec["address"], 1)[0]
        return port
