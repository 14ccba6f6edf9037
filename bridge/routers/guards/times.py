"""A time that the plan dropped, changed or made up."""

from collections.abc import Iterator, Sequence

from bridge.commands import SCHEDULE, TIMING, Note, Step, Value, fold
from bridge.config import BUILTIN
from bridge.routers.guards.message import NAME_ROLES, Clause, Message, has
from bridge.routers.phrases.clauses import Unplaced
from bridge.routers.phrases.lexer import Token
from bridge.routers.phrases.quantities import Clock
from bridge.routers.phrases.timing import clock_times

# The arguments that can stand for a duration, by the words around it.
_DURATIONS = {
    "for": ("for",),
    "after": ("after",),
    "within": ("for", "after"),
    "span": ("for", "interval"),
    "since": (),
}
_CLOCKS = ("at", "hour_or_level")
_AIM = ("device", "pin", "kind", "room", "scene")


def time_doubts(message: Message, steps: Sequence[Step]) -> Iterator[Note]:
    said = False
    for clause in message.clauses:
        shares = _shares(message, clause, steps)
        for index, token in enumerate(clause.tokens):
            if _is_time(clause, index):
                said = True
                if not all(_kept(message, clause, index, share) for share in shares):
                    yield Note("doubt_time", said=message.quote(token))
                    return
    # A `for` that nobody asked for only ends a run sooner.
    given = {name for step in steps for name in SCHEDULE if name in step.args}
    slots = {slot for slot, _ in message.values("slot")}
    backed = {
        "after": said and not slots.isdisjoint(_DURATIONS),
        "at": not slots.isdisjoint(_CLOCKS),
        "every": message.has("every", "each"),
    }
    if not all(backed[name] for name in given):
        yield Note("doubt_added_time")


def _is_time(clause: Clause, index: int) -> bool:
    token = clause.tokens[index]
    if has(token, "greeting", *NAME_ROLES):
        return False
    if has(token, "slot"):
        return token.roles["slot"][0] in (*_DURATIONS, *_CLOCKS)
    before = clause.tokens[index - 1 : index]
    if has(token, "number"):  # "for 5", with no unit
        return any(has(word, "before_duration", "before_delay") for word in before)
    if has(token, "unit") and any(has(word, "half", "slot") for word in before):
        return True  # 半日
    # "It's hot today" means now.
    return has(token, "vague", "every", "weekday", "daypart") or bool(token.roles.get("date"))


def _shares(message: Message, clause: Clause, steps: Sequence[Step]) -> list[Sequence[Step]]:
    """The parts of the plan that must each keep this clause's time."""
    by_target: dict[tuple[str, ...], list[Step]] = {}
    for step in steps:
        by_target.setdefault(tuple(fold(str(step.args.get(n))) for n in _AIM), []).append(step)
    if message.one_order:
        return list(by_target.values())
    named = set(map(fold, clause.values("device", "phrase")))
    return [share for target, share in by_target.items() if target[0] in named] or [steps]


def _kept(message: Message, clause: Clause, index: int, steps: Sequence[Step]) -> bool:
    token = clause.tokens[index]
    slot, value = token.roles.get("slot", (None, None))
    if slot in _DURATIONS:
        repeats = index > 0 and has(clause.tokens[index - 1], "each")
        names: tuple[str, ...] = ("interval",) if repeats else _DURATIONS[slot]
        if slot == "span" and (message.has("then") or clause.has("no")):
            names += ("after",)  # "wait 5 minutes, then"
        given = _given(steps, *names)
        if "for" in names:  # on now, and off after that long
            given += _given([step for step in steps[1:] if step.command.endswith(" off")], "after")
        own = [value / unit for unit in (1, 60, 3600)]  # a plugin may count in minutes
        return value in given or any(v in own for v in _plugin_values(steps))
    if slot in _CLOCKS:
        if slot == "hour_or_level":
            if value in _given(steps, "level", "speed", "angle"):
                return True
            value = Clock(value * 60, sure=value > 12)
        times = (*_given(steps, "at"), *_plugin_values(steps))
        return any(time in times for time in _clock_readings(message, clause, value))
    return _day_kept(message, token, steps)


def _day_kept(message: Message, token: Token, steps: Sequence[Step]) -> bool:
    """A job has no date, so "tomorrow" and one Monday are always lost. So is "later"."""
    days = _given(steps, "every")
    if has(token, "every"):
        return token.roles["every"] in days
    if has(token, "weekday"):
        return token.roles["weekday"] in days and message.has("every", "each")
    if has(token, "daypart") and not token.roles.get("date"):
        return any(slot in _CLOCKS for slot, _ in message.values("slot"))
    return False


def _clock_readings(message: Message, clause: Clause, clock: Clock) -> list[str]:
    halves = clause.values("meridiem", "daypart") or message.values("daypart")
    try:
        readings = [m for half in set(halves) or [None] for m in clock_times(clock, half)]
    except Unplaced:
        return []
    return [f"{minutes // 60:02}:{minutes % 60:02}" for minutes in readings]


def _given(steps: Sequence[Step], *names: str) -> list[Value]:
    return [step.args[name] for step in steps for name in names if name in step.args]


def _plugin_values(steps: Sequence[Step]) -> Iterator[Value]:
    for step in steps:
        if BUILTIN.get(step.command) is None:
            yield from (value for name, value in step.args.items() if name not in TIMING)
