"""A sensor's value as people read it."""

import math


def format_reading(value: float, places: int = 2) -> str:
    """To `places` decimals, or as many as three significant digits take: 0.013 A is not 0 A."""
    if 0 < abs(value) < 1:
        places = min(2 - math.floor(math.log10(abs(value))), 9)
    return (
        f"{round(value, places) + 0.0:.9f}".rstrip("0").rstrip(".")
        if abs(value) < 1e6
        else f"{value:.0f}"
    )
