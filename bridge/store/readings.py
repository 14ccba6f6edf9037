"""Sensor readings, summed up at five widths. The finer a width, the sooner it is forgotten."""

import math
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

HOUR, DAY = 3600, 86400
KEPT = {1: 2 * HOUR, 60: 7 * DAY, 600: 60 * DAY, HOUR: 732 * DAY, DAY: 3660 * DAY}
"""For each width in seconds, how much time it covers at least."""
MAX_POINTS = 480

# A row of 0.1.0 has no weight. It is taken to fill its slot, or the default interval of 5 seconds.
_SECONDS = "coalesce(seconds, max(width, 5))"
_AREA = "coalesce(area, max(width, 5) * total / count)"
_SUMMARY = f"count, total, low, high, {_SECONDS}, {_AREA}"
_ADD_TO_ROW = f"""ON CONFLICT (width, slot, measure) DO UPDATE SET
    count = count + excluded.count, total = total + excluded.total,
    low = min(low, excluded.low), high = max(high, excluded.high),
    seconds = {_SECONDS} + excluded.seconds, area = {_AREA} + excluded.area"""


class Measure(NamedTuple):
    simulated: bool
    device: str
    name: str
    unit: str


class Reading(NamedTuple):
    measure: Measure
    time: float
    value: float
    stood: float | None = None
    """Given for a reading that is stored already: it has stood for this many more seconds."""


@dataclass(slots=True)
class Summary:
    readings: int = 0
    total: float = 0
    low: float = math.inf
    high: float = -math.inf
    seconds: float = 0
    """For how long its readings stood."""
    area: float = 0
    """The sum of each reading times the seconds for which it stood."""

    def add(
        self,
        readings: int,
        total: float,
        low: float,
        high: float,
        seconds: float = 0,
        area: float = 0,
    ) -> None:
        self.seconds += seconds
        self.area += area
        self.readings += readings
        self.total += total
        self.low = min(self.low, low)
        self.high = max(self.high, high)

    @property
    def mean(self) -> float:
        """Over time, since a sensor that is asked or that changes reports more often."""
        mean = self.area / self.seconds if self.seconds else self.total / self.readings
        return min(max(mean, self.low), self.high)


class Span(NamedTuple):
    """One summary for each `step` seconds from `start`. Some may hold no readings."""

    start: int
    step: int
    summaries: list[Summary]

    @property
    def whole(self) -> Summary:
        whole = Summary()
        for part in self.summaries:
            whole.add(part.readings, part.total, part.low, part.high, part.seconds, part.area)
        return whole


