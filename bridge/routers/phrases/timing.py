"""When a clause is to happen, and for how long."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from typing import Self

from bridge.commands import Note, Value
from bridge.commands.durations import format_duration, whole
from bridge.routers.phrases.clauses import Clause, Unplaced
from bridge.routers.phrases.gaps import Gap, Gaps
from bridge.routers.phrases.quantities import CalendarDay, DayOfWeek, SunTime, TimeOfDay
from bridge.routers.phrases.roles import Flag

DAY = 24 * 60
_NOON = 12 * 60
_DAWN_HOUR = 5
_WEEK = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_DAY_SETS = {"day": _WEEK, "weekday": _WEEK[:5], "weekend": _WEEK[5:]}

Moment = int | SunTime
"""Minutes since midnight, or a time by the sun."""


@dataclass
class Timing:
    length: dict[str, Value] = field(default_factory=dict)
    """`for` or `until`."""
    after: float | None = None
    at: tuple[Moment, ...] = ()
    days: tuple[str, ...] = ()
    interval: float | None = None
    date: "date | None" = None
    doubts: tuple[Note, ...] = ()

    @property
    def scheduled(self) -> bool:
        return bool(self.after or self.at or self.days or self.interval)

    def __bool__(self) -> bool:
        return self.scheduled or bool(self.length)

    def arguments(self) -> list[dict[str, Value]]:
        """One set for each time of day."""
        args = dict(self.length)
        args |= {"after": whole(self.after)} if self.after else {}
        days: dict[str, Value] = {"every": whole(self.interval)} if self.interval else {}
        days |= {"every": ",".join(self.days)} if self.days else {}
        days |= {"date": self.date.isoformat()} if self.date else {}
        return [args | {"at": written(moment)} | days for moment in self.at] or [args | days]

    def a_day_later(self) -> Self:
        """The small hours of Friday night are Saturday's."""
        days = self.days
        if "day" not in days:
            said = {day for each in days for day in _DAY_SETS.get(each, (each,))}
            days = tuple(day for at, day in enumerate(_WEEK) if _WEEK[at - 1] in said)
        return replace(self, days=days, date=self.date and self.date + timedelta(1))


def written(moment: Moment) -> str:
    if isinstance(moment, int):
        return f"{moment // 60 % 24:02}:{moment % 60:02}"
    offset = format_duration(abs(moment.minutes) * 60)
    return moment.event + (
        f"{'-' if moment.minutes < 0 else '+'}{offset}" if moment.minutes else ""
    )


def next_date(moment: int, now: datetime) -> date:
    """The day on which the clock next shows that time."""
    return now.date() + timedelta(moment <= now.hour * 60 + now.minute)


def in_the_small_hours(now: datetime) -> bool:
    """To someone who has not yet slept, "tomorrow" is the day that has just begun."""
    return now.hour < _DAWN_HOUR


