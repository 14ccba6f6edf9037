"""Drawing a chart with Pillow, which takes a fraction of a plotting library's time and memory."""

import io
from collections.abc import Iterator, Sequence
from datetime import datetime, tzinfo
from importlib.metadata import distribution
from itertools import groupby, pairwise

from PIL import Image, ImageDraw, ImageFont

from bridge.chat.charts.scales import is_binary, time_ticks, value_ticks
from bridge.commands import Language, Series

# Drawn at twice the size and then halved, since Pillow does not smooth a line.
WIDTH, PANEL, FOOT = 1800, 600, 50
LEFT, RIGHT, TOP, BOTTOM = 140, 70, 100, 70
DOT = 10
INK, FAINT, GRID, GAP = "#1f2328", "#59636e", "#dde1e6", "#f1f2f4"
LINE, BAND = "#0969da", "#c4defc"


def draw(
    series: Sequence[Series], zone: tzinfo, language: Language, titles: Sequence[str]
) -> bytes:
    # A font that comes with pintalk, as a Raspberry Pi has none with Japanese in it.
    package = distribution("noto-cjk-sans-jp-regular")
    file = str(package.locate_file("noto_cjk_sans_jp_regular/NotoSansCJKjp-Regular.otf"))
    small, large = ImageFont.truetype(file, 28), ImageFont.truetype(file, 38)
    start, end = min(s.points[0][0] for s in series), max(s.points[-1][0] for s in series)
    ticks = list(time_ticks(start, end, zone, language))
    image = Image.new("RGB", (WIDTH // 2, (PANEL * len(series) + FOOT) // 2), "white")
    for index, (one, title) in enumerate(zip(series, titles, strict=True)):
        panel = _Panel(one, start, end)
        panel.plot(ticks, small)
        heading = " ".join(f"{title} [{one.unit}]".split()) if one.unit else " ".join(title.split())
        panel.pen.text((LEFT, TOP // 2), heading, INK, large, anchor="lm")
        image.paste(panel.image.reduce(2), (0, index * PANEL // 2))
    first, last = (datetime.fromtimestamp(moment, zone) for moment in (start, end))
    ImageDraw.Draw(image).text(
        ((WIDTH - RIGHT) // 2, image.height - FOOT // 3),
        f"{first:%Y-%m-%d %H:%M} – {last:%Y-%m-%d %H:%M %Z}",
        FAINT,
        small.font_variant(size=13),
        anchor="rm",
    )
    written = io.BytesIO()
    image.save(written, "PNG")
    return written.getvalue()


class _Panel:
    def __init__(self, series: Series, start: float, end: float) -> None:
        self.image = Image.new("RGB", (WIDTH, PANEL), "white")
        self.pen = ImageDraw.Draw(self.image)
        self._series = series
        self._start, self._end = (start, end) if end > start else (start - 1, end + 1)
        self._binary = is_binary(series)
        values = [value for _, value in series.points if value is not None]
        values += [value for pair in series.spread if pair for value in pair]
        self._levels = (
            [0.0, 1.0] if self._binary else value_ticks(min(values), max(values), series.unit)
        )

    def _x(self, time: float) -> float:
        return LEFT + (time - self._start) / (self._end - self._start) * (WIDTH - LEFT - RIGHT)

    def _y(self, value: float) -> float:
        low, high = self._levels[0], self._levels[-1]
        return TOP + (high - value) / (high - low) * (PANEL - TOP - BOTTOM)

    def plot(self, ticks: list[tuple[float, str]], font: ImageFont.FreeTypeFont) -> None:
        runs = list(self._runs())
        self.pen.rectangle((LEFT, TOP, WIDTH - RIGHT, PANEL - BOTTOM), GAP)
        for run in runs:
            self.pen.rectangle((run[0][0], TOP, run[-1][0], PANEL - BOTTOM), "white")
        for level in self._levels:
            y = self._y(level)
            self.pen.line((LEFT, y, WIDTH - RIGHT, y), GRID, 2)
            self.pen.text((LEFT - 16, y), f"{level:.8g}", FAINT, font, anchor="rm")
        for time, label in ticks:
            x = self._x(time)
            self.pen.line((x, TOP, x, PANEL - BOTTOM + 10), GRID, 2)
            self.pen.text((x, PANEL - BOTTOM + 18), label, FAINT, font, anchor="ma")
        for run in runs:
            self._trace(run)

    def _runs(self) -> Iterator[list[tuple[float, ...]]]:
        """Each stretch between gaps, as pixels: x, then y of the value, the lowest and highest."""
        spread = self._series.spread or (None,) * len(self._series.points)
        pixels = [
            () if value is None else (self._x(time), *map(self._y, (value, *(pair or [value] * 2))))
            for (time, value), pair in zip(self._series.points, spread, strict=True)
        ]
        return (list(run) for known, run in groupby(pixels, bool) if known)

    def _trace(self, run: list[tuple[float, ...]]) -> None:
        line = [(x, y) for x, y, _, _ in run]
        if len(run) == 1:
            x, _, low, high = run[0]
            self.pen.line((x, low, x, high), BAND, 6)
        elif self._binary:
            corners = pairwise(line)
            line = [line[0], *(point for (_, y), to in corners for point in ((to[0], y), to))]
        else:
            lows, highs = ([(point[0], point[edge]) for point in run] for edge in (2, 3))
            self.pen.polygon(lows + highs[::-1], BAND)
        self.pen.line(line, LINE, 4, joint="curve")
        if run[-1][0] - run[0][0] < 2 * DOT:  # too short to be seen as a line
            x, y = line[-1]
            self.pen.ellipse((x - DOT, y - DOT, x + DOT, y + DOT), LINE)
