"""A fake `machine.Pin` that behaves as each port's does, and the other peripherals on pins.

The ports' differences are from MicroPython's `machine_pin.c` and `machine_pin.h` for each.
"""

import asyncio

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from bridge.devices.fake import Changes, PinId
    from bridge.sim.hardware import FakeHardware

IN, OUT, OPEN_DRAIN, PERIPHERAL = range(4)
PULL_UP, PULL_DOWN = 1, 2
IRQ_RISING, IRQ_FALLING = 1, 2
CORE_TEMP = 4

# Bit n stands for GPIO n: those that a stock build lets a program have, wisely or not.
_EXISTING = {
    "esp32": 0xFF0EFFFFFF,
    "esp32_wrover": 0xFF0EFCFFFF,
    "esp32s3": 0x1FFFE003FFFFF,
    "esp32c3": 0x303FFF,
}
_ON_A_PICO = 0x3FFFFFFF


class Pad:
    """The state of one GPIO, which every `Pin` for it shares."""

    def __init__(self, board: "FakeHardware", id: "PinId") -> None:
        self.board = board
        self.id = id
        self.mode, self.latch = IN, 0
        self.pull: int | None = PULL_DOWN if board.model.startswith("pico") else None
        self.buffered = True
        """Whether its input buffer is on."""
        self.handler: Callable[[Any], None] | None = None
        self.trigger = 0
        self.coming: Changes = []
        """What its wiring is about to do, by the board's µs."""
        self._played: int | None = None
        self._driven: int | None = None
        self._was_high = False

    def settle(self) -> None:
        """Act on a change of mode or latch."""
        if self.mode != PERIPHERAL:
            self.board.drive(self.id, self.latch if self.mode == OUT else None)
        low = self.mode == OPEN_DRAIN and not self.latch
        driven = self.latch if self.mode == OUT or low else None
        line = self.board.wiring.lines.get(self.id)
        if driven != self._driven and line:
            for pin, changes in line.edge(driven, self.board.us).items():
                self.board.pad(pin).expect(changes)
        self._driven = driven

    def expect(self, changes: "Changes") -> None:
        self._played = self.board.wiring.lines[self.id].level()
        self.coming = [(self.board.us + after, level) for after, level in changes]

    def read(self) -> int:
        while self.coming and self.coming[0][0] <= self.board.us:
            self._played = self.coming.pop(0)[1]
        line = self.board.wiring.lines.get(self.id)
        level = 0 if self.id in self.board.shorted else self._driven
        if level is None:
            level = self._played if self.coming else line.level() if line else None
        if level is None:
            # Erratum RP2350-E9: a pull-down cannot bring an input back from high.
            leaks = self._was_high and self.board.model.startswith("pico2")
            level = int(self.pull == PULL_UP or leaks)
        self._was_high = bool(level and self.buffered)
        return int(self._was_high)

    def discharge(self) -> None:
        self._was_high = False

    def stir(self, before: int) -> None:
        """Interrupt, if its level is no longer `before`."""
        edge = IRQ_FALLING if before else IRQ_RISING
        if self.read() != before and self.handler and self.trigger & edge:
            self.handler(self.id)


class Pin:
    IN, OUT, OPEN_DRAIN, PULL_UP, PULL_DOWN = IN, OUT, OPEN_DRAIN, PULL_UP, PULL_DOWN
    IRQ_RISING, IRQ_FALLING = IRQ_RISING, IRQ_FALLING

    def __init__(self, board: "FakeHardware", id: "PinId", *args: "Any", **options: "Any") -> None:
        self._pico = board.model.startswith("pico")
        if isinstance(id, str):
            exists = id == "LED" and self._pico
        else:
            exists = id >= 0 and _EXISTING.get(board.model, _ON_A_PICO) >> id & 1 == 1
        if not exists:
            raise ValueError("invalid pin")
        self.id = id
        self.pad = board.pad(id)
        self._input_only = board.model in ("esp32", "esp32_wrover") and int(id) >= 34
        if args or options:
            self.init(*args, **options)

    def init(
        self, mode: "int | None" = None, pull: "int | None" = -1, value: "int | None" = None
    ) -> None:
        pad = self.pad
        if self._input_only and mode in (OUT, OPEN_DRAIN):
            raise ValueError("pin can only be input")
        if value is not None:
            pad.latch = int(bool(value))
        elif mode == OPEN_DRAIN and self._pico:
            pad.latch = 1  # An ESP32 leaves it as it was, which after a reset is low.
        if pull != -1 or self._pico:
            pad.pull = None if pull == -1 or self._input_only else pull
        if mode is not None:
            pad.mode, pad.buffered = mode, True
        pad.settle()

    def value(self, level: "int | None" = None) -> "int | None":
        if level is None:
            return self.pad.read()
        self.pad.latch = int(bool(level))
        self.pad.settle()
        return None

    def irq(
        self, handler: "Callable[[Any], None] | None", trigger: int = 3, **options: bool
    ) -> None:
        if options and not self._pico:
            raise TypeError("extra keyword arguments given")  # Only a Pico has `hard`.
        self.pad.handler, self.pad.trigger = handler, trigger


