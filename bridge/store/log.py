"""Who asked for what and what came of it, one row a step. The oldest rows make way."""

import math
import sqlite3
from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import NamedTuple


class Sort(IntEnum):
    """What a row is. Each has room of its own, as has a simulation, and pushes no other out."""

    ACTION = 0
    READ = 1
    ROUTINE = 2
    """Such as a thermostat's news, which only that device's own history shows."""
    SWITCHING = 3


KEPT = {Sort.ACTION: 50_000, Sort.READ: 5_000, Sort.ROUTINE: 5_000, Sort.SWITCHING: 20_000}
PRUNE_EVERY = 200
LONGEST = 200
"""Characters in a field. The rest of a long message or answer is cut."""


class Entry(NamedTuple):
    time: float
    source: str
    """A `Person.source`, or `board` for news that nobody asked for."""
    person_id: str = ""
    person: str = ""
    router: str = ""
    message: str = ""
    command: str = ""
    """In typed form. Like `answer` it is text, so no later change of a command can break it."""
    device: str = ""
    status: str = ""
    answer: str = ""
    sort: Sort = Sort.ACTION
    answer_en: str = ""
    answer_ja: str = ""
    """The answer in each language that it is not in already. The export leaves these out."""


class Switching(NamedTuple):
    """What an output did unbidden. It answers questions about the past, and is not shown."""

    time: float
    device: str
    on: bool

    def entry(self) -> Entry:
        status = "on" if self.on else "off"
        return Entry(self.time, "board", device=self.device, status=status, sort=Sort.SWITCHING)


_COLUMNS = ", ".join(Entry._fields)


def append(db: sqlite3.Connection, entries: Iterable[Entry], *, simulated: bool) -> None:
    added = db.executemany(
        f"INSERT INTO log (simulated, {_COLUMNS}) VALUES (?{', ?' * len(Entry._fields)})",
        ((simulated, *map(_fitted, entry)) for entry in entries),
    ).rowcount
    (last,) = db.execute("SELECT max(id) FROM log").fetchone()
    if added > 0 and last % PRUNE_EVERY < added:
        alike = "simulated = :simulated AND sort = :sort"
        for sort, kept in KEPT.items():
            db.execute(
                f"""DELETE FROM log WHERE {alike} AND id <= (
                    SELECT id FROM log WHERE {alike} ORDER BY id DESC LIMIT 1 OFFSET :kept
                )""",
                {"simulated": simulated, "sort": sort, "kept": kept},
            )


def rename(db: sqlite3.Connection, old: str, new: str, *, simulated: bool) -> None:
    query = "UPDATE log SET device = ? WHERE simulated = ? AND device = ?"
    db.execute(query, (new, simulated, old))


def latest(
    db: sqlite3.Connection,
    since: float,
    device: str | None,
    limit: int,
    *,
    simulated: bool,
    end: float = math.inf,
) -> list[Entry]:
    """The last entries that are more than a look, oldest first. A `stop` concerns any device."""
    rows = db.execute(
        f"""SELECT {_COLUMNS} FROM log NOT INDEXED
        WHERE simulated = :simulated AND time BETWEEN :since AND :end AND (
            sort = {Sort.ACTION} AND (:device IS NULL OR device = :device OR command = 'stop')
            OR sort = {Sort.ROUTINE} AND device = :device
        )
        ORDER BY id DESC LIMIT :limit""",
        {"simulated": simulated, "since": since, "end": end, "device": device, "limit": limit},
    )
    return [Entry(*row) for row in rows][::-1]


def switchings(
    db: sqlite3.Connection, since: float, device: str, *, simulated: bool
) -> list[Switching]:
    rows = db.execute(
        """SELECT time, status FROM log
        WHERE simulated = ? AND sort = ? AND device = ? AND time >= ? ORDER BY id""",
        (simulated, Sort.SWITCHING, device, since),
    )
    return [Switching(time, device, status == "on") for time, status in rows]


def everything(db: sqlite3.Connection, since: float) -> Iterator[tuple[bool, Entry]]:
    """Each entry, and whether it is from a simulation."""
    query = f"""SELECT simulated, {_COLUMNS} FROM log
        WHERE time >= ? AND sort != {Sort.SWITCHING} ORDER BY id"""
    return ((bool(simulated), Entry(*row)) for simulated, *row in db.execute(query, (since,)))


def _fitted(value: object) -> object:
    if not isinstance(value, str):
        return value
    # JSON can carry half a surrogate pair, which SQLite would refuse along with its whole batch.
    text = value[:LONGEST].encode(errors="replace").decode()
    return text + "…" if len(value) > LONGEST else text
