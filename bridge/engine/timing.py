"""What the timing arguments of a step come to, on this set-up's calendar."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date as Date
from typing import TYPE_CHECKING, Self

from bridge.commands import LONGEST_RUN, Note, Refusal, Step, Value
from bridge.commands.builtin.automation import wait
from bridge.commands.timing import ConditionText, sun_time
from bridge.config import Config
from bridge.config.conditions import parse_condition
from bridge.engine.occurrences import Calendar, counts_days

if TYPE_CHECKING:
    from bridge.engine.gate import Action

_SHORTEST = 0.02
ANY_TIME = 0.0
"""In place of the present, for steps whose start is not known yet, such as a rule's."""


@dataclass(frozen=True)
class Timing:
    at: str | None = None
    every: str | None = None
    interval: float | None = None
    date: str | None = None
    after: float | None = None

    @classmethod
    def of(cls, args: Mapping[str, Value | None]) -> Self:
        at, every, date, after = map(args.get, ("at", "every", "date", "after"))
        return cls(
            at if isinstance(at, str) else None,
            every if isinstance(every, str) else None,
            every if isinstance(every, int | float) else None,
            date if isinstance(date, str) and at else None,
            after if isinstance(after, int | float) else None,
        )

    def first(self, config: Config, now: float) -> float:
        """When it first runs. Raises `Refusal` for a time that has passed or does not come."""
        if self.at is None:
            return now + (self.after or self.interval or 0)
        calendar = calendar_of(config)
        if now == ANY_TIME:
            return calendar.next(Timing(self.at), now)
        if self.date and (self.every or self.interval) and counts_days(self):
            return calendar.next(self, now)
        if self.date is None:
            due = calendar.next(Timing(self.at, self.every), now)
            if not (self.every or self.interval) and (day := calendar.sunless(self.at, now, due)):
                raise Refusal(no_sun(self.at, day), Note("next_sun", due=due))
            return due
        on_date = calendar.moment(Date.fromisoformat(self.date), self.at)
        if on_date is None:
            raise Refusal(no_sun(self.at, Date.fromisoformat(self.date)))
        if on_date <= now:
            raise Refusal(Note("date_passed", due=on_date))
        return on_date


def calendar_of(config: Config) -> Calendar:
    return Calendar(config.zone, config.location)


def no_sun(at: str, day: Date) -> Note:
    sun = sun_time(at)
    return Note("no_sunrise" if sun and sun[0] == "sunrise" else "no_sunset", date=day.isoformat())


def wait_of(step: Step) -> float | None:
    """The seconds of a `wait`, and None for any other step."""
    seconds = step.args.get("duration") if step.command == wait.name else None
    return seconds if isinstance(seconds, int | float) else None


def run_length(step: Step, config: Config, now: float) -> float | None:
    """The seconds of a move's `for`, or from its start to its `until`."""
    length, until = step.args.get("for"), step.args.get("until")
    if until is None:
        return length if isinstance(length, int | float) else None
    start = Timing.of(step.args).first(config, now)
    end = Timing(str(until)).first(config, start)
    if now == ANY_TIME:
        return _SHORTEST
    return min(max(round(end - start, 1), _SHORTEST), LONGEST_RUN)


def moments(actions: Sequence["Action"]) -> Iterator[tuple[Hashable, bool]]:
    """For each action, a key that those which run together share, and whether they run now."""
    waits: dict[Hashable, int] = {}
    for action in actions:
        count = waits[action.schedule] = waits.get(action.schedule, 0) + (action.command is wait)
        yield (action.schedule, count), not (count or action.step.scheduled)


def check_times(actions: Sequence["Action"], config: Config, now: float) -> None:
    """Refuse a time that cannot come, a condition that cannot be read, and an idle `wait`."""
    later: dict[Hashable, list[Action]] = {}
    for action in actions:
        step = action.step
        for name, value in step.args.items():
            if isinstance(action.command.params[name].type, ConditionText):
                parse_condition(str(value), config)
        if step.scheduled:
            later.setdefault(action.schedule, []).append(action)
    for job in later.values():
        timing = Timing.of(job[0].command.timing(job[0].step.args))
        timing.first(config, now)
        check_interval(job, timing.interval)
    if actions and actions[-1].command is wait and not actions[-1].step.scene and now != ANY_TIME:
        raise Refusal(Note("nothing_after_wait"))


def check_interval(actions: Sequence["Action"], interval: float | None) -> None:
    start = length = 0.0
    for action in actions:
        start += wait_of(action.step) or 0
        length = max(length, start + ((action.move and action.move.duration) or 0))
    if interval and length > interval:
        raise Refusal(Note("interval_too_short", interval=interval, length=length))
