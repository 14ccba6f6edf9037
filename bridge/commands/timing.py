"""The arguments that say when a command runs, for how long, and on what condition."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

from bridge.commands.arguments import ClockTime, Duration, Param, Text, Type, shown
from bridge.commands.devices import LONGEST_RUN
from bridge.commands.durations import format_duration, parse_duration
from bridge.commands.notes import Note, Refusal
from bridge.commands.plan import Value
from bridge.commands.text import fold

WEEK = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_DAY_SETS = {"day": WEEK, "weekday": WEEK[:5], "weekend": WEEK[5:]}
DAYS = (*_DAY_SETS, *WEEK)

_LONG_WEEK = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY_SPELLINGS = {
    **{day: day for day in DAYS},
    "weekdays": "weekday",
    "weekends": "weekend",
    **dict(zip(_LONG_WEEK, WEEK, strict=True)),
    **dict(zip("月火水木金土日", WEEK, strict=True)),
}
_SUN = re.compile(r"(sunrise|sunset) ?(?:([-+]) ?(.+))?")
_FURTHEST_FROM_SUN = 12 * 3600
_INTERVAL = Duration(low=1)


def weekdays_of(every: str) -> set[int]:
    """Monday is 0."""
    return {WEEK.index(day) for part in every.split(",") for day in _DAY_SETS.get(part, (part,))}


def sun_time(at: str) -> tuple[str, float] | None:
    """`sunset-30m` is ("sunset", -1800). None for anything else, such as a time on the clock."""
    found = _SUN.fullmatch(at)
    offset = parse_duration(found[3] or "0s") if found else None
    if found is None or offset is None or offset > _FURTHEST_FROM_SUN:
        return None
    return found[1], -offset if found[2] == "-" else offset


def time_in_words(at: str) -> Note | str:
    if (sun := sun_time(at)) is None:
        return at
    event, offset = Note("sunrise") if sun[0] == "sunrise" else Note("sunset"), sun[1]
    code = "after_sun" if offset > 0 else "before_sun"
    return Note(code, event=event, offset=abs(offset)) if offset else event


@dataclass(frozen=True)
class TimeOfDay(ClockTime):
    """By the clock or by the sun."""

    def read(self, name: str, value: object) -> str:
        text = fold(str(value)).replace("−", "-")
        if not text.startswith("sun"):
            return super().read(name, value)
        if (found := sun_time(text)) is None:
            raise Refusal(Note("not_a_sun_time", name=name, value=shown(value)))
        event, offset = found
        return f"{event}{'-+'[offset > 0]}{format_duration(abs(offset))}" if offset else event

    @property
    def hint(self) -> str:
        return "HH:MM|sunset-30m"

    def schema(self) -> dict[str, Any]:
        pattern = "^(([01]?[0-9]|2[0-3]):[0-5][0-9]|sun(rise|set)([-+][0-9.hms]+)?)$"
        return {"type": "string", "pattern": pattern}


@dataclass(frozen=True)
class Date(Type):
    def read(self, name: str, value: object) -> str:
        found = re.fullmatch(r"(2[0-9]{3})[-/]([0-9]{1,2})[-/]([0-9]{1,2})", fold(str(value)))
        if found:
            with suppress(ValueError):
                return date(*map(int, found.groups())).isoformat()
        raise Refusal(Note("not_a_date", name=name, value=shown(value)))

    @property
    def hint(self) -> str:
        return "YYYY-MM-DD"

    def schema(self) -> dict[str, Any]:
        return {"type": "string", "pattern": "^[0-9]{4}-[0-9]{2}-[0-9]{2}$"}


@dataclass(frozen=True)
class Every(Type):
    """Days of the week as one string, or an interval in seconds."""

    def read(self, name: str, value: object) -> str | float:
        parts = value if isinstance(value, list | tuple) else re.split("[,、]", str(value))
        days = [_DAY_SPELLINGS.get(fold(str(part))) for part in parts]
        if days and all(days):
            chosen = weekdays_of(",".join(filter(None, days)))
            named = (word for word in _DAY_SETS if weekdays_of(word) == chosen)
            return next(named, ",".join(WEEK[day] for day in sorted(chosen)))
        if isinstance(value, int | float) or parse_duration(fold(str(value))) is not None:
            return _INTERVAL.read(name, value)
        raise Refusal(Note("not_a_repeat", name=name, value=shown(value)))

    @property
    def hint(self) -> str:
        return "day|weekday|weekend|mon,thu|2h"

    def write(self, value: Value) -> str:
        return _INTERVAL.write(value)

    def schema(self) -> dict[str, Any]:
        day = f"({'|'.join(DAYS)})"
        return {
            **_INTERVAL.schema(),
            "type": ["string", "number"],
            "pattern": f"^{day}(,{day})*$",
            "description": "Days, as in mon,thu, or an interval in seconds",
        }


@dataclass(frozen=True)
class ConditionText(Text):
    """The gate checks it against the set-up."""

    longest: int = 200

    @property
    def hint(self) -> str:
        return '"soil < 30"'


@dataclass(frozen=True)
class CommandLines(Text):
    """Typed commands, parted by semicolons, that will run later with nobody there."""

    longest: int = 500

    @property
    def hint(self) -> str:
        return '"COMMAND; COMMAND"'


RUN_PARAMS = (Param("for", Duration(high=LONGEST_RUN)), Param("until", TimeOfDay()))
SCHEDULE_PARAMS = (
    Param("after", Duration(low=1)),
    Param("at", TimeOfDay()),
    Param("date", Date()),
    Param("every", Every()),
    Param("only_if", ConditionText()),
)


def check_timing(args: Mapping[str, Value]) -> None:
    """Refuse arguments that are each right, and do not go together."""
    if "after" in args and args.keys() & {"at", "date", "every"}:
        raise Refusal(Note("after_or_at"))
    if "for" in args and "until" in args:
        raise Refusal(Note("for_or_until"))
