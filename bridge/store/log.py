"""Who asked for what and what came of it, one row a step. The oldest rows make way."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

KEPT = 50_000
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
    only_reads: bool = False


_COLUMNS = ", ".join(Entry._fields)


def append(db: sqlite3.Connection, entries: Iterable[Entry], *, simulated: bool) -> None:
    db.executemany(
        f"INSERT INTO log (simulated, {_COLUMNS}) VALUES (?{', ?' * len(Entry._fields)})",
        ((simulated, *map(_fitted, entry)) for entry in entries),
    )
    db.execute("DELETE FROM log WHERE id <= (SELECT max(id) FROM log) - ?", (KEPT,))


def latest(
    db: sqlite3.Connection, since: float, device: str | None, limit: int, *, simulated: bool
) -> list[Entry]:
    """The last entries that are more than a look, oldest first. A `stop` concerns any device."""
    rows = db.execute(
        f"""SELECT {_COLUMNS} FROM log
        WHERE simulated = :simulated AND time >= :since AND NOT only_reads
            AND (:device IS NULL OR device = :device OR command = 'stop')
        ORDER BY id DESC LIMIT :limit""",
        {"simulated": simulated, "since": since, "device": device, "limit": limit},
    )
    return [Entry(*row) for row in rows][::-1]


def everything(db: sqlite3.Connection, since: float) -> Iterator[tuple[bool, Entry]]:
    """Each entry, and whether it is from a simulation."""
    query = f"SELECT simulated, {_COLUMNS} FROM log WHERE time >= ? ORDER BY id"
    return ((bool(simulated), Entry(*row)) for simulated, *row in db.execute(query, (since,)))


def _fitted(value: object) -> object:
    if not isinstance(value, str):
        return value
    # JSON can carry half a surrogate pair, which SQLite would refuse along with its whole batch.
    text = value[:LONGEST].encode(errors="replace").decode()
    return text + "…" if len(value) > LONGEST else text
