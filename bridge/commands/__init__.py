"""The catalog, and the words that every other room shares: `Step`, `Plan`, `Result`. No I/O."""

from bridge.commands.arguments import Color, Percent, Range, Seconds, Time
from bridge.commands.builtin import BUILTIN
from bridge.commands.declare import Catalog, Command, Param, command, suggest
from bridge.commands.devices import LONGEST_RUN, DeviceState, Kind, Move
from bridge.commands.durations import format_duration, parse_duration
from bridge.commands.notes import Note, Notice, Refusal
from bridge.commands.plan import (
    GROUP,
    MAX_BODY,
    MAX_COMMANDS,
    MAX_MESSAGE,
    SCHEDULE,
    TIMING,
    Person,
    Plan,
    Question,
    Step,
    Value,
)
from bridge.commands.result import Outcome, Result, Series, Status, StepResult
from bridge.commands.text import Language, closest, fold, language_of, normalize
from bridge.commands.typed import format_typed, parse_typed, split_typed

__all__ = [
    "BUILTIN",
    "GROUP",
    "LONGEST_RUN",
    "MAX_BODY",
    "MAX_COMMANDS",
    "MAX_MESSAGE",
    "SCHEDULE",
    "TIMING",
    "Catalog",
    "Color",
    "Command",
    "DeviceState",
    "Kind",
    "Language",
    "Move",
    "Note",
    "Notice",
    "Outcome",
    "Param",
    "Percent",
    "Person",
    "Plan",
    "Question",
    "Range",
    "Refusal",
    "Result",
    "Seconds",
    "Series",
    "Status",
    "Step",
    "StepResult",
    "Time",
    "Value",
    "closest",
    "command",
    "fold",
    "format_duration",
    "format_typed",
    "language_of",
    "normalize",
    "parse_duration",
    "parse_typed",
    "split_typed",
    "suggest",
]
