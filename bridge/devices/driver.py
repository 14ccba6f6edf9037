"""A driver is a chip or a circuit. Each is declared in one file of `bridge/drivers`.

The checks on `devices.yaml`, its schema, the board's settings and the simulator derive from that.
"""

from collections.abc import Callable, Mapping, Set
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bridge.commands import Trait
from bridge.devices.options import Option

if TYPE_CHECKING:
    from bridge.devices.device import Device


@dataclass(frozen=True, eq=False)
class Driver:
    name: str
    _: KW_ONLY
    kinds: tuple[str, ...]
    """The kinds of device that it can serve."""
    firmware: tuple[str | Path, ...] = ()
    """Its module in `firmware/drivers`, then those that it builds on. A plugin gives a path."""
    traits: Set[Trait] = frozenset()
    options: Mapping[str, Option] = field(default_factory=dict)
    hertz: int | None = None
    """Its PWM frequency. None if it changes it, and so can share a timer with nothing."""
    reports: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    """The fields of the board's report that go into `DeviceState.values`, each with its reader."""
    measures: Mapping[str, str] = field(default_factory=dict)
    """What it measures and in which unit, in the order in which the board reports them."""
    shortest_interval: float = 0.1
    convert: Callable[["Device", float], float] = lambda device, value: round(value, 1)
    """A raw value as a reading, without the digits that no such sensor can vouch for."""
    span: Callable[["Device"], tuple[float, float]] | None = None
    """The least and the most that it can read, where that is known."""
    fake: Any = None
    """Stands for the hardware in the simulator."""
