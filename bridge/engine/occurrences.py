"""When `at`, `date` and `every` next come round."""

import math
from bisect import bisect_left
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Protocol
from zoneinfo import ZoneInfo

from bridge.commands import Note, Refusal
from bridge.commands.timing import sun_time, weekdays_of
from bridge.config.automation import Location

DAY = 86400
_SEARCHED = 800
"""Days. Any repeat, and the sun at any latitude, comes round within them."""
_HORIZON = -50 / 60
"""The elevation of the sun's centre, in degrees, when its rim is seen on the horizon."""


class Repeating(Protocol):
    @property
    def at(self) -> str | None: ...

    @property
    def every(self) -> str | None: ...

    @property
    def interval(self) -> float | None: ...

    @property
    def date(self) -> str | None: ...


@dataclass(frozen=True)
class Calendar:
    zone: ZoneInfo
    location: Location | None = None

    def day_at(self, moment: float) -> date:
        return datetime.fromtimestamp(moment, self.zone).date()

    def moment(self, day: date, at: str) -> float | None:
        """None on a day without that sunrise or sunset.

        A time that the clocks repeat is the first of the two. One that they skip is the moment of
        the change, so that it still comes before every later time of that day.
        """
        if sun := sun_time(at):
            event = self._sun(day, rising=sun[0] == "sunrise")
            return None if event is None else event + sun[1]
        local = datetime.combine(day, time.fromisoformat(at), self.zone)
        moment, if_changed = int(local.timestamp()), int(local.replace(fold=1).timestamp())
        if if_changed >= moment:
            return moment
        changed = datetime.fromtimestamp(moment, self.zone).utcoffset()
        gap = range(if_changed, moment + 1)
        first = bisect_left(
            gap, True, key=lambda t: datetime.fromtimestamp(t, self.zone).utcoffset() == changed
        )
        return gap[first]

    def next(self, timing: Repeating, after: float, spent: Collection[str] = ()) -> float:
        """The first occurrence later than `after`, on a day that is not among the `spent`."""
        assert timing.at
        weekdays = weekdays_of(timing.every or "day")
        first = date.fromisoformat(timing.date) if timing.date else date.min
        stride = int(timing.interval // DAY) if timing.interval and counts_days(timing) else 1
        # From yesterday, whose time may fall past midnight.
        start = max(first, self.day_at(after) - timedelta(1))
        for day in (start + timedelta(offset) for offset in range(_SEARCHED + stride * len(spent))):
            wanted = day.weekday() in weekdays and (day - first).days % stride == 0
            if wanted and day.isoformat() not in spent:
                moment = self.moment(day, timing.at)
                if moment is not None and moment > after:
                    return moment
        raise Refusal(Note("never_comes", at=timing.at))

    def day_of(self, moment: float, at: str) -> date:
        """The day whose occurrence this is: `sunset+3h` may fall on the next."""
        day = self.day_at(moment)
        near = (day + timedelta(offset) for offset in (0, -1, 1))
        return next((each for each in near if self.moment(each, at) == moment), day)

    def sunless(self, at: str, start: float, end: float, every: str = "day") -> date | None:
        """The first of those days after `start` and before `end` that lacks that time."""
        first, last = self.day_at(start), self.day_at(end)
        days = (first + timedelta(offset) for offset in range(1, (last - first).days))
        wanted = (day for day in days if day.weekday() in weekdays_of(every))
        return next((day for day in wanted if self.moment(day, at) is None), None)

    def _sun(self, day: date, *, rising: bool) -> float | None:
        """The one before or after that day's noon, to the minute, on whichever date it falls."""
        if self.location is None:
            raise Refusal(Note("no_location"))
        # Its `sunrise` and `sunset` drop a day where the time crosses midnight, local or UTC.
        from astral import Observer
        from astral.sun import elevation

        observer = Observer(self.location.latitude, self.location.longitude)
        noon = datetime.combine(day, time(12), UTC).timestamp() - self.location.longitude * 240
        noon += round((datetime.combine(day, time(12), self.zone).timestamp() - noon) / DAY) * DAY
        start = round(noon / 60) * 60 - (DAY // 2 if rising else 0)

        def has_come(minute: int) -> bool:
            moment = datetime.fromtimestamp(minute + 30, UTC)
            return (elevation(observer, moment, with_refraction=False) > _HORIZON) == rising

        minutes = range(start, start + DAY // 2, 60)
        first = bisect_left(minutes, True, key=has_come)
        return minutes[first] if 0 < first < len(minutes) else None


def counts_days(timing: Repeating) -> bool:
    """Whether it keeps to a time of day, as `every=2d at=07:00` does and `every=2h` does not."""
    return bool(timing.at) and (timing.interval or 0) % DAY == 0


def next_by_interval(last: float, interval: float, after: float) -> float:
    return last + (math.floor(max(after - last, 0) / interval) + 1) * interval