def read_timing(clause: Clause, clock: Callable[[], datetime], gaps: Gaps) -> Timing:
    """Takes the slots that it uses out of the clause."""
    slots = clause.slots
    if not slots and not clause.days:
        return Timing()
    now = clock()
    timing = Timing(after=slots.pop("after", None), interval=slots.pop("interval", None))
    if 0 in (timing.after, timing.interval):
        raise Unplaced(Note("phrase_vague_time"))
    if "for" in slots:
        timing.length["for"] = whole(slots.pop("for"))
    start = slots.pop("at", None) or slots.pop("sun", None)
    end, daypart, day = (slots.pop(slot, None) for slot in ("until", "daypart", "date"))
    per_day = int(slots.pop("per_day", 0))
    if isinstance(day, DayOfWeek):
        day = _which_day(day, now.date(), gaps)
    days = tuple(dict.fromkeys(",".join(clause.days).split(","))) if clause.days else ()
    if Flag.WEEKDAY in clause.flags and Flag.EVERY not in clause.flags and len(days) == 1:
        if day is not None:
            raise Unplaced("it names two days")
        day, days = days[0], ()  # "on Monday" is one day
    elif Flag.WEEKDAY in clause.flags and Flag.EVERY not in clause.flags and len(days) == 2:
        timing.doubts = (Note("phrase_every_week"),)
    timing.days = _merged(days)
    once = day is not None or timing.after
    if (timing.interval and (days or timing.after)) or (once and days) or (start and timing.after):
        raise Unplaced("its times do not go together")
    if Flag.NOW in clause.flags and (start or timing.after):
        raise Unplaced("it is both now and later")
    if start is not None:
        timing = _start(timing, clause, start, daypart, day, end, now, gaps)
    elif per_day and not daypart:
        timing.at = _ask_times(per_day, gaps)
    elif days or (daypart and not end) or (day is not None and not end):
        raise Unplaced(Note("phrase_vague_time"))
    if per_day and len(set(timing.at)) != per_day:
        raise Unplaced(Note("phrase_how_often", count=per_day))
    if end is not None:
        if timing.length or len(timing.at) > 1:
            raise Unplaced("it has two ends")
        moment = _end(end, timing, None if start else daypart, now, gaps)
        ends_on = next_date(moment, now) if isinstance(moment, int) else None
        if start is None and day and ends_on and _date_of(day, now) != ends_on:
            raise Unplaced(Note("phrase_other_day"))
        timing.length["until"] = written(moment)
    return timing


def _which_day(said: DayOfWeek, today: date, gaps: Gaps) -> CalendarDay:
    """To some people a week begins on Sunday, and "next Friday" may be this week's or not."""
    number = _WEEK.index(said.day)
    if said.week == "this":
        dates = {today + timedelta((number - today.weekday()) % 7)}
    else:
        starts = (0, 1) if said.week == "following" else (0,)
        ahead = (7 + (number + s) % 7 - (today.weekday() + s) % 7 for s in starts)
        dates = {today + timedelta(days) for days in ahead}
    if said.week == "next":
        dates.add(today + timedelta((number - today.weekday()) % 7 or 7))
    day = _one_date(sorted(dates), gaps)
    return CalendarDay(day.month, day.day)


def _one_date(dates: list[date], gaps: Gaps) -> date:
    choices = tuple(day.isoformat() for day in dates)
    chosen = choices[0]
    if len(choices) > 1:
        note = Note("phrase_which_date", sooner=choices[0], later=choices[1])
        chosen = str(gaps.ask(Gap("date", note, choices), chosen))
    if chosen not in choices:
        raise Unplaced("the answer is neither day")
    return date.fromisoformat(chosen)


def _ask_times(count: int, gaps: Gaps) -> tuple[int, ...]:
    meanwhile = ",".join(written(hour * 60) for hour in range(count))
    answer = gaps.ask(Gap("hours", Note("phrase_which_times", count=count)), meanwhile)
    return tuple(map(_minutes, str(answer).split(",")))


def _minutes(answer: str) -> int:
    hours, _, minutes = answer.partition(":")
    if not (hours.isdigit() and minutes.isdigit()):
        raise Unplaced("the answer is no time")
    return int(hours) * 60 + int(minutes)


def _merged(days: tuple[str, ...]) -> tuple[str, ...]:
    """Beside other days, "every morning" says only the time of day."""
    days = tuple(day for day in days if day != "day") or days
    if len(days) < 2:
        return days
    said = {day for each in days for day in _DAY_SETS.get(each, (each,))}
    return tuple(day for day in _WEEK if day in said)


