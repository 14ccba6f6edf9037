"""A time that the plan dropped, changed or made up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import combinations

from bridge.commands import TIMING, Catalog, Note, Step, Value, fold
from bridge.commands.arguments import Duration
from bridge.commands.durations import format_duration
from bridge.commands.timing import WEEK, weekdays_of
from bridge.config import BUILTIN
from bridge.routers.phrases import Role, Token
from bridge.routers.phrases.clauses import Unplaced
from bridge.routers.phrases.quantities import SunTime, TimeOfDay
from bridge.routers.phrases.timing import clock_times, in_the_small_hours
from bridge.routers.tolerant import Clause, Message, Mood
from bridge.routers.tolerant.spans import NAME_ROLES, NO_WORD, has

# The timing keys that can hold a quantity, by the slot that the words around it give it.
_DURATIONS = {
    "for": ("for",),
    "after": ("after",),
    "within": ("for", "after"),
    "span": ("for",),
    "interval": ("every",),
    "fade": (),
    "since": (),
}
_DELAYS = ("after", "within", "span")
_MOST_LENGTHS = 20
_CLOCKS = {"at": "at", "hour_or_level": "at", "also_at": "at", "sun": "at", "until": "until"}
_DAYS = (Role.EVERY, Role.WEEKDAY, Role.DAYPART, Role.VAGUE)
_AIM = ("device", "pin", "kind", "class", "room", "scene")


def time_doubts(
    message: Message, steps: Sequence[Step], catalog: Catalog, now: datetime
) -> Iterator[Note]:
    for clause in message.clauses:
        shares = [_Share(part, catalog) for part in _shares(message, clause, steps)]
        for before, token in zip([NO_WORD, *clause.tokens], clause.tokens, strict=False):
            if clause.mood is Mood.REMARK and message.text.startswith("'s ", token.end):
                continue  # "the sun's out" is not about Sunday
            if _is_time(before, token) and not all(
                share.keeps(message, clause, before, token) for share in shares
            ):
                yield Note("doubt_time", said=message.quote(token)[:40])
                return
    if any(_adds_time(message, steps, step, catalog) for step in steps):
        yield Note("doubt_added_time")
    for day in (str(step.args["date"]) for step in steps if "date" in step.args):
        if not _is_day_said(message, date.fromisoformat(day), now):
            yield Note("doubt_date", date=day)


def _adds_time(message: Message, plan: Sequence[Step], step: Step, catalog: Catalog) -> bool:
    """Whether the step has a length, a delay or a time of day that the message lacks."""
    slots = message.values(Role.SLOT)
    lengths = [seconds for slot, seconds in slots if slot in _DURATIONS]
    # "For five minutes" is no delay, except of a step that follows.
    delays = [seconds for slot, seconds in slots if slot in _DELAYS]
    if step is not plan[0]:
        delays = [*lengths, *map(sum, combinations(lengths[:_MOST_LENGTHS], 2))]
    runs = [seconds for slot, seconds in slots if "for" in _DURATIONS.get(slot, ())]
    clocks = [
        time
        for clause in message.clauses
        for slot, value in clause.values(Role.SLOT)
        if slot in _CLOCKS
        for time in _times_of(message, clause, value)
    ]
    said: dict[str, Sequence[object]] = {
        "for": runs,
        "after": delays,
        "at": clocks,
        "until": clocks,
    }
    for param in catalog[step.command].own_params:
        if isinstance(param.type, Duration):  # a fade, a wait
            said.setdefault(param.name, [*lengths, param.default])
    backed = {
        "date": any(slot == "date" for slot, _ in slots) or message.has(Role.DATE, Role.WEEKDAY),
        "every": any(slot == "interval" for slot, _ in slots) or message.has(Role.EVERY, Role.EACH),
    }
    return not all(
        value in said[name] if name in said else backed.get(name, True)
        for name, value in step.args.items()
    )


def _is_day_said(message: Message, day: date, now: datetime) -> bool:
    ahead = (day - now.date()).days
    dates = [tuple(value) for slot, value in message.values(Role.SLOT) if slot == "date"]
    return (
        (ahead in message.values(Role.DATE) and not (ahead and in_the_small_hours(now)))
        or (0 < ahead <= 7 and WEEK[day.weekday()] in message.values(Role.WEEKDAY))
        or (0 <= ahead <= 366 and (day.month, day.day) in dates)
    )


def _is_time(before: Token, token: Token) -> bool:
    if has(token, (Role.GREETING, *NAME_ROLES)):
        return False
    if Role.SLOT in token.roles:
        return token.roles[Role.SLOT][0] in (*_DURATIONS, *_CLOCKS, "date")
    if Role.NUMBER in token.roles:  # "for 5", with no unit
        return has(before, (Role.BEFORE_DURATION, Role.BEFORE_DELAY))
    if Role.UNIT in token.roles and has(before, (Role.HALF, Role.SLOT)):
        return True  # 半日
    # "It's hot today" means now.
    return has(token, _DAYS) or bool(token.roles.get(Role.DATE))


def _shares(message: Message, clause: Clause, steps: Sequence[Step]) -> list[Sequence[Step]]:
    """The parts of the plan that must each keep this clause's time."""
    by_target: dict[tuple[str, ...], list[Step]] = {}
    for step in steps:
        by_target.setdefault(tuple(fold(str(step.args.get(n))) for n in _AIM), []).append(step)
    timed = sum(bool(c.quantities and c.things) for c in message.clauses)
    if len(message.having(Mood.ORDER)) <= 1 and timed <= 1 and not message.has(Role.THEN):
        return list(by_target.values())
    named = {fold(name) for each in _governed(message, clause) for name in each.devices}
    own: list[Sequence[Step]] = [share for target, share in by_target.items() if target[0] in named]
    return own if own and not message.has(Role.THEN) else [steps]


