"""A board's hardware, faked: pins that can be watched, sensors that can be set, and flash.

This file is valid MicroPython and imports nothing of the bridge, so that the same fakes also serve
the firmware under the real interpreter.
"""

import asyncio
import gc
import sys
import time

from firmware.hardware import TICKS, Hardware

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from bridge.devices import Device

    PinId = int | str

MICROPYTHON = sys.implementation.name == "micropython"
CHIP = "chip"
"""Stands for a pin where a sensor has none."""

# For each value of a driver: what it reads until it is set, and the least and most that it can.
_SPANS: "dict[str, tuple[tuple[float, float, float], ...]]" = {
    "digital": ((0, 0, 1),),
    "adc": ((0.5, 0, 1),),
    "dht11": ((22, 0, 50), (55, 1, 100)),
    "dht22": ((22, -40, 80), (55, 1, 100)),
    "ds18b20": ((22, -55, 125),),
    "hcsr04": ((100, 2, 400),),
    "chip_temperature": ((35, -40, 125),),
}


def span(device: "Device", measure: str) -> "tuple[float, float]":
    """The least and the most that a sensor can be made to read."""
    ends = _SPANS[device.driver][list(device.measures).index(measure)][1:]
    low, high = sorted(device.options["scale"] if device.driver == "adc" else ends)
    return low, high


def _at_rest(driver: str) -> "list[float]":
    return [value for value, _, _ in _SPANS[driver]]


class FakeHardware(Hardware):
    """One board. It outlives reboots, as do its files and what its sensors feel."""

    def __init__(self, model: str, first_tick: int = 0) -> None:
        self.model = model
        self.files: dict[str, bytes] = {}
        self.levels: dict[PinId, float] = {}
        """The electrical level of each driven pin, from 0 to 1. For a strip, its brightest LED."""
        self.frequencies: dict[PinId, int] = {}
        self.colors: dict[PinId, tuple[int, ...]] = {}
        self.watch: Callable[[PinId, float | None], None] | None = None
        """Told of each change of level. None is a pin that is no longer driven."""
        self.inputs: dict[PinId, list[float] | None] = {}
        """What each sensor feels, in its driver's terms. None is a broken sensor."""
        self.shorted: set[PinId] = set()
        """1-Wire lines that are held low."""
        self.interrupts: dict[PinId, Callable[[Any], None] | None] = {}
        self.watchdog_ms: int | None = None
        self.fed_at = 0
        self.modules: dict[str, Any] = _modules(self)
        """None stands for a module that this board lacks."""
        self._first_tick = first_tick
        self._booted = self._clock()
        super().__init__()

    def power_cycle(self) -> None:
        """Every pin floats, and the clock starts again."""
        for pin in list(self.levels):
            self.drive(pin, None)
        self.interrupts.clear()
        self.watchdog_ms = None
        self._booted = self._clock()
        super().__init__()

    def drive(self, pin: "PinId", level: "float | None") -> None:
        if self.levels.get(pin) == level:
            return
        if level is None:
            del self.levels[pin]
        else:
            self.levels[pin] = level
        if self.watch:
            self.watch(pin, level)

    def feel(self, pin: "PinId", values: "list[float] | None") -> None:
        before, self.inputs[pin] = self.inputs.get(pin), values
        handler = self.interrupts.get(pin)
        if handler and values != before:
            handler(pin)

    def felt(self, pin: "PinId", driver: str) -> "list[float]":
        values = self.inputs.get(pin, _at_rest(driver))
        if values is None:
            raise OSError(110)  # ETIMEDOUT
        return values

    def set_reading(self, device: "Device", measure: "str | None", value: "float | None") -> None:
        """Make a sensor read this, in its configured scale. None breaks it."""
        names = list(device.measures)
        if not names:
            raise ValueError(f"{device.name} is not a sensor.")
        pin = device.options["echo_pin"] if device.driver == "hcsr04" else device.pin
        where = CHIP if pin is None else pin
        if value is None:
            self.feel(where, None)
            return
        if measure not in names and (measure is not None or len(names) > 1):
            choices = " or ".join(device.name + "." + name for name in names)
            raise ValueError(f"Say {choices}.")
        index = names.index(measure) if measure else 0
        low, high = span(device, names[index])
        if not low <= value <= high:
            raise ValueError(f"{device.name} reads from {low:g} to {high:g}.")
        if device.driver == "adc":
            value = (value - device.options["scale"][0]) / (
                device.options["scale"][1] - device.options["scale"][0]
            )
        elif device.driver == "digital":
            value = int(bool(value) != device.options["active_low"])
        values = list(self.inputs.get(where) or _at_rest(device.driver))
        values[index] = value
        self.feel(where, values)

    def module(self, name: str) -> "Any":
        module = self.modules[name] if name in self.modules else super().module(name)
        if module is None:
            raise ImportError("no module named " + name)
        return module

    def ticks(self) -> int:
        return (self._first_tick + self._clock() - self._booted) % TICKS

    def _clock(self) -> int:
        if MICROPYTHON:
            return super().ticks()
        # The event loop's, which a test may be in charge of. Rounding must not lose a millisecond.
        return int(asyncio.get_running_loop().time() * 1000 + 0.001)

    def open(self, path: str, mode: str) -> "Any":
        if "w" in mode:
            self.files[path] = b""
        elif path not in self.files:
            raise OSError(2)  # ENOENT
        return _File(self.files, path)

    def rename(self, old: str, new: str) -> None:
        self.files[new] = self.files.pop(old)


