"""A kind says how a device is commanded. Each is declared in one file of `bridge/kinds`."""

from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import KW_ONLY, dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any, Literal

from bridge.commands import Command, DeviceState, Language, Move, Note, Trait
from bridge.devices.driver import Problem
from bridge.devices.options import Option

if TYPE_CHECKING:
    from bridge.devices.device import Device


class Control(StrEnum):
    """What a sentence, a button or a tile wants of a device, whichever command does it."""

    ON = "on"
    OFF = "off"
    TOGGLE = "toggle"
    LEVEL = "level"
    COLOR = "color"
    RAISE = "raise"
    LOWER = "lower"
    BLINK = "blink"
    BEEP = "beep"
    POSITION = "position"
    """To one of its named positions."""
    ANGLE = "angle"
    TRAVEL = "travel"
    """To a percentage of its travel, where 0 is closed."""
    HALT = "halt"
    """Stand still, wherever it has got to."""
    TARGET = "target"
    """A thermostat's."""
    READ = "read"
    OPEN = "open"
    """Open or unlock. No kind declares this or `CLOSE`: they follow from the device's class."""
    CLOSE = "close"


@dataclass(frozen=True, eq=False)
class Kind:
    name: str
    _: KW_ONLY
    noun: Mapping[Language, str]
    """As in "`fan` is a motor"."""
    traits: Set[Trait]
    """Its driver may add more."""
    commands: tuple[Command, ...]
    """Each is named `<kind> <verb>`, and its `device` is of the type `Text("device", kind)`."""
    controls: Mapping[Control, Command | tuple[Command, str]] = field(default_factory=dict)
    """The command for each, with the parameter that takes its value."""
    default_driver: str | None = None
    classes: tuple[str | None, ...] = (None,)
    """Its class by default, then the others that a device's name can suggest."""
    options: Mapping[str, Option] = field(default_factory=dict)
    on_link_loss: Literal["off", "keep"] = "off"
    check: Callable[["Device"], Iterable[Problem]] = lambda device: ()
    """What is wrong with how its options fit the device."""
    prepare: Callable[["Device", Move], Move] = lambda device, move: move
    """Completes a command's move from the device's options. It may raise `Refusal`."""
    position_of: Callable[["Device", Mapping[str, Any]], str | None] = lambda device, values: None
    """The named position that a move's arguments or a state's values amount to."""
    describe: Callable[["Device", DeviceState], Note] | None = None
    """Its state in words, where the usual ones for its traits will not do."""