def time_pulse_us(board: "FakeHardware", pin: Pin, level: int, timeout: int = 1000000) -> int:
    pad, began = pin.pad, board.us
    for wanted, failure in ((level, -2), (1 - level, -1)):
        began = board.us
        while pad.read() != wanted:
            if not pad.coming or pad.coming[0][0] > began + timeout:
                board.block(began + timeout - board.us)
                return failure
            board.block(pad.coming[0][0] - board.us)
    return round(board.us - began)


def bitstream(board: "FakeHardware", pin: Pin, encoding: int, timing: "Any", data: bytes) -> None:
    board.block(len(data) * 8 * (timing[0] + timing[1]) / 1000)
    if pin.pad.mode == OUT:
        board.wiring.lines[pin.id].shift(bytes(data))


class Pwm:
    def __init__(self, board: "FakeHardware", pin: Pin, freq: int, duty_u16: int) -> None:
        self._board = board
        self._pad = pin.pad
        pin.pad.mode = PERIPHERAL
        self.freq(freq)
        self.duty_u16(duty_u16)

    def freq(self, hertz: int) -> None:
        self._board.frequencies[self._pad.id] = hertz

    def duty_u16(self, duty: int) -> None:
        if not isinstance(duty, int):
            raise TypeError("can't convert float to int")
        if self._pad.mode == PERIPHERAL:
            self._board.drive(self._pad.id, round(duty / 65535, 4))

    def deinit(self) -> None:
        del self._board.frequencies[self._pad.id]


class Adc:
    ATTN_11DB = 3

    def __init__(self, board: "FakeHardware", source: "Pin | int") -> None:
        self._board = board
        self._source = source

    def atten(self, attenuation: int) -> None:
        pass

    def read_u16(self) -> int:
        lines = self._board.wiring.lines
        if isinstance(self._source, Pin):
            return int(lines[self._source.id].felt()[0] + 0.5)
        return int((0.706 - (lines["chip"].felt()[0] - 27) * 0.001721) / 3.3 * 65535 + 0.5)


class I2c:
    """The bus. With SDA low all is acknowledged and reads as 0, and with SCL low it times out."""

    def __init__(
        self, board: "FakeHardware", id: int = -1, *, sda: Pin, scl: Pin, freq: int, timeout: int
    ) -> None:
        self._pico = board.model.startswith("pico")
        for name, pin, rest in (("SDA", sda, 0), ("SCL", scl, 1)):
            if self._pico and id >= 0 and int(pin.id) % 4 != 2 * id + rest:
                raise ValueError("bad " + name + " pin")
        self._board, self._sda, self._scl = board, sda.pad, scl.pad
        self._byte_us, self._timeout = 9e6 / freq, timeout

    def writeto(self, address: int, data: bytes) -> int:
        self._transfer(address, len(data), lambda chip, now: chip.write(bytes(data), now))
        return len(data)

    def readfrom(self, address: int, count: int) -> bytes:
        data = self._transfer(address, count, lambda chip, now: chip.read(count, now))
        return data or bytes(count)

    def _transfer(self, address: int, count: int, exchange: "Any") -> "bytes | None":
        board, takes = self._board, (count + 1) * self._byte_us
        if not self._scl.read() or (self._pico and takes > self._timeout):
            board.block(self._timeout)
            raise OSError(110 if self._pico else 116)  # ETIMEDOUT
        board.block(takes)
        if not self._sda.read():
            return None
        try:
            data: bytes | None = exchange(board.wiring.chips[address], board.us / 1000)
        except (KeyError, OSError):
            raise OSError(5 if self._pico else 19) from None  # EIO, ENODEV
        return data


class Timer:
    def __init__(self, board: "FakeHardware", id: int = -1) -> None:
        self._board = board

    def init(self, period: int, callback: "Callable[[Any], None]") -> None:
        async def repeat() -> None:
            while True:
                await asyncio.sleep(period / 1000)
                try:  # noqa: SIM105 (MicroPython has no contextlib)
                    callback(self)
                except OSError:
                    pass  # MicroPython prints it, and carries on.

        self.deinit()
        self._board.timers[self] = asyncio.create_task(repeat())

    def deinit(self) -> None:
        if self in self._board.timers:
            self._board.timers.pop(self).cancel()
