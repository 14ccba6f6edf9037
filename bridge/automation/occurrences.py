"""When `at` and `every` next come round."""

from collections.abc import Container
from datetime import datetime, time, timedelta
from itertools import count
from zoneinfo import ZoneInfo

_WEEK = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_DAYS = {"day": _WEEK, "weekday": _WEEK[:5], "weekend": _WEEK[5:]}


def next_occurrence(
    after: float, at: str, every: str | None, zone: ZoneInfo, spent: Container[str] = ()
) -> float:
    """The first moment later than `after`, on a local date that is not among the `spent`.

    A date has one occurrence. Where the clocks go back it is the first of the two, and where they
    skip the time it comes as much later: 02:30 is 03:30.
    """
    days = _DAYS.get(every or "day", (every,))
    today = datetime.fromtimestamp(after, zone).date()
    # From yesterday, whose time may have been pushed past midnight by a skipped hour.
    for offset in count(-1):
        day = today + timedelta(offset)
        moment = datetime.combine(day, time.fromisoformat(at), zone).timestamp()
        if moment > after and _WEEK[day.weekday()] in days and date_of(moment, zone) not in spent:
            break
    return moment


def date_of(moment: float, zone: ZoneInfo) -> str:
    return datetime.fromtimestamp(moment, zone).date().isoformat()
