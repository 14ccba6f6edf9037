"""A DS18B20 thermometer: °C. Where several share a line, `address` is its ROM in hex."""

from binascii import hexlify, unhexlify
from struct import unpack

from firmware.drivers import Failure, Input, onewire, within

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator

    from firmware.drivers import Steps

CONVERSION_MS = 750
POWER_ON_VALUE = 85
MOST_LISTED = 8
_CONVERT, _READ = b"\x44", b"\xbe"
_DS18S20 = 0x10


class Driver(Input):
    BLOCKS = 30

    def start(self) -> None:
        self.line = self.bus or onewire.Driver(self.spec, self.model, self.hardware)
        self._rom: bytes | None = None
        self._last = 0.0

    def measure(self) -> "Steps":
        # A failure forgets both, so that a sensor can be plugged in late, or replaced.
        rom, last, self._rom, self._last = self._rom, self._last, None, 0.0
        named = "address" in self.spec
        try:
            rom = unhexlify(self.spec["address"]) if named else rom or self.line.only_rom()
            self.line.ask(rom, _CONVERT)
            yield CONVERSION_MS
            pad = self.line.ask(rom, _READ, 9)
        except Failure as failure:
            # Saying who is on the line is how people learn their sensors' addresses.
            if failure.args[0] == ("missing" if named else "checksum"):
                found = yield from self._survey()
                if named or len(found) > 1:
                    raise Failure("missing" if named else "several", " ".join(found))
            raise failure
        celsius = unpack("<h", pad[:2])[0] / (2 if rom[0] == _DS18S20 else 16)
        if rom[0] == _DS18S20:
            celsius = celsius // 1 - 0.25 + (pad[7] - pad[6]) / pad[7]
        # One that has lost power says 85. Only a true 85 comes gradually and changes byte 6.
        if celsius == POWER_ON_VALUE and (pad[6] == 0x0C or abs(last - celsius) > 2):
            raise Failure("range")
        self._rom, self._last = rom, within(celsius, -55, 125)
        return [celsius]

    def _survey(self) -> "Generator[int, None, list[str]]":
        found: list[str] = []
        forks: list[list[int]] = [[]]
        while forks and len(found) < MOST_LISTED:
            yield 0
            found.append(hexlify(self.line.search(forks.pop(), forks)).decode())
        return sorted(found)