def _start(
    timing: Timing,
    clause: Clause,
    start: TimeOfDay | SunTime,
    daypart: str | None,
    day: float | str | CalendarDay | None,
    end: TimeOfDay | SunTime | None,
    now: datetime,
    gaps: Gaps,
) -> Timing:
    late = False
    if isinstance(start, SunTime):
        moment: Moment = start
    else:
        times = clock_times(start, daypart)
        minute = now.hour * 60 + now.minute
        ends = clock_times(end, None) if isinstance(end, TimeOfDay) else []
        if len(times) > 1 and day == 0:
            times = [time for time in times if time > minute] or times
        if len(times) > 1 and len(ends) == 1 and not start.likely:  # "from 6 to 8pm"
            times = [min(times, key=lambda time: (ends[0] - time - 1) % DAY)]
        if len(times) > 1 and start.likely:
            # 7:30 is the morning, unless the evening comes first: then it may well mean that.
            first = min(times, key=lambda time: (time - minute - 1) % DAY)
            if timing.days or timing.interval or day or ends or first == start.minutes:
                times = [int(start.minutes)]
        moment = _one_of(times, "at", gaps)
        if Flag.EVENING in clause.flags and _NOON <= moment < _NOON + 60:
            raise Unplaced(Note("phrase_vague_time"))  # 12 in the evening is not noon
        late = start.minutes >= DAY or (Flag.NIGHT in clause.flags and moment < _NOON)
    timing.at = (moment,)
    if (other := clause.slots.pop("also_at", None)) is not None:
        if day is not None or late:
            raise Unplaced("two times on one date may not both be ahead")
        timing.at += (_end(other, timing, None, now, gaps, follows=False),)
    if day is not None:
        timing.date = _date_of(day, now)
    if late:
        timing = timing.a_day_later()
    if timing.date and day and isinstance(day, int | float) and in_the_small_hours(now):
        sooner = timing.date - timedelta(1)
        if not isinstance(moment, int) or sooner >= next_date(moment, now):
            timing.date = _one_date([sooner, timing.date], gaps)
    if timing.date and isinstance(moment, int):
        soonest = next_date(moment, now)
        if timing.date < soonest and isinstance(day, str):
            timing.date += timedelta(7)
        elif day == 0 and late:  # "tonight at 1", also when it is said after midnight
            timing.date = soonest
        if timing.date < soonest:
            raise Unplaced(Note("phrase_past"))
        if timing.date == soonest and isinstance(day, int | float) and not timing.interval:
            timing.date = None
    return timing


def _date_of(day: float | str | CalendarDay, now: datetime) -> date:
    today = now.date()
    if isinstance(day, str):
        return today + timedelta((_WEEK.index(day) - today.weekday()) % 7)
    if not isinstance(day, CalendarDay):
        return today + timedelta(day)
    try:
        return date(today.year + (day < (today.month, today.day)), *day)
    except (ValueError, OverflowError):
        raise Unplaced("there is no such date") from None


def _end(
    end: TimeOfDay | SunTime,
    timing: Timing,
    daypart: str | None,
    now: datetime,
    gaps: Gaps,
    *,
    follows: bool = True,
) -> Moment:
    if isinstance(end, SunTime):
        return end
    times = clock_times(end, daypart)
    start = timing.at[0] if timing.at else now.hour * 60 + now.minute
    if len(times) > 1 and isinstance(start, int):
        first = min(times, key=lambda time: (time - start - 1) % DAY)
        if (timing.at and follows) or (end.likely and first == end.minutes):
            times = [first]
    return _one_of(times, "until" if follows else "at", gaps)


def _one_of(times: list[int], argument: str, gaps: Gaps) -> int:
    if len(times) == 1:
        return times[0]
    morning, evening = map(written, times)
    gap = Gap(
        argument, Note("phrase_which_time", morning=morning, evening=evening), (morning, evening)
    )
    return _minutes(str(gaps.ask(gap, evening)))


def clock_times(clock: TimeOfDay, daypart: str | None) -> list[int]:
    """The minutes since midnight that it can mean."""
    minutes, daypart = int(clock.minutes), clock.daypart or daypart
    early = minutes % _NOON
    if minutes >= DAY + 360 or (daypart == "am" and _NOON + 60 <= minutes < DAY):
        raise Unplaced(Note("phrase_vague_time"))
    if daypart is None:
        return [minutes % DAY] if clock.sure else [early, early + _NOON]
    if minutes >= _NOON + 60:
        return [minutes % DAY]
    evening = {"am": False, "pm": True, "noon": early < 360, "night": early >= 300}[daypart]
    return [early + _NOON * evening]
