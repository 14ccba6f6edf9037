"""A driver is a chip or a circuit. Each is declared in one file of `bridge/drivers`.

The checks on `devices.yaml`, its schema, the board's settings and the simulator derive from that.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from dataclasses import KW_ONLY, dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from bridge.commands import Move, Trait
from bridge.devices.fake import Fake, Spec
from bridge.devices.options import Address, Option

if TYPE_CHECKING:
    from bridge.devices.board import Board
    from bridge.devices.device import Device


class Problem(NamedTuple):
    """Something for `check` to say about one of a device's keys."""

    key: str
    message: str
    only_warns: bool = False


class SharedPart(NamedTuple):
    """Firmware that several devices use, such as a bus. Their specs name it under `bus`."""

    spec: Spec
    firmware: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Driver:
    name: str
    _: KW_ONLY
    kinds: tuple[str, ...]
    """The kinds of device that it can serve."""
    firmware: tuple[str | Path, ...] = ()
    """Its module in `firmware/drivers`, then those that it builds on. A plugin gives a path."""
    fake: type[Fake] | None = None
    """Stands for the chip in the simulator. Plain output pins need none."""
    also: tuple[str, ...] = ()
    """Other parts that it drives, by which it may be named."""
    traits: Set[Trait] = frozenset()
    options: Mapping[str, Option] = field(default_factory=dict)
    check: Callable[["Device", "Board", Sequence["Device"]], Iterable[Problem]] | None = None
    """Is also given the devices with this driver that come before it on its board."""
    share: Callable[["Board", Sequence[Spec]], Iterable[SharedPart]] | None = None
    """Is given the specs of a board's devices with this driver, which it may edit."""

    # For an output:
    hertz: int | None = None
    """Its PWM frequency. None if it changes it, and so can share a timer with nothing."""
    encode: Callable[["Device", Move], Move] = lambda device, move: move
    """A move as its firmware takes it, with anything long as bytes in `data`. It may refuse."""
    state: Callable[["Device", Mapping[str, Any]], Mapping[str, Any]] = lambda device, report: {}
    """`DeviceState.values` from the board's report."""
    learn: Callable[[bytes], str] | None = None
    """What its board has heard, written as an entry of its option with `names`."""

    # For a sensor:
    measures: Mapping[str, str] = field(default_factory=dict)
    """What it measures and in which unit, in the order in which the board reports them."""
    decimals: Mapping[str, int] = field(default_factory=dict)
    """By measure, how many it can vouch for, if not one."""
    full_scale: Callable[["Device"], float] | None = None
    """The raw value that the end of its `scale` stands for. It then reads to four figures."""
    shortest_interval: float = 0.1

    def __post_init__(self) -> None:
        if self.firmware and not (self.name.isidentifier() and self.name.isascii()):
            raise ValueError(f"{self.name!r} will name a module. Use letters, digits and _.")
        for name, file in self.modules.items():
            if file and (files("firmware.drivers") / f"{name}.py").is_file():
                raise ValueError(f"The firmware has a module called {name}. Choose another name.")
        if self.fake and self.measures and len(self.fake.SPANS) != len(self.measures):
            raise ValueError(f"{self.fake.__name__}.SPANS needs one entry for each measure.")

    @property
    def modules(self) -> dict[str, Path | None]:
        """Its firmware by module name, with the file if that is a plugin's."""
        return {
            (file.stem if index else self.name) if isinstance(file, Path) else file: (
                file if isinstance(file, Path) else None
            )
            for index, file in enumerate(self.firmware)
        }

    @property
    def on_i2c(self) -> bool:
        return isinstance(self.options.get("address"), Address)

    @property
    def span(self) -> Callable[["Device"], tuple[float, float]] | None:
        """Gives the least and the most that a device with a scale can read."""
        if (full_scale := self.full_scale) is None:
            return None

        def of(device: "Device") -> tuple[float, float]:
            measure = next(iter(device.measures))
            ends = [self.reading(device, measure, raw) for raw in (0, full_scale(device))]
            return min(ends), max(ends)

        return of

    def line(self, device: "Device", measure: str) -> tuple[float, float]:
        """The gain and offset that make a raw value a reading: `scale`, `calibration`, `offset`."""
        gain, offset = 1.0, 0.0
        if self.full_scale and (scale := device.options.get("scale")):
            gain, offset = (scale[1] - scale[0]) / self.full_scale(device), scale[0]
        if points := _for_measure(device.options.get("calibration"), measure):
            (read, true), (other_read, other_true) = points
            slope = (other_true - true) / (other_read - read)
            gain, offset = gain * slope, true + (offset - read) * slope
        return gain, offset + (_for_measure(device.options.get("offset"), measure) or 0)

    def reading(self, device: "Device", measure: str, raw: float) -> float:
        """Without the digits that no such sensor can vouch for."""
        gain, offset = self.line(device, measure)
        if self.full_scale:
            decimals = 3 - math.floor(math.log10(abs(gain) * self.full_scale(device)) + 1e-9)
        else:
            declared = list(self.measures)[list(device.measures).index(measure)]
            decimals = self.decimals.get(declared, 1) - min(0, round(math.log10(abs(gain))))
        return round(gain * raw + offset, decimals) + 0.0

    def values(self, device: "Device", report: Mapping[str, Any]) -> Mapping[str, Any]:
        """`DeviceState.values`. A sensor has some only when it has failed: why, and any fact."""
        if "failure" in report:
            return dict(zip(("failure", "fact"), report["failure"], strict=False))
        return self.state(device, report)


def _for_measure(setting: Any, measure: str) -> Any:
    return setting.get(measure) if isinstance(setting, dict) else setting
