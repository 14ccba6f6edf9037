"""Round numbers and round times for a chart's axes."""

import math
from collections.abc import Iterator
from datetime import datetime, timedelta, tzinfo
from itertools import count

from bridge.commands import Language, Series

MOST_TIMES = 8
_HOUR, _DAY = 3600, 86400
_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800)
_STEPS = (*_SECONDS, *(n * _HOUR for n in (1, 2, 3, 6, 12)), *(n * _DAY for n in (1, 2, 7, 14)))
_MONTHS = (1, 2, 3, 6, 12, 24, 120)


def is_binary(series: Series) -> bool:
    """Whether it is a digital input's."""
    levels = {value for _, value in series.points}
    return not series.unit and not any(series.spread) and levels <= {0, 1, None}


def value_ticks(low: float, high: float, unit: str = "") -> list[float]:
    """A few round numbers, of which the first and last enclose `low` and `high`.

    They pass below zero, or above 100%, only where the readings do.
    """
    if math.isclose(low, high, rel_tol=1e-4, abs_tol=1e-9):
        margin = abs(low) / 2 if 0 < abs(low) < 1 else max(1, abs(low) / 1000)
        floor = 0 if low >= 0 else -math.inf
        ceiling = 100 if unit == "%" and high <= 100 else math.inf
        low, high = max(low - margin, floor), min(high + margin, ceiling)
    rough = (high - low) / 5
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first, last = math.floor(round(low / step, 6)), math.ceil(round(high / step, 6))
    return [round(n * step, 12) for n in range(first, last + 1)]


def time_ticks(
    start: float, end: float, zone: tzinfo, language: Language
) -> Iterator[tuple[float, str]]:
    """Round local times between the two, with their labels."""
    rough = (end - start) / MOST_TIMES
    step = next((step for step in _STEPS if step >= rough), None)
    months = next((months for months in _MONTHS if months * 30 * _DAY >= rough), _MONTHS[-1])
    origin = datetime.fromtimestamp(start, zone).replace(hour=0, minute=0, second=0, microsecond=0)
    for n in count():
        if step:
            time = origin + timedelta(seconds=n * step)  # by the wall clock, across a change too
        else:
            years, month = divmod(n * months, 12)
            time = origin.replace(year=origin.year + years, month=month + 1, day=1)
        if time.timestamp() > end:
            return
        if time.timestamp() >= start:
            yield time.timestamp(), _label(time, step, language)


def _label(time: datetime, step: int | None, language: Language) -> str:
    if step is None:
        return f"{time.year}年{time.month}月" if language == "ja" else f"{time:%b %Y}"
    if not (time.hour or time.minute or time.second):
        return f"{time.month}月{time.day}日" if language == "ja" else f"{time.day} {time:%b}"
    return f"{time:%H:%M:%S}" if step < 60 else f"{time:%H:%M}"
