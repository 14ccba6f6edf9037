"""Who asked for what and what came of it, one row a step. The oldest rows make way."""

import math
import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

KEPT = 50_000
KEPT_READS = KEPT_ROUTINE = 5_000
KEPT_SWITCHINGS = 20_000
"""These have room of their own, as has a simulation, and so push nothing else out."""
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
    only_reads: bool = False
    answer_en: str = ""
    answer_ja: str = ""
    """The answer in each language that it is not in already. The export leaves these out."""
    routine: bool = False
    """Such as a thermostat's switching, which only that device's own history shows."""


class Switching(NamedTuple):
    """What an output did unbidden. Its row is both `only_reads` and `routine`, and is not shown."""

    time: float
    device: str
    on: bool

    def entry(self) -> Entry:
        status = "on" if self.on else "off"
        return Entry(
            self.time, "board", device=self.device, status=status, only_reads=True, routine=True
        )


_COLUMNS = ", ".join(Entry._fields)


def append(db: sqlite3.Connection, entries: Iterable[Entry], *, simulated: bool) -> None:
    added = db.executemany(
        f"INSERT INTO log (simulated, {_COLUMNS}) VALUES (?{', ?' * len(Entry._fields)})",
        ((simulated, *map(_fitted, entry)) for entry in entries),
    ).rowcount
    (last,) = db.execute("SELECT max(id) FROM log").fetchone()
    if added > 0 and last % PRUNE_EVERY < added:
        sort = "(simulated, only_reads, routine) = (:simulated, :reads, :routine)"
        rooms = (0, 0, KEPT), (1, 0, KEPT_READS), (0, 1, KEPT_ROUTINE), (1, 1, KEPT_SWITCHINGS)
        for reads, routine, kept in rooms:
            db.execute(
                f"""DELETE FROM log WHERE {sort} AND id <= (
                    SELECT id FROM log WHERE {sort} ORDER BY id DESC LIMIT 1 OFFSET :kept
                )""",
                {"simulated": simulated, "reads": reads, "routine": routine, "kept": kept},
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
        WHERE simulated = :simulated AND time BETWEEN :since AND :end AND NOT only_reads
            AND ((:device IS NULL AND NOT routine) OR device = :device OR command = 'stop')
        ORDER BY id DESC LIMIT :limit""",
        {"simulated": simulated, "since": since, "end": end, "device": device, "limit": limit},
    )
    return [Entry(*row) for row in rows][::-1]


def switchings(
    db: sqlite3.Connection, since: float, device: str, *, simulated: bool
) -> list[Switching]:
    rows = db.execute(
        """SELECT time, status FROM log
        WHERE simulated = ? AND only_reads AND routine AND device = ? AND time >= ? ORDER BY id""",
        (simulated, device, since),
    )
    return [Switching(time, device, status == "on") for time, status in rows]


def everything(db: sqlite3.Connection, since: float) -> Iterator[tuple[bool, Entry]]:
    """Each entry, and whether it is from a simulation."""
    query = f"""SELECT simulated, {_COLUMNS} FROM log
        WHERE time >= ? AND NOT (only_reads AND routine) ORDER BY id"""
    return ((bool(simulated), Entry(*row)) for simulated, *row in db.execute(query, (since,)))


def _fitted(value: object) -> object:
    if not isinstance(value, str):
        return value
    # JSON can carry half a surrogate pair, which SQLite would refuse along with its whole batch.
    text = value[:LONGEST].encode(errors="replace").decode()
    return text + "…" if len(value) > LONGEST else text