class _File:
    def __init__(self, files: "dict[str, bytes]", path: str) -> None:
        self._files = files
        self._path = path

    def __enter__(self) -> "_File":
        return self

    def __exit__(self, *error: object) -> None:
        pass

    def read(self) -> bytes:
        return self._files[self._path]

    def write(self, data: bytes) -> None:
        self._files[self._path] += data


class _Namespace:
    def __init__(self, **names: "Any") -> None:
        for name, value in names.items():
            setattr(self, name, value)


class _Maker(_Namespace):
    """Looks like a class of a module, and ties what it makes to one board."""

    def __init__(self, kind: "Any", board: FakeHardware, **constants: int) -> None:
        super().__init__(**constants)
        self._kind = kind
        self._board = board

    def __call__(self, *args: "Any", **options: "Any") -> "Any":
        return self._kind(self._board, *args, **options)


_IN, _OUT, _PULL_UP, _PULL_DOWN = range(4)
_CORE_TEMP = 4


class _Pin:
    def __init__(
        self, board: FakeHardware, id: "PinId", mode: int = -1, pull: int = -1, value: int = 0
    ) -> None:
        self.board = board
        self.id = id
        self.one_wire = False
        self._pull = pull
        if mode == _OUT:
            board.drive(id, value)  # As on a real chip: low, unless a value comes with the mode.
        elif mode == _IN:
            board.drive(id, None)

    def value(self, level: "int | None" = None) -> "int | None":
        if level is not None:
            self.board.drive(self.id, level)
            return None
        if self.one_wire:
            return int(self.id not in self.board.shorted)
        if self.id not in self.board.inputs:
            return int(self._pull == _PULL_UP)
        return int(self.board.felt(self.id, "digital")[0])

    def irq(self, handler: "Callable[[Any], None] | None", trigger: int = 0) -> None:
        self.board.interrupts[self.id] = handler


class _Pwm:
    def __init__(self, board: FakeHardware, pin: _Pin, freq: int, duty_u16: int) -> None:
        self._board = board
        self._id = pin.id
        self.freq(freq)
        self.duty_u16(duty_u16)

    def freq(self, hertz: int) -> None:
        self._board.frequencies[self._id] = hertz

    def duty_u16(self, duty: int) -> None:
        self._board.drive(self._id, round(duty / 65535, 4))

    def deinit(self) -> None:
        del self._board.frequencies[self._id]


class _Adc:
    ATTN_11DB = 3

    def __init__(self, board: FakeHardware, source: "_Pin | int") -> None:
        self._board = board
        self._source = source

    def atten(self, attenuation: int) -> None:
        pass

    def read_u16(self) -> int:
        if isinstance(self._source, _Pin):
            return round(self._board.felt(self._source.id, "adc")[0] * 65535)
        celsius = self._board.felt(CHIP, "chip_temperature")[0]
        return round((0.706 - (celsius - 27) * 0.001721) / 3.3 * 65535)


