"""A light's colour apart from its level, as `#rrggbb`."""

from collections.abc import Sequence


def brightest(rgb: Sequence[float]) -> str | None:
    """The same hue at full brightness. None for black, which has none."""
    if (top := max(rgb)) <= 0:
        return None
    return "#" + "".join(f"{round(max(part, 0) * 255 / top):02x}" for part in rgb)


def from_xy(x: float, y: float) -> str | None:
    """A CIE 1931 chromaticity, by the sRGB matrix and curve."""
    z = 1 - x - y
    linear = [
        3.2406 * x - 1.5372 * y - 0.4986 * z,
        -0.9689 * x + 1.8758 * y + 0.0415 * z,
        0.0557 * x - 0.2040 * y + 1.0570 * z,
    ]
    top = max(linear)
    scaled = [max(part, 0) / top if top > 0 else 0 for part in linear]
    return brightest(
        [12.92 * c if c <= 0.0031308 else 1.055 * c ** (1 / 2.4) - 0.055 for c in scaled]
    )


def to_xy(color: str) -> tuple[float, float]:
    parts = (part / 255 for part in bytes.fromhex(color[1:]))
    r, g, b = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in parts)
    x = 0.4124 * r + 0.3576 * g + 0.1805 * b
    y = 0.2126 * r + 0.7152 * g + 0.0722 * b
    total = x + y + 0.0193 * r + 0.1192 * g + 0.9505 * b
    return round(x / total, 5), round(y / total, 5)
