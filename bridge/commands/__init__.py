"""The catalog, and the words that every other package shares: `Step`, `Plan`, `Result`."""

from bridge.commands.arguments import Color, Param, Percent, Range, Seconds, Time
from bridge.commands.declare import Catalog, Command, command, suggest
from bridge.commands.devices import LONGEST_RUN, DeviceState, Move, Trait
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
from bridge.commands.sentences import Sentence
from bridge.commands.text import Language, closest, fold, language_of, normalize
from bridge.commands.typed import format_typed, parse_typed, split_typed

__all__ = [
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
    "Sentence",
    "Series",
    "Status",
    "Step",
    "StepResult",
    "Time",
    "Trait",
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
