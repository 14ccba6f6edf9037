"""A 1-Wire line. Each method keeps the board for 25 ms at most."""

from firmware.drivers import Failure, Part

_READ_ROM, _MATCH_ROM, _SEARCH_ROM = b"\x33", b"\x55", b"\xf0"


class Driver(Part):
    def start(self) -> None:
        # An ESP32's latch starts low, and OneWire makes the pin open drain without raising it.
        pin = self.machine.Pin
        self.pin = pin(self.spec["pin"], pin.OPEN_DRAIN, pin.PULL_UP, value=1)
        self.wire = self.hardware.module("onewire").OneWire(self.pin)

    def ask(self, rom: bytes, command: bytes, count: int = 0) -> bytes:
        """Give one chip a command, and read `count` bytes of which the last is their CRC."""
        self._begin(_MATCH_ROM + rom + command)
        return self._read(count)

    def only_rom(self) -> bytes:
        """Several chips would all answer at once, which fails as a bad checksum."""
        self._begin(_READ_ROM)
        return self._read(8)

    def search(self, path: "list[int]", forks: "list[list[int]]") -> bytes:
        """The first ROM that begins with these bits. Adds the turnings not taken to `forks`."""
        self._begin(_SEARCH_ROM)
        rom = bytearray(8)
        for index in range(64):
            none_has_0, none_has_1 = self.wire.readbit(), self.wire.readbit()
            if index == len(path):
                if not (none_has_0 or none_has_1):
                    forks.append(path + [1])
                path.append(none_has_0)
            self.wire.writebit(path[index])
            rom[index // 8] |= path[index] << index % 8
        return self._checked(rom)

    def _begin(self, data: bytes) -> None:
        if not self.pin.value():
            raise Failure("stuck")
        if not self.wire.reset():
            raise Failure("missing")
        self.wire.write(data)

    def _read(self, count: int) -> bytes:
        data = bytearray(count)
        self.wire.readinto(data)
        return self._checked(data) if count else b""

    def _checked(self, data: bytearray) -> bytes:
        if min(data) == 0xFF:
            raise Failure("missing")
        # All zeros, from a line that is held low, have a valid CRC.
        if self.wire.crc8(data) or not max(data):
            raise Failure("checksum")
        return bytes(data)
