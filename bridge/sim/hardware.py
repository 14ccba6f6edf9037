"""A board's hardware, faked: pins that can be watched, chips that can be set, and flash.

This file and those that it imports are valid MicroPython, so that the same fakes also serve the
firmware under the real interpreter.
"""

import asyncio

from bridge.devices.fake import Wiring
from bridge.sim.modules import MICROPYTHON, Namespace, stock_modules
from bridge.sim.pins import Pad
from firmware.hardware import TICKS, Hardware

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from bridge.devices import Device
    from bridge.devices.fake import PinId, Spec

_DRIVERS = "firmware.drivers."


class FakeHardware(Hardware):
    """One board. It outlives reboots, as do its files and whatever is wired to it."""

    def __init__(self, model: str, first_tick: int = 0) -> None:
        self.model = model
        self.files: dict[str, bytes] = {}
        self.levels: dict[PinId, float] = {}
        """The electrical level of each driven pin, from 0 to 1. For a strip, its brightest LED."""
        self.frequencies: dict[PinId, int] = {}
        self.emitted: list[tuple[PinId, int, list[float]]] = []
        """The last few infrared codes: the pin, the carrier, and the marks and spaces in µs."""
        self.watch: Callable[[PinId, float | None], None] | None = None
        """Told of each change of level. None is a pin that is no longer driven."""
        self.wiring = Wiring(self.drive)
        self.inputs = self.wiring.inputs
        self.shorted: set[PinId] = set()
        """Pins that are held low."""
        self.us = 0.0
        """The time by which its chips go. It counts what drivers wait for, as `ticks` does not."""
        self.timers: dict[Any, Any] = {}
        self.watchdog_ms: int | None = None
        self.fed_at = 0
        self.modules: dict[str, Any] = stock_modules(self)
        """None stands for a module that this board lacks."""
        self.plugins: Any = {}
        """By name, drivers that are not built in."""
        self._pads: dict[PinId, Pad] = {}
        self._first_tick = first_tick
        self._booted = self._last_clock = self._clock()
        super().__init__()

    def power_cycle(self) -> None:
        """Its own pins float, and the clock starts again. An expander's stay as they are."""
        for pin in list(self.levels):
            if pin in self._pads:
                self.drive(pin, None)
        self._pads.clear()
        for timer in list(self.timers):
            timer.deinit()
        self.watchdog_ms = None
        self._booted = self._clock()
        super().__init__()

    def pad(self, pin: "PinId") -> Pad:
        if pin not in self._pads:
            self._pads[pin] = Pad(self, pin)
        return self._pads[pin]

    def drive(self, pin: "PinId", level: "float | None") -> None:
        if self.levels.get(pin) == level:
            return
        if level is None:
            del self.levels[pin]
        else:
            self.levels[pin] = level
        if self.watch:
            self.watch(pin, level)

    def block(self, us: float) -> None:
        """A driver keeps the board to itself for this long."""
        self.us += us

    def emit(self, pin: "PinId", hertz: int, durations: "list[float]") -> None:
        self.emitted = self.emitted[-19:] + [(pin, hertz, durations)]  # noqa: RUF005
        self.drive(pin, 1)
        self.drive(pin, 0)

    def beam(self, receiver: int, durations: "list[int]") -> None:
        """Press a remote's key. The receiver's pin is low during each mark."""
        pad, at, changes = self.pad(receiver), 1, []
        for index, us in enumerate(durations + [0]):  # noqa: RUF005
            changes.append((at, index % 2))
            at += us
        pad.expect(list(changes))
        while pad.coming:
            before = pad.read()
            self.block(pad.coming[0][0] - self.us)
            pad.stir(before)

    def feel(self, place: "PinId", values: "list[float] | None") -> None:
        """Set what the chip at this `Fake.place` feels. None breaks it."""
        pad = self._pads.get(place)
        if not (pad and pad.handler):
            self.inputs[place] = values
        elif values is None or self.inputs.get(place, ()) is None:
            self.inputs[place] = values
            pad.handler(place)
        else:
            before, self.inputs[place] = pad.read(), values
            pad.stir(before)

    def set_reading(self, device: "Device", measure: "str | None", value: "float | None") -> None:
        """Make a sensor read this, in its configured scale. None breaks it."""
        from bridge.sim.declared import feeling

        self.feel(*feeling(device, measure, value, self.inputs))

    def module(self, name: str) -> "Any":
        if name not in self.modules and name.startswith(_DRIVERS):
            return self._wiring_first(name)
        module = self.modules[name] if name in self.modules else super().module(name)
        if module is None:
            raise ImportError("no module named " + name)
        return module

    def _wiring_first(self, name: str) -> "Any":
        """A driver's module, which wires up each device's chip before its driver starts."""
        from bridge.sim.declared import fake_of

        module = super().module(name)

        def make(spec: "Spec", model: str, hardware: Hardware) -> "Any":
            fake = fake_of(spec["driver"], self.plugins)
            for pin in [spec.get("pin", ""), spec.get("echo_pin", "")] + spec.get("pins", []):  # noqa: RUF005
                self.wiring.lines.pop(pin, None)
            if fake:
                self.wiring.add(fake, spec)
            return module.Driver(spec, model, hardware)

        return Namespace(Driver=make)

    def ticks(self) -> int:
        # Only here does `us` follow the clock, so a busy host cannot stretch a pulse.
        clock = self._clock()
        self.us += (clock - self._last_clock) % TICKS * 1000
        self._last_clock = clock
        return (self._first_tick + clock - self._booted) % TICKS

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
