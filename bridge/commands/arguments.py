"""The types that a command's arguments can have.

A type reads a value whether it was typed or came as JSON, and describes itself for a usage line
and for a JSON Schema. What it cannot read is a `Refusal` that says what was expected.
"""

import re
import unicodedata
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any

import webcolors

from bridge.commands.devices import Trait
from bridge.commands.durations import format_duration, parse_duration, whole
from bridge.commands.notes import Note, Refusal
from bridge.commands.plan import Value
from bridge.commands.text import fold, normalize


class Type(ABC):
    @abstractmethod
    def read(self, name: str, value: object) -> Value: ...

    @abstractmethod
    def schema(self) -> dict[str, Any]: ...

    @property
    def hint(self) -> str:
        """What a value looks like, where the argument's name does not say."""
        return ""

    def write(self, value: Value) -> str:
        """The value as `read` would take it back."""
        return str(value)


@dataclass(frozen=True)
class Param:
    name: str
    type: Type
    required: bool = False
    default: Value | None = None
    needs: Trait | None = None
    """It is of no use to a device without this trait."""

    @cached_property
    def of_device(self) -> str | None:
        """What it names, if that is something which its device has, such as a position."""
        names = self.type.names if isinstance(self.type, Text) else None
        return None if names in _OF_SETUP else names


_OF_SETUP = ("device", "board", "room", "scene", "kind", "class", "command", "brand", "job", "rule")


def shown(value: object) -> str:
    text = str(value)
    return text if len(text) <= 40 else text[:40] + "…"


@dataclass(frozen=True)
class Range(Type):
    """A number, as in `Annotated[int, Range(1, 10)]`."""

    low: float = -1e15
    high: float = 1e15
    unit: str = ""
    integer: bool = False

    def read(self, name: str, value: object) -> float:
        number = value
        if isinstance(value, str):
            digits = fold(value).removesuffix(self.unit.lower()).strip()
            number = float(digits) if re.fullmatch(r"[-+]?[0-9]+(\.[0-9]+)?", digits) else None
        if isinstance(number, bool) or not isinstance(number, int | float) or number != number:
            raise Refusal(Note("not_a_number", name=name, value=shown(value)))
        if not self.low <= number <= self.high:
            low, high = whole(self.low), whole(self.high)
            raise Refusal(Note("out_of_range", name=name, value=shown(value), low=low, high=high))
        if self.integer and number != int(number):
            raise Refusal(Note("not_whole", name=name, value=shown(value)))
        return whole(number)

    @property
    def bounded(self) -> bool:
        return (self.low, self.high) != (Range.low, Range.high)

    @property
    def hint(self) -> str:
        return f"{self.low:g}-{self.high:g}" if self.bounded else ""

    def schema(self) -> dict[str, Any]:
        bounds = {"minimum": self.low, "maximum": self.high} if self.bounded else {}
        return {"type": "integer" if self.integer else "number", **bounds}


@dataclass(frozen=True)
class PinNumber(Type):
    def read(self, name: str, value: object) -> int | str:
        if isinstance(value, str):
            if fold(value) == "led":
                return "LED"
            value = re.sub(r"^(gpio|gp|io) ?(?=[0-9])", "", fold(value))
        return int(Range(0, 99, integer=True).read(name, value))

    def schema(self) -> dict[str, Any]:
        return {"type": "integer", "minimum": 0, "maximum": 99}


@dataclass(frozen=True)
class Duration(Type):
    low: float = 0.02
    high: float = 366 * 86400

    def read(self, name: str, value: object) -> float:
        seconds = parse_duration(normalize(value)) if isinstance(value, str) else value
        if isinstance(seconds, bool) or not isinstance(seconds, int | float):
            raise Refusal(Note("not_a_duration", name=name, value=shown(value)))
        if not self.low <= seconds <= self.high:
            low, high = format_duration(self.low), format_duration(self.high)
            raise Refusal(Note("out_of_range", name=name, value=shown(value), low=low, high=high))
        return whole(round(seconds, 3))

    @property
    def hint(self) -> str:
        return "1s" if self.high <= 60 else "30s|5m|1h"

    def write(self, value: Value) -> str:
        return format_duration(value) if isinstance(value, int | float) else str(value)

    def schema(self) -> dict[str, Any]:
        bounds = {"minimum": self.low, "maximum": self.high}
        return {"type": "number", "description": "Seconds", **bounds}


