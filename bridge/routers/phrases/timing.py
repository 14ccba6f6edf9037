"""When a clause is to happen, and for how long."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime

from bridge.commands import Note, Value
from bridge.commands.durations import whole
from bridge.routers.phrases.clauses import Clause, Unplaced
from bridge.routers.phrases.quantities import TimeOfDay
from bridge.routers.phrases.roles import Flag

_DAY = 24 * 60
_NOON = 12 * 60


@dataclass
class Timing:
    args: dict[str, Value] = field(default_factory=dict)
    days: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    """The morning and the evening time, where "at 7" could be either."""

    @property
    def scheduled(self) -> bool:
        return bool(self.days or self.choices or self.args.keys() - {"for"})


def read_timing(clause: Clause, now: Callable[[], datetime]) -> Timing:
    """Takes the slots that it uses out of the clause."""
    slots = clause.slots
    timing = Timing({n: whole(slots.pop(n)) for n in ("for", "after") if n in slots})
    timing.days = tuple(dict.fromkeys(clause.days))
    clock, daypart, date = (slots.pop(slot, None) for slot in ("at", "daypart", "date"))
    if Flag.NOW in clause.flags and (clock or "after" in timing.args):
        raise Unplaced
    if clock is None:
        if daypart or timing.days or date is not None:
            raise Unplaced(Note("phrase_vague_time"))
        return timing
    # "on Monday" is one day, which a job cannot be pinned to.
    if Flag.WEEKDAY in clause.flags and len(clause.days) == 1:
        raise Unplaced(Note("phrase_other_day"))
    times = clock_times(clock, daypart)
    if date is not None:
        moment = now()
        ahead = [time for time in times if time > moment.hour * 60 + moment.minute]
        if times[0] == 0 or (Flag.NIGHT in clause.flags and times[0] < _NOON):
            times = [] if date else times  # "tonight at 1" is after midnight
        elif date:
            times = times if len(times) == 1 and not ahead else []
        else:
            times = ahead
        if timing.days or not times:
            raise Unplaced(Note("phrase_other_day"))
    elif len(times) > 1 and clock.likely:
        # 7:30 is the morning, unless the evening comes first: then it may well mean that.
        moment = now()
        first = min(times, key=lambda time: (time - moment.hour * 60 - moment.minute - 1) % _DAY)
        times = [int(clock.minutes)] if timing.days or first == clock.minutes else times
    written = tuple(f"{time // 60:02}:{time % 60:02}" for time in times)
    if len(written) > 1:
        timing.choices = written
    else:
        timing.args["at"] = written[0]
    return timing


def clock_times(clock: TimeOfDay, daypart: str | None) -> list[int]:
    """The minutes since midnight that it can mean."""
    minutes = int(clock.minutes)
    early = minutes % _NOON
    if minutes > _DAY or (daypart == "am" and minutes >= _NOON + 60):
        raise Unplaced(Note("phrase_vague_time"))
    if daypart is None:
        return [minutes % _DAY] if clock.sure else [early, early + _NOON]
    if minutes >= _NOON + 60:
        return [minutes % _DAY]
    evening = {"am": False, "pm": True, "noon": early < 360, "night": early >= 300}[daypart]
    return [early + _NOON * evening]
