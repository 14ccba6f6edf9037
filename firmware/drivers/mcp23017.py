"""An MCP23017: sixteen pins, A0 to A7 and then B0 to B7. The spec's `pulls` mask pulls up."""

from struct import pack

from firmware.drivers import Failure, expander

_DIRECTION, _PULLS, _PORT, _LATCH = 0x00, 0x0C, 0x12, 0x14
_ALWAYS_OUTPUTS = 0x8080
"""As inputs, A7 and B7 can corrupt the bus."""


class Driver(expander.Driver):
    def send(self) -> None:
        inputs = self._inputs()
        # The levels go first, or an active-low relay would click.
        wanted = ((_LATCH, self.levels), (_PULLS, self.spec["pulls"]), (_DIRECTION, inputs))
        for register, value in wanted:
            if self._read(register) != value:
                self.bus.write(self.spec["address"], pack("<BH", register, value))
                if self._read(register) != value:
                    raise Failure("checksum")

    def fetch(self) -> int:
        port = self._read(_PORT)
        if self._read(_DIRECTION) != self._inputs():
            raise Failure("missing")  # It has been reset, and has lost its pull-ups.
        return port

    def _inputs(self) -> int:
        outputs: int = self.spec["outputs"] | _ALWAYS_OUTPUTS
        return ~outputs & 0xFFFF

    def _read(self, register: int) -> int:
        return int.from_bytes(self.bus.read(self.spec["address"], 2, register), "little")