@dataclass(frozen=True)
class ClockTime(Type):
    def read(self, name: str, value: object) -> str:
        if found := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", fold(str(value))):
            return f"{int(found[1]):02}:{found[2]}"
        raise Refusal(Note("not_a_time", name=name, value=shown(value)))

    @property
    def hint(self) -> str:
        return "HH:MM"

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "pattern": "^([01]?[0-9]|2[0-3]):[0-5][0-9]$"}


@dataclass(frozen=True)
class ColorCode(Type):
    def read(self, name: str, value: object) -> str:
        text = fold(value).replace(" ", "") if isinstance(value, str) else ""
        try:
            code = webcolors.normalize_hex(text) if "#" in text else webcolors.name_to_hex(text)
        except ValueError:
            raise Refusal(Note("not_a_color", name=name, value=shown(value))) from None
        return str(code)

    @property
    def hint(self) -> str:
        return "#rrggbb"

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "description": "#rrggbb or a CSS colour name"}


@dataclass(frozen=True)
class Choice(Type):
    options: tuple[str, ...]

    def read(self, name: str, value: object) -> str:
        for option in self.options:
            if fold(option) == fold(str(value)):
                return option
        raise Refusal(Note("not_a_choice", name=name, value=shown(value), choices=self.options))

    @property
    def hint(self) -> str:
        return "|".join(self.options)

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "enum": list(self.options)}


@dataclass(frozen=True)
class Flag(Type):
    def read(self, name: str, value: object) -> bool:
        word = Choice(("yes", "no", "true", "false", "on", "off")).read(name, value)
        return word in ("yes", "true", "on")

    @property
    def hint(self) -> str:
        return "yes|no"

    def write(self, value: Value) -> str:
        return "yes" if value else "no"

    def schema(self) -> dict[str, Any]:
        return {"type": "boolean"}


@dataclass(frozen=True)
class Text(Type):
    """One line of text. If it `names` something that exists, a chat can offer completions."""

    names: str | None = None
    """A device, board, room, scene, kind, class, command or brand. Anything else is something
    that the device has, such as a measure or a position (`Device.choices`)."""
    kind: str | None = None
    """The kind of device that it must name."""
    longest: int = 100
    verbatim: bool = False
    """It is kept as written, with its width and signs such as ㈱, and folded only to compare."""
    free_pins: bool = False
    """Whether a free pin will do for a device of that kind."""

    def read(self, name: str, value: object) -> str:
        # A model may write a stock code such as 7203 as a number.
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise Refusal(Note("not_text", name=name))
        visible = (letter for letter in str(value) if normalize(letter))
        text = " ".join(("".join(visible) if self.verbatim else normalize(str(value))).split())
        unusual = "" if text.isprintable() else text
        if not text or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in unusual):
            raise Refusal(Note("not_text", name=name))
        if len(text) > self.longest:
            raise Refusal(Note("text_too_long", name=name, limit=self.longest))
        return text

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "minLength": 1, "maxLength": self.longest}


@dataclass(frozen=True)
class DeviceList(Type):
    """A JSON list of devices, or `a,b` when typed."""

    def read(self, name: str, value: object) -> tuple[str, ...]:
        items = value if isinstance(value, list | tuple) else re.split("[,、]", str(value))
        return tuple(Text().read(name, item) for item in items)

    def write(self, value: Value) -> str:
        return ",".join(value) if isinstance(value, tuple) else str(value)

    def schema(self) -> dict[str, Any]:
        return {"type": "array", "items": {"type": "string"}}


AnyDevice = Annotated[str, Text("device")]
Times = Annotated[int, Range(1, 100)]
Percent = Annotated[int, Range(0, 100, "%")]
Seconds = Annotated[float, Duration()]
Color = Annotated[str, ColorCode()]
Time = Annotated[str, ClockTime()]
