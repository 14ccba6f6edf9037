"""Durations as they are typed: `30s`, `5m`, `1h30m`."""

import re

_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1, "ms": 0.001}
_SPELLINGS = {
    spelling: unit
    for unit, spellings in {
        "d": "d day days 日",
        "h": "h hr hrs hour hours 時間",
        "m": "m min mins minute minutes 分",
        "s": "s sec secs second seconds 秒",
        "ms": "ms",
    }.items()
    for spelling in spellings.split()
}
_PART = re.compile(r"\s*([0-9]{1,9}(?:\.[0-9]{1,9})?)\s*([^\s0-9.]+)")


def parse_duration(text: str) -> float | None:
    """Seconds, or None unless every number has a unit: a bare 5 could be seconds or minutes."""
    text = text.strip().lower()
    total, end, last = 0.0, 0, float("inf")
    while part := _PART.match(text, end):
        unit = _SECONDS.get(_SPELLINGS.get(part[2], ""))
        if unit is None or unit >= last:
            return None
        total, end, last = total + float(part[1]) * unit, part.end(), unit
    return whole(round(total, 3)) if text and end == len(text) else None


def split_duration(seconds: float) -> list[tuple[float, str]]:
    """5400 is [(1, "h"), (30, "m")]."""
    parts: list[tuple[float, str]] = []
    for unit in "dhm":
        count, seconds = divmod(seconds, _SECONDS[unit])
        if count:
            parts.append((int(count), unit))
    if round(seconds, 3) or not parts:
        parts.append((whole(round(seconds, 3)), "s"))
    return parts


def format_duration(seconds: float) -> str:
    return "".join(f"{count}{unit}" for count, unit in split_duration(seconds))


def whole(number: float) -> float:
    """300.0 as 300, so that JSON and replies show no needless fraction."""
    return int(number) if number == int(number) else number
