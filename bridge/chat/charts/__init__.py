"""A sensor's history as a line of text or as a picture."""

from collections.abc import Sequence
from datetime import tzinfo
from statistics import fmean

from bridge.chat.charts.scales import is_binary
from bridge.commands import Language, Note, Series
from bridge.commands.readings import format_reading
from bridge.conversation import Wording

_BARS = "▁▂▃▄▅▆▇█"


def chart_title(series: Series, wording: Wording, language: Language) -> str:
    return wording.note(Note("chart_title", device=series.device, measure=series.measure), language)


def sparkline(series: Series, title: str, width: int = 48) -> str:
    """The bars, with a dot where there was no reading, and what the lowest and highest mean."""
    values = [value for _, value in series.points]
    width, binary = min(width, len(values)), is_binary(series)
    columns: list[float | None] = []
    for column in range(width):
        part = values[column * len(values) // width : (column + 1) * len(values) // width]
        known = [value for value in part if value is not None]
        columns.append((max(known) if binary else fmean(known)) if known else None)
    if not binary and values[-1] is not None:
        columns[-1] = values[-1]
    columns = [None if value is None else float(format_reading(value, 1)) for value in columns]
    drawn = [0.0, 1.0] if binary else [value for value in columns if value is not None]
    low, high = min(drawn), max(drawn)

    def bar(value: float | None) -> str:
        if value is None:
            return "·"
        return _BARS[round((value - low) / (high - low) * 7) if high > low else 3]

    lowest, highest = (format_reading(value) + series.unit for value in (low, high))
    scale = lowest if high == low else f"▁ {lowest}, █ {highest}"
    return f"{''.join(map(bar, columns))}  {title} ({scale})"


def png(series: Sequence[Series], zone: tzinfo, language: Language, titles: Sequence[str]) -> bytes:
    """One panel for each series, over the same stretch of time. It blocks while it draws."""
    from bridge.chat.charts.picture import draw

    return draw(series, zone, language, titles)
