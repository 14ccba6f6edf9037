"""Port expanders. They are no device's driver: they give `gpio` and `digital` more pins."""

from collections.abc import Sequence
from dataclasses import dataclass

from bridge.devices.fake import Fake, I2cFake


class FakeExpander(I2cFake):
    def outside(self, number: int, pulled_up: int) -> int:
        line = self.wiring.lines.get(self.spec["name"] + "." + str(number))
        level = line.level() if line else None
        return pulled_up if level is None else int(level)

    def show(self, number: int, level: "int | None") -> None:
        self.wiring.drive(self.spec["name"] + "." + str(number), level)


class FakePcf8574(FakeExpander):
    def power_on(self) -> None:
        self.receive(b"\xff", 0)

    def receive(self, data: bytes, now: float) -> None:
        self._port = data[-1]
        for number in range(8):
            self.show(number, self._port >> number & 1)

    def answer(self, now: float) -> bytes:
        return bytes([self._port & sum([self.outside(n, 1) << n for n in range(8)])])


class FakeMcp23017(FakeExpander):
    def power_on(self) -> None:
        self._registers = bytearray(b"\xff\xff" + bytes(20))
        self.receive(b"\x00", 0)

    def receive(self, data: bytes, now: float) -> None:
        self._at = data[0]
        for offset, byte in enumerate(data[1:]):
            at = self._at + offset
            self._registers[at + 2 if at in (0x12, 0x13) else at] = byte
        for number in range(16):
            self.show(number, None if self._bit(0x00, number) else self._bit(0x14, number))

    def answer(self, now: float) -> bytes:
        levels = [
            self.outside(n, self._bit(0x0C, n)) if self._bit(0x00, n) else self._bit(0x14, n)
            for n in range(16 if self._at in (0x12, 0x13) else 0)
        ]
        port = sum([level << n for n, level in enumerate(levels)])
        self._registers[0x12:0x14] = port.to_bytes(2, "little")
        return bytes(self._registers[self._at :])

    def _bit(self, register: int, number: int) -> int:
        return self._registers[register + number // 8] >> number % 8 & 1


@dataclass(frozen=True)
class ExpanderChip:
    title: str
    pins: int
    addresses: Sequence[int]
    fake: type[Fake]
    outputs_only: tuple[int, ...] = ()
    starts_high: bool = False
    """Whether its pins are high from power-up, and can only be pulled low."""


EXPANDERS = {
    "pcf8574": ExpanderChip(
        "PCF8574", 8, (*range(0x20, 0x28), *range(0x38, 0x40)), FakePcf8574, starts_high=True
    ),
    "mcp23017": ExpanderChip("MCP23017", 16, range(0x20, 0x28), FakeMcp23017, outputs_only=(7, 15)),
}