def _governed(message: Message, clause: Clause) -> Iterator[Clause]:
    """The orders that a clause's time is for: both of "at six, stop the fan and shut the vent"."""
    yield clause
    if clause.quantities and clause.things and clause.quantities[0].start < clause.things[0].start:
        for later in (each for each in message.clauses if each.start > clause.start):
            if later.quantities or later.has(Role.NOW) or set(later.before) & set(".。!?;\n"):
                return
            if later.mood is Mood.ORDER:
                yield later


@dataclass
class _Share:
    steps: Sequence[Step]
    catalog: Catalog

    def keeps(self, message: Message, clause: Clause, before: Token, token: Token) -> bool:
        slot, value = token.roles.get(Role.SLOT, (None, None))
        if slot in _DURATIONS:
            repeats = Role.EACH in before.roles
            waits = slot == "span" and (message.has(Role.THEN) or clause.has(Role.NO))
            names = ("every",) if repeats else _DURATIONS[slot] + ("after",) * waits
            return self._keeps_duration(value, names)
        if slot in _CLOCKS:
            if slot == "hour_or_level" and value in self._own_values():
                return True
            times = (*self._given(_CLOCKS[slot]), *self._own_values())
            return any(time in times for time in _times_of(message, clause, value))
        dated = slot == "date" or has(token, (Role.DATE, Role.WEEKDAY))
        return bool(dated and self._given("date")) or self._keeps_day(message, token)

    def _keeps_duration(self, seconds: float, names: Sequence[str]) -> bool:
        given = self._given(*names)
        if "for" in names:  # on now, and off after that long
            given += [step.args["after"] for step in self.steps[1:] if "after" in step.args]
        for step in self.steps:
            command = self.catalog[step.command]
            own = {p.name: p for p in command.params.values() if p.name not in TIMING}
            for name, value in step.args.items():
                if name in own and isinstance(own[name].type, Duration):  # a fade, a wait
                    given.append(value)
                elif name in own and BUILTIN.get(step.command) is None:
                    # A plugin may count in minutes.
                    given += [seconds] * (value in (seconds, seconds / 60, seconds / 3600))
        return seconds in given

    def _keeps_day(self, message: Message, token: Token) -> bool:
        """Without a date, "tomorrow" and one Monday are always lost. So is "later"."""
        repeats = (every for every in self._given("every") if isinstance(every, str))
        days = {day for every in repeats for day in weekdays_of(every)}
        if has(token, (Role.EVERY, Role.WEEKDAY)):
            said = {
                d for word in message.values(Role.EVERY, Role.WEEKDAY) for d in weekdays_of(word)
            }
            return said == days and message.has(Role.EVERY, Role.EACH)
        if Role.DAYPART in token.roles and not token.roles.get(Role.DATE):
            return any(slot in _CLOCKS for slot, _ in message.values(Role.SLOT))
        return False

    def _given(self, *names: str) -> list[Value]:
        return [step.args[name] for step in self.steps for name in names if name in step.args]

    def _own_values(self) -> list[Value]:
        return [value for step in self.steps for value in step.without(*TIMING).args.values()]


def _times_of(message: Message, clause: Clause, said: SunTime | TimeOfDay | float) -> list[str]:
    """Each way in which a plan may write that time."""
    if isinstance(said, SunTime):
        offset = "-+"[said.minutes > 0] + format_duration(abs(said.minutes) * 60)
        return [said.event + (offset if said.minutes else "")]
    clock = said if isinstance(said, TimeOfDay) else TimeOfDay(said * 60, sure=said > 12)
    halves = clause.values(Role.MERIDIEM, Role.DAYPART) or message.values(Role.DAYPART)
    halves = [clock.daypart] if clock.daypart else halves
    try:
        readings = [m for half in set(halves) or [None] for m in clock_times(clock, half)]
    except Unplaced:
        return []
    return [f"{minutes // 60 % 24:02}:{minutes % 60:02}" for minutes in readings]
