"""The modules that a stock MicroPython build has, over a simulated board's pins."""

import gc
import sys

from bridge.sim import pins
from bridge.sim.pins import Pin

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from bridge.sim.hardware import FakeHardware

MICROPYTHON = sys.implementation.name == "micropython"
_TICKS = 1 << 30
_RP2350_PADS = 0x40038000


class Namespace:
    def __init__(self, **names: "Any") -> None:
        for name, value in names.items():
            setattr(self, name, value)


class _OnBoard(Namespace):
    """Looks like a module's class or function, and ties it to one board."""

    def __init__(self, target: "Any", board: "FakeHardware", **constants: int) -> None:
        super().__init__(**constants)
        self._target = target
        self._board = board

    def __call__(self, *args: "Any", **options: "Any") -> "Any":
        return self._target(self._board, *args, **options)


class _Watchdog:
    def __init__(self, board: "FakeHardware", timeout: int) -> None:
        self._board = board
        board.watchdog_ms = timeout

    def feed(self) -> None:
        self._board.fed_at = self._board.now()


class _Registers:
    """Knows the aliases that disable a Pico's watchdog, and switch an RP2350's input buffers."""

    def __init__(self, board: "FakeHardware") -> None:
        self._board = board

    def __setitem__(self, address: int, value: int) -> None:
        second = self._board.model.startswith("pico2")
        if address == (0x400DB000 if second else 0x4005B000) and value >> 30 & 1:
            self._board.watchdog_ms = None
        elif second and address & ~0x30FF == _RP2350_PADS and address & 0x2000 and value & 0x40:
            pad = self._board.pad((address & 0xFF) // 4 - 1)
            pad.buffered = not address & 0x1000
            if not pad.buffered:
                pad.discharge()


class _OneWire:
    """Takes a time slot at a time, and like the real one leaves the latch alone until then."""

    def __init__(self, board: "FakeHardware", pin: Pin) -> None:
        self._board, self._pin = board, pin
        pin.init(pin.OPEN_DRAIN, pin.PULL_UP)

    def reset(self) -> bool:
        self._pin.pad.latch = 1
        self._pin.pad.settle()
        self._board.block(960)
        present = self._board.wiring.lines[self._pin.id].reset(self._board.us / 1000)
        return bool(present or self._pin.id in self._board.shorted)

    def readbit(self) -> int:
        return self._slots(1, 1)

    def writebit(self, bit: int) -> None:
        self._slots(bit, 1)

    def write(self, data: bytes) -> None:
        for byte in data:
            self._slots(byte, 8)

    def readinto(self, buffer: bytearray) -> None:
        for index in range(len(buffer)):
            buffer[index] = self._slots(0xFF, 8)

    def crc8(self, data: bytes) -> int:
        crc = 0
        for byte in data:
            crc ^= byte
            for _ in range(8):
                crc = crc >> 1 ^ 0x8C * (crc & 1)
        return crc

    def _slots(self, bits: int, count: int) -> int:
        self._board.block(70 * count)
        if self._pin.id in self._board.shorted:
            return 0
        slot = self._board.wiring.lines[self._pin.id].slot
        return int(sum([slot(bits >> shift & 1) << shift for shift in range(count)]))


class _Dht11:
    def __init__(self, board: "FakeHardware", pin: Pin) -> None:
        self._board, self._pin = board, pin

    def measure(self) -> None:
        board, pin = self._board, self._pin
        pin.init(pin.OPEN_DRAIN, pin.pad.pull, 1)
        for level, us in ((0, 250000), (1, 18000)):
            board.block(us)
            pin.value(level)
        board.block(30)
        widths = [pins.time_pulse_us(board, pin, 1, 150) for _ in range(41)]
        if min(widths) < 0:
            raise OSError(110)  # ETIMEDOUT
        bits = sum([(width > 48) << 39 - index for index, width in enumerate(widths[1:])])
        self._data = bits.to_bytes(5, "big")
        if sum(self._data[:4]) & 255 != self._data[4]:
            raise Exception("checksum error")

    def humidity(self) -> float:
        return self._data[0]

    def temperature(self) -> float:
        return self._data[2]


class _Dht22(_Dht11):
    def humidity(self) -> float:
        return int.from_bytes(self._data[:2], "big") / 10

    def temperature(self) -> float:
        heat = int.from_bytes(self._data[2:4], "big")
        return (0x8000 - heat if heat & 0x8000 else heat) / 10


class _Rmt:
    def __init__(
        self, board: "FakeHardware", id: int, pin: Pin, clock_div: int, tx_carrier: "Any"
    ) -> None:
        self._board, self._pin = board, pin
        self._tick_us, self._hertz = clock_div / 80, tx_carrier[0]

    def write_pulses(self, ticks: "list[int]", first_level: int) -> None:
        # A duration has 15 bits, and a longer one wraps without a word.
        self._board.emit(self._pin.id, self._hertz, [n % 32768 * self._tick_us for n in ticks])

    def wait_done(self, timeout: int = 0) -> bool:
        return True

    def deinit(self) -> None:
        pass


class _Pio:
    """Runs no program: it takes what DMA feeds it for the carrier cycles of an infrared code.

    The emulated Pico is what checks the program itself.
    """

    def __init__(self, board: "FakeHardware") -> None:
        self._board = board
        self.PIO = Namespace(OUT_LOW=2)

    def asm_pio(self, **options: int) -> "Any":
        return lambda program: program

    def DMA(self) -> "Any":
        def config(read: "Any", count: int, **others: int) -> None:
            self._fed = list(read)[:count]

        return Namespace(pack_ctrl=lambda **fields: 0, config=config, close=lambda: None)

    def StateMachine(self, id: int, program: "Any", freq: int, set_base: Pin) -> "Any":
        def active(on: int) -> None:
            if on:
                hertz = freq // 30
                self._board.emit(set_base.id, hertz, [(n + 1) * 1e6 / hertz for n in self._fed])

        return Namespace(active=active)


def stock_modules(board: "FakeHardware") -> "dict[str, Any]":
    def core_celsius() -> "Any":
        return board.wiring.lines["chip"].felt()[0]

    constants = {name: getattr(Pin, name) for name in dir(Pin) if name.isupper()}
    pico = board.model.startswith("pico")
    esp32 = Namespace(
        raw_temperature=lambda: core_celsius() * 1.8 + 32,
        mcu_temperature=core_celsius,
        RMT=_OnBoard(_Rmt, board),
    )
    return {
        "machine": Namespace(
            Pin=_OnBoard(Pin, board, **constants),
            PWM=_OnBoard(pins.Pwm, board),
            ADC=_OnBoard(pins.Adc, board, CORE_TEMP=pins.CORE_TEMP),
            I2C=_OnBoard(pins.I2c, board),
            SoftI2C=_OnBoard(pins.I2c, board),
            Timer=_OnBoard(pins.Timer, board),
            WDT=_OnBoard(_Watchdog, board),
            mem32=_Registers(board),
            time_pulse_us=_OnBoard(pins.time_pulse_us, board),
            bitstream=_OnBoard(pins.bitstream, board),
            unique_id=lambda: id(board).to_bytes(8, "big"),
            reset=sys.exit,
        ),
        "dht": Namespace(DHT11=_OnBoard(_Dht11, board), DHT22=_OnBoard(_Dht22, board)),
        "onewire": Namespace(OneWire=_OnBoard(_OneWire, board)),
        "esp32": None if pico else esp32,
        "rp2": _Pio(board) if pico else None,
        "time": Namespace(
            sleep_us=lambda us: board.block(us),
            sleep_ms=lambda ms: board.block(ms * 1000),
            ticks_us=lambda: int(board.us) % _TICKS,
            ticks_diff=lambda late, early: (late - early + _TICKS // 2) % _TICKS - _TICKS // 2,
        ),
        "gc": gc if MICROPYTHON else Namespace(collect=lambda: None, mem_free=lambda: 0),
    }