def append(db: sqlite3.Connection, readings: Iterable[Reading]) -> None:
    ids: dict[Measure, int] = {}
    rows: dict[tuple[int, int, int], Summary] = {}
    for measure, time, value, stood in sorted(readings, key=lambda reading: reading.time):
        if measure not in ids:
            db.execute(
                "INSERT INTO measures VALUES (NULL, ?, ?, ?, ?, ?)"
                " ON CONFLICT (simulated, device, name, unit)"
                " DO UPDATE SET first = excluded.first WHERE excluded.first < first",
                (*measure, int(time)),
            )
            ids[measure] = _known(db, measure)[0]
        sums = (
            (1, value, value, value, 0, 0)
            if stood is None
            else (0, 0, value, value, stood, stood * value)
        )
        for width in KEPT:
            key = width, int(time // width), ids[measure]
            (rows.get(key) or rows.setdefault(key, Summary())).add(*sums)
    db.executemany(
        f"INSERT INTO readings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) {_ADD_TO_ROW}",
        (
            (*key, s.readings, s.total, s.low, s.high, s.seconds, s.area)
            for key, s in sorted(rows.items())
        ),
    )


def rename(db: sqlite3.Connection, old: str, new: str, *, simulated: bool) -> None:
    """Readings that a device has under both names are joined."""
    query = "SELECT id, first, name, unit FROM measures WHERE simulated = ? AND device = ?"
    for id_, first, name, unit in db.execute(query, (simulated, old)).fetchall():
        if known := _known(db, Measure(simulated, new, name, unit)):
            db.execute(
                f"INSERT INTO readings SELECT width, slot, ?, {_SUMMARY} FROM readings"
                f" WHERE measure = ? {_ADD_TO_ROW}",
                (known[0], id_),
            )
            db.execute("DELETE FROM readings WHERE measure = ?", (id_,))
            db.execute("DELETE FROM measures WHERE id = ?", (id_,))
            db.execute("UPDATE measures SET first = min(first, ?) WHERE id = ?", (first, known[0]))
        else:
            db.execute("UPDATE measures SET device = ? WHERE id = ?", (new, id_))


def prune(db: sqlite3.Connection, now: float) -> None:
    """Keep a number of slots rather than an age, so that a wrong clock wipes nothing out."""
    for width, seconds in KEPT.items():
        db.execute(
            """WITH RECURSIVE back (steps, slot) AS (
                VALUES (0, :now + 1)
                UNION ALL
                SELECT steps + 1, (
                    SELECT max(slot) FROM readings WHERE width = :width AND slot < back.slot
                ) FROM back WHERE steps < :kept AND slot IS NOT NULL
            )
            DELETE FROM readings
            WHERE width = :width AND slot < (SELECT slot FROM back WHERE steps = :kept)""",
            {"width": width, "now": int(now // width), "kept": seconds // width + 1},
        )


def span(
    db: sqlite3.Connection, measure: Measure, since: float, now: float, until: float | None = None
) -> Span | None:
    """From `since`, or from the first reading if that is later. None if there is no reading."""
    known = _known(db, measure)
    if not known:
        return None
    id_, first = known
    until = now if until is None else until
    since = min(max(since, first), until)
    width = _width(now - since)
    begin, end = int(since // width), int(until // width)
    slots = math.ceil((end - begin + 1) / MAX_POINTS)
    if slots * width > 6 * HOUR:
        # Whole days, or day and night would beat against the step and draw a false ripple.
        slots = math.ceil(slots * width / DAY) * DAY // width
    summaries = [Summary() for _ in range((end - begin) // slots + 1)]
    begin = end + 1 - len(summaries) * slots  # so that the latest summary is a whole one
    # Looked up slot by slot: a range would pass through the rows of every other sensor.
    rows = db.execute(
        f"""WITH RECURSIVE wanted (slot) AS (
            VALUES (:begin) UNION ALL SELECT slot + 1 FROM wanted WHERE slot < :end
        )
        SELECT slot, {_SUMMARY} FROM wanted CROSS JOIN readings USING (slot)
        WHERE width = :width AND measure = :measure""",
        {"begin": begin, "end": end, "width": width, "measure": id_},
    )
    for slot, *row in rows:
        summaries[(slot - begin) // slots].add(*row)
    found = any(summary.readings for summary in summaries)
    return Span(begin * width, slots * width, summaries) if found else None


def everything(
    db: sqlite3.Connection, since: float, now: float
) -> Iterator[tuple[int, int, Measure, Summary]]:
    """Each row's time and width, at the finest width that reaches back far enough."""
    known = db.execute("SELECT id, first, simulated, device, name, unit FROM measures").fetchall()
    measures = {id_: Measure(*measure) for id_, _, *measure in known}
    since = max(since, min((row[1] for row in known), default=now))
    width = _width(now - since)
    query = f"""SELECT slot, measure, {_SUMMARY} FROM readings
        WHERE width = ? AND slot >= ? ORDER BY slot, measure"""
    for slot, id_, *row in db.execute(query, (width, since // width)):
        yield slot * width, width, measures[id_], Summary(*row)


def _width(seconds: float) -> int:
    # A second over, since `now - (now - seconds)` need not be exactly `seconds`.
    return next((width for width, kept in KEPT.items() if seconds < kept + 1), DAY)


def _known(db: sqlite3.Connection, measure: Measure) -> tuple[int, ...]:
    """Its id and the time of its first reading, or nothing."""
    query = "SELECT id, first FROM measures WHERE (simulated, device, name, unit) = (?, ?, ?, ?)"
    return tuple(db.execute(query, measure).fetchone() or ())
