"""The state of jobs and rules: changed in memory, and written until the disk has taken it."""

import asyncio
import json
import math
import sqlite3
from collections.abc import Callable
from dataclasses import asdict
from functools import cache
from typing import Any, Protocol

from pydantic import TypeAdapter

from bridge.store import restraints
from bridge.store.database import Database, StoreError, damaged, get_setting, put_setting
from bridge.store.jobs import ChatRule, Job, OwedOff, RuleMemory, Run
from bridge.store.marks import Marks
from bridge.store.table import Table

_LAST_JOB = "last_job"
_LATEST = 2**35
"""A Unix time beyond any that is meant, and within those that a `datetime` holds."""
_JOB_COLUMNS = ("id", "due", "at", "every", "steps", "person", "fired")


class Batch(Protocol):
    """Other rows, which are to reach the disk together with the ledger's or not at all."""

    def write(self, db: sqlite3.Connection) -> None: ...

    def put_back(self) -> None: ...


class Ledger:
    """Sees only the simulation's rows, or only the hardware's."""

    def __init__(self, database: Database, *, simulated: bool) -> None:
        self.jobs: Table[int, Job] = Table()
        self.runs: Table[str, Run] = Table()
        self.owed: Table[str, OwedOff] = Table()
        self.chat_rules: Table[str, ChatRule] = Table()
        self.rules: Table[str, RuleMemory] = Table()
        self.notes: Table[str, Any] = Table()
        """Odd facts, as JSON."""
        self.damaged_jobs: set[int] = set()
        """Rows that cannot be read. They stay until they are cancelled."""
        self.stopped_before_upgrade = False
        """0.1.0 stored one pause for everything. The next save clears it."""
        self.history: Callable[[], Batch] | None = None
        """With it, a run is struck off in the transaction that records its outcome."""
        self.restraints_kept = True
        """Whether what was cancelled, skipped or paused outlasts a restart, saved or not."""
        self._database = database
        self._simulated = simulated
        self._marks = Marks(database.path, "jobs_simulation" if simulated else "jobs")
        self._marked = False
        self._restrained: tuple[Table[Any, Any], ...] = (self.jobs, self.chat_rules, self.rules)
        self._old_pause = "paused_simulation" if simulated else "paused"
        self._last_job = 0
        self._records: dict[str, tuple[Table[str, Any], Any]] = {
            "run": (self.runs, Run),
            "owed": (self.owed, OwedOff),
            "chat_rule": (self.chat_rules, ChatRule),
            "rule": (self.rules, RuleMemory),
            "note": (self.notes, Any),
        }
        self._tables: dict[str, Table[Any, Any]] = {"job": self.jobs}
        self._tables |= {kind: table for kind, (table, _) in self._records.items()}

    def next_job_id(self) -> int:
        """A number is never used twice."""
        self._last_job += 1
        return self._last_job

    def mark_damaged(self, id_: int) -> None:
        self.jobs.rows.pop(id_, None)
        self.jobs.stored.pop(id_, None)
        self.damaged_jobs.add(id_)

    def delete_damaged(self, id_: int) -> None:
        self.damaged_jobs.remove(id_)
        self.jobs.changed.add(id_)

    @property
    def unsaved(self) -> bool:
        return any(table.changed for table in self._tables.values())

    async def load(self) -> None:
        await self._database.read(self._load)
        for table in self._tables.values():
            table.stored = dict(table.rows)
        marks = self._marks.read()
        self._marked = bool(marks)
        restraints.apply(marks, self._restrained)

    def _load(self, db: sqlite3.Connection) -> None:
        # SQLite's own check does not read what is in a row.
        query = """SELECT id, simulated, due, CAST(at AS BLOB), CAST(every AS BLOB),
            CAST(steps AS BLOB), CAST(person AS BLOB), CAST(fired AS BLOB), CAST(details AS BLOB)
            FROM jobs WHERE simulated IS NOT ?"""
        for id_, simulated, *row in db.execute(query, (not self._simulated,)):
            try:
                if simulated != self._simulated:
                    raise ValueError(simulated)
                self.jobs.rows[id_] = _job(id_, *row)
            except (ValueError, TypeError):
                self.damaged_jobs.add(id_)
        query = "SELECT kind, key, CAST(data AS BLOB) FROM records WHERE simulated = ?"
        for kind, key, data in db.execute(query, (self._simulated,)):
            try:
                table, shape = self._records[kind]
                table.rows[key] = _reader(shape).validate_python(json.loads(data))
            except (ValueError, KeyError):
                raise damaged(self._database.path) from None
        last = db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'jobs'").fetchone()
        self._last_job = max(last[0] if last else 0, get_setting(db, _LAST_JOB))
        self.stopped_before_upgrade = bool(get_setting(db, self._old_pause))

    def save(self) -> asyncio.Future[None]:
        """Write all that has changed, in one transaction. What fails is left for the next."""
        changes = [
            (kind, key, table.get(key))
            for kind, table in self._tables.items()
            for key in table.changed
        ]
        for table in self._tables.values():
            table.changed.clear()
        batch, last_job = self.history() if self.history else None, self._last_job

        def work(db: sqlite3.Connection) -> None:
            for change in changes:
                self._write(db, *change)
            put_setting(db, _LAST_JOB, last_job)
            put_setting(db, self._old_pause, 0)
            if batch:
                batch.write(db)

        def ended(saving: asyncio.Future[None]) -> None:
            error = StoreError("it was cut short") if saving.cancelled() else saving.exception()
            for kind, key, value in changes:
                if error:
                    self._tables[kind].changed.add(key)
                else:
                    self._tables[kind].mark_stored(key, value)
            if error and batch:
                batch.put_back()
            if error or self._marked:
                self._mark_restraints()
            if saved.cancelled():
                return
            if error:
                saved.set_exception(error)
                saved.exception()  # the caller need not wait for it
            else:
                saved.set_result(None)

        # A future of its own, so that cancelling whoever waits for it does not cancel the write.
        saved: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._database.transact(work).add_done_callback(ended)
        return saved

    def _mark_restraints(self) -> None:
        """On a full disk, a restart must still not run what people were told would not run."""
        outstanding = any(t.rows != t.stored for t in (self.runs, self.owed))
        marks = [
            mark
            for table in self._restrained
            for mark in restraints.restraints(table, offs_outstanding=outstanding)
        ]
        self.restraints_kept = self._marks.keep(marks)
        self._marked = bool(marks)

    def _write(self, db: sqlite3.Connection, kind: str, key: Any, value: Any) -> None:
        if isinstance(value, Job):
            details = asdict(value)
            id_, due, at, every, *rest = map(details.pop, _JOB_COLUMNS)
            row = (id_, self._simulated, due, at, every, *map(_json, (*rest, details)))
            db.execute("INSERT OR REPLACE INTO jobs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        elif kind == "job":
            db.execute("DELETE FROM jobs WHERE id = ?", (key,))
        elif value is None:
            query = "DELETE FROM records WHERE (simulated, kind, key) = (?, ?, ?)"
            db.execute(query, (self._simulated, kind, key))
        else:
            data = _json(value if kind == "note" else asdict(value))
            query = "INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)"
            db.execute(query, (self._simulated, kind, key, data))


def _json(value: object) -> str:
    return json.dumps(value, default=sorted)


@cache
def _reader(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


def _job(id_: int, due: float, at: bytes | None, every: bytes | None, *encoded: bytes) -> Job:
    *rest, details = map(json.loads, encoded)
    row = (id_, due, at and at.decode(), every and every.decode(), *rest)
    job: Job = _reader(Job).validate_python(details | dict(zip(_JOB_COLUMNS, row, strict=True)))
    if not (job.steps and math.isfinite(job.due) and 0 <= job.due < _LATEST):
        raise ValueError(job)
    return job