class _Watchdog:
    def __init__(self, board: FakeHardware, timeout: int) -> None:
        self._board = board
        board.watchdog_ms = timeout

    def feed(self) -> None:
        self._board.fed_at = self._board.now()


class _Registers:
    """Knows one register: the alias that clears a Pico's watchdog's enable bit."""

    def __init__(self, board: FakeHardware) -> None:
        self._board = board

    def __setitem__(self, address: int, value: int) -> None:
        alias = 0x400DB000 if self._board.model.startswith("pico2") else 0x4005B000
        if address == alias and value >> 30 & 1:
            self._board.watchdog_ms = None


class _Strip:
    def __init__(self, board: FakeHardware, pin: _Pin, count: int) -> None:
        self._board = board
        self._id = pin.id
        self._color: tuple[int, ...] = (0, 0, 0)

    def fill(self, color: "list[int]") -> None:
        self._color = tuple(color)

    def write(self) -> None:
        self._board.colors[self._id] = self._color
        self._board.drive(self._id, round(max(self._color) / 255, 4))


class _Dht:
    def __init__(self, board: FakeHardware, pin: _Pin) -> None:
        self._board = board
        self._id = pin.id

    def measure(self) -> None:
        self._values = self._board.felt(self._id, "dht22")

    def temperature(self) -> float:
        return self._values[0]

    def humidity(self) -> float:
        return self._values[1]


class _Thermometers:
    def __init__(self, board: FakeHardware, wire: _Pin) -> None:
        self._board = board
        self._id = wire.id
        wire.one_wire = True
        self._celsius = 85.0
        self._ready = 0

    def scan(self) -> "list[bytes]":
        return [] if self._board.inputs.get(self._id, ()) is None else [b"\x28" + bytes(7)]

    def convert_temp(self) -> None:
        self._ready = self._board.now() + 750

    def read_temp(self, rom: bytes) -> float:
        if self._id in self._board.shorted:
            return 0.0  # All zeros have a valid checksum.
        if self._board.now() >= self._ready:
            self._celsius = self._board.felt(self._id, "ds18b20")[0]
        return self._celsius


def _modules(board: FakeHardware) -> "dict[str, Any]":
    def echo(pin: _Pin, level: int, timeout: int) -> int:
        if board.inputs.get(pin.id, ()) is None:
            return -2
        return round(board.felt(pin.id, "hcsr04")[0] * 58.3)

    def chip() -> float:
        return board.felt(CHIP, "chip_temperature")[0]

    pin = _Maker(
        _Pin,
        board,
        IN=_IN,
        OUT=_OUT,
        PULL_UP=_PULL_UP,
        PULL_DOWN=_PULL_DOWN,
        IRQ_RISING=1,
        IRQ_FALLING=2,
    )
    return {
        "machine": _Namespace(
            Pin=pin,
            PWM=_Maker(_Pwm, board),
            ADC=_Maker(_Adc, board, CORE_TEMP=_CORE_TEMP),
            WDT=_Maker(_Watchdog, board),
            mem32=_Registers(board),
            time_pulse_us=echo,
            unique_id=lambda: id(board).to_bytes(8, "big"),
            reset=sys.exit,
        ),
        "neopixel": _Namespace(NeoPixel=_Maker(_Strip, board)),
        "dht": _Namespace(DHT11=_Maker(_Dht, board), DHT22=_Maker(_Dht, board)),
        "onewire": _Namespace(OneWire=lambda pin: pin),
        "ds18x20": _Namespace(DS18X20=_Maker(_Thermometers, board)),
        "esp32": _Namespace(raw_temperature=lambda: chip() * 1.8 + 32, mcu_temperature=chip),
        "time": time if MICROPYTHON else _Namespace(sleep_us=lambda microseconds: None),
        "gc": gc if MICROPYTHON else _Namespace(collect=lambda: None, mem_free=lambda: 0),
    }
