"""An I2C bus that never waits long, and frees itself when a chip is holding it."""

from firmware.drivers import Failure, Input, Part

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HERTZ = 100000
"""The most that a PCF8574 takes, and kind to long wires."""
TIMEOUT_US = 20000
"""On a Pico it covers a whole transfer, of which the longest is a display's 12 ms."""
_TIMED_OUT = (110, 116)  # ETIMEDOUT on a Pico, and on an ESP32


class Driver(Part):
    def start(self) -> None:
        self.time = self.hardware.module("time")
        self._open()

    def write(self, address: int, data: bytes) -> None:
        self._transfer(address, data, 0)

    def read(self, address: int, count: int, register: "int | None" = None) -> bytes:
        return self._transfer(address, b"" if register is None else bytes([register]), count)

    def _transfer(self, address: int, data: bytes, count: int) -> bytes:
        # With SDA low every address is acknowledged, and every byte reads as 0.
        if not self._idle():
            self._open()
            if not self._idle():
                raise Failure("stuck")
        try:
            if data and self._i2c.writeto(address, data) != len(data):
                raise Failure("missing")
            answer: bytes = self._i2c.readfrom(address, count) if count else b""
        except OSError as error:
            if error.args[0] not in _TIMED_OUT:
                raise Failure("missing")
            self._open()
            raise Failure("stuck")
        if not self._idle():
            raise Failure("stuck")
        return answer

    def _idle(self) -> bool:
        return bool(self._sda.value() and self._scl.value())

    def _open(self) -> None:
        """A chip that was cut off in mid-byte holds SDA until it has been clocked to the end."""
        pin, (sda, scl) = self.machine.Pin, self.spec["pins"]
        self._sda = pin(sda, pin.OPEN_DRAIN, pin.PULL_UP, value=1)
        self._scl = pin(scl, pin.OPEN_DRAIN, pin.PULL_UP, value=1)
        for _ in range(9):
            if not self._sda.value():
                self._pulse(self._scl)
        self._pulse(self._sda)  # With SCL high, a START and a STOP.
        options = {"sda": self._sda, "scl": self._scl, "freq": HERTZ, "timeout": TIMEOUT_US}
        if self.model.startswith("pico"):
            self._i2c = self.machine.I2C(sda // 2 % 2, **options)
        else:
            # Up to MicroPython 1.28, an ESP32's I2C hardware may wait 100 ms for each byte.
            options["timeout"] = TIMEOUT_US // 2  # It can wait twice: for a bit, and to stop.
            self._i2c = self.machine.SoftI2C(**options)

    def _pulse(self, line: "Any") -> None:
        for level in (0, 1):
            line.value(level)
            self.time.sleep_us(5)


class Chip(Input):
    """A sensor on the bus."""

    BLOCKS = 30

    def write(self, data: bytes) -> None:
        self.bus.write(self.spec["address"], data)

    def read(self, count: int, register: "int | None" = None) -> bytes:
        data: bytes = self.bus.read(self.spec["address"], count, register)
        return data

    def read_words(self, count: int) -> "list[int]":
        """Sensirion's way: 16 bits, then their CRC."""
        data = self.read(3 * count)
        for at in range(0, len(data), 3):
            check_crc(data[at : at + 3])
        return [data[at] << 8 | data[at + 1] for at in range(0, len(data), 3)]


def check_crc(data: bytes) -> None:
    """Its last byte must be the CRC-8 of the others: polynomial 0x31, starting from 0xFF."""
    crc = 0xFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc << 1 ^ (0x131 if crc & 0x80 else 0)
    if crc:
        raise Failure("checksum")
