"""The sections of `devices.yaml` that act by themselves: scenes, schedules and rules."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Annotated, Any, Literal

from bridge.commands import Refusal
from bridge.commands.arguments import Type
from bridge.commands.timing import Date, Every, TimeOfDay
from bridge.forms import keys, values
from bridge.forms.errors import KeyPath, Node, Source, shown
from bridge.forms.keys import Names, Seconds
from bridge.forms.shapes import Form, Key, Keys, ListOf, Named, Scalar, Schema, Section

Operator = Literal["<", "<=", ">", ">=", "=="]

_COMPARE = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq,
}  # fmt: skip


class Test(Enum):
    """What a clause asks about its subject."""

    __test__ = False  # for pytest, which collects classes by this name

    READING = auto()
    OUTPUT = auto()
    FAILED = auto()
    OFFLINE = auto()


@dataclass(frozen=True)
class Clause:
    """One comparison. All but a measured value use "==", with 1 for yes and 0 for no."""

    subject: str
    """A device, or for `Test.OFFLINE` a board."""
    test: Test
    measure: str
    operator: Operator
    value: float

    def holds(self, reading: float) -> bool:
        return bool(_COMPARE[self.operator](reading, self.value))


@dataclass(frozen=True)
class Condition:
    """It holds while all of its clauses do."""

    text: str
    clauses: tuple[Clause, ...]


def _as_in_a_command(type_: Type, example: str) -> Scalar:
    def read(text: str) -> Any:
        try:
            return type_.read("", text)
        except Refusal:
            raise values.Invalid(f"{shown(text)} does not fit. Write it like {example}.") from None

    return Scalar(read, {"type": "string"})


_EVERY = _as_in_a_command(Every(), "`day`, `weekday`, `weekend`, `[mon, thu]` or `2h`")


class _EveryForm(Form):
    def read(self, node: Node, path: KeyPath, source: Source) -> Any:
        if isinstance(node.value, list):
            return _EVERY.convert(",".join(ListOf(keys.LINE).read(node, path, source)))
        return _EVERY.read(node, path, source)

    def schema(self) -> Schema:
        return {"type": ["string", "array"], "items": {"type": "string"}}


def _degrees(limit: int) -> Scalar:
    shape = {"type": "number", "minimum": -limit, "maximum": limit}
    return Scalar(values.number(-limit, limit), shape)


class Location(Section):
    latitude: Annotated[float, Key(_degrees(90), "Degrees north, or negative for south.")]
    longitude: Annotated[float, Key(_degrees(180), "Degrees east, or negative for west.")]


class Alert(Section):
    """What a rule tells, where, and whom it pings."""

    text: Annotated[str | None, Key(keys.PROSE, "Your own words for it.")] = None
    channel: Annotated[str | None, Key(keys.IDS.item, "A Discord channel's id.")] = None
    ping: Annotated[Names, Key(keys.NAMES, "The groups to ping.")] = ()


class _TellForm(Form):
    """`true`, `false`, or an alert's keys. What is read is those keys, or False."""

    def read(self, node: Node, path: KeyPath, source: Source) -> Any:
        if isinstance(node.value, dict):
            return Keys(Alert).read(node, path, source)
        try:
            return keys.FLAG.read(node, path, source) and {}
        except values.Invalid:
            raise values.Invalid("Write `true`, or `{text: Your own words}`.") from None

    def schema(self) -> Schema:
        return {"anyOf": [keys.FLAG.schema(), Keys(Alert).schema()]}


_RUN = Key(keys.COMMANDS, "Typed commands, run in order.")
_ONLY_IF = Key(keys.LINE, "A condition, read afresh before each run.", guards=True)


class Scene(Section):
    name: str
    aliases: Annotated[Names, Key(keys.NAMES, "Other names for it.")] = ()
    only_if: Annotated[str | None, _ONLY_IF] = None
    run: Annotated[Names, _RUN]


class Schedule(Section):
    name: str
    at: Annotated[
        str | None,
        Key(_as_in_a_command(TimeOfDay(), "`07:30` or `sunset-30m`"), "The time of day."),
    ] = None
    every: Annotated[
        str | float | None, Key(_EveryForm(), "Its days, or an interval. Every day by default.")
    ] = None
    date: Annotated[
        str | None, Key(_as_in_a_command(Date(), "`2027-01-08`"), "Its only day, or its first.")
    ] = None
    only_if: Annotated[str | None, _ONLY_IF] = None
    run: Annotated[Names, _RUN]
    tell: Annotated[bool, Key(keys.FLAG, "Tell the chat of each run, not only of trouble.")] = False


class Rule(Section):
    name: str
    when: Annotated[str, Key(keys.LINE, "A condition, like `soil < 30` or `button is on`.")]
    condition: Condition
    hold: Annotated[Seconds, Key(keys.WAIT, "How long it must hold first.", guards=True)] = 0
    cooldown: Annotated[Seconds, Key(keys.WAIT, "The least time between runs.", guards=True)] = 0
    run: Annotated[Names, _RUN] = ()
    tell: Annotated[
        Alert | None, Key(_TellForm(), "Tell the chat: true, or its text, channel and ping.")
    ] = None


class AutomationSections(Section):
    """These keys stand at the top level of the file, and so on `Config`."""

    location: Annotated[
        Location | None,
        Key(Keys(Location, ("latitude", "longitude")), "Where you are, for sunrise and sunset."),
    ] = None
    scenes: Annotated[
        Mapping[str, Scene], Key(Named(Keys(Scene, ("run",))), "Lists of commands, by name.")
    ] = {}
    schedules: Annotated[
        Mapping[str, Schedule], Key(Named(Keys(Schedule, ("run",))), "Repeating jobs, by name.")
    ] = {}
    rules: Annotated[
        Mapping[str, Rule], Key(Named(Keys(Rule, ("when",))), "What sensors set off, by name.")
    ] = {}
