"""Jobs, whether a `stop` has paused them, and what rules remember over a restart."""

import asyncio
import json
import sqlite3
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from bridge.commands import Person, Step
from bridge.store.database import Database, damaged, get_setting, put_setting


@dataclass(frozen=True)
class Job:
    id: int
    due: float
    """The Unix time of its next run."""
    at: str | None
    """`HH:MM`, or None for a job that was given as a delay."""
    every: str | None
    steps: tuple[Step, ...]
    """As they left the gate, less their schedule."""
    person: Person
    fired: tuple[str, ...] = ()
    """The local dates of a repeating job's last runs, which a clock set back must not repeat."""


@dataclass(frozen=True)
class RuleMemory:
    name: str
    condition: str
    armed: bool
    fired: float | None


class JobStore:
    """Sees only the simulation's rows, or only the hardware's."""

    def __init__(self, database: Database, *, simulated: bool) -> None:
        self._database = database
        self._simulated = simulated
        self._paused = "paused_simulation" if simulated else "paused"

    async def load(self) -> tuple[list[Job], bool, int]:
        """The jobs, whether they are paused, and the highest number that a job has ever had."""

        def work(db: sqlite3.Connection) -> tuple[list[Job], bool, int]:
            query = "SELECT id, due, at, every, steps, person, fired FROM jobs WHERE simulated = ?"
            try:
                jobs = [_job(*row) for row in db.execute(query, (self._simulated,))]
            except (ValueError, TypeError, KeyError):  # SQLite's check does not read the text
                raise damaged(self._database.path) from None
            last = db.execute("SELECT seq FROM sqlite_sequence WHERE name = 'jobs'").fetchone()
            return jobs, bool(get_setting(db, self._paused)), last[0] if last else 0

        return await self._database.read(work)

    def save(self, jobs: Iterable[Job], *, paused: bool) -> asyncio.Future[None]:
        """Make the disk hold just these. Only a job whose `due` has changed is written again."""
        wanted = {job.id: job for job in jobs}

        def work(db: sqlite3.Connection) -> None:
            query = "SELECT id, due FROM jobs WHERE simulated = ?"
            stored = dict(db.execute(query, (self._simulated,)))
            db.executemany("DELETE FROM jobs WHERE id = ?", zip(stored.keys() - wanted.keys()))
            changed = (job for job in wanted.values() if stored.get(job.id) != job.due)
            db.executemany(
                "INSERT OR REPLACE INTO jobs VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                ((j.id, self._simulated, j.due, j.at, j.every, *_encoded(j)) for j in changed),
            )
            put_setting(db, self._paused, paused)

        return self._database.transact(work)

    async def load_rules(self) -> list[RuleMemory]:
        query = "SELECT name, condition, armed, fired FROM rules WHERE simulated = ?"
        rows = await self._database.read(lambda db: list(db.execute(query, (self._simulated,))))
        return [RuleMemory(name, when, bool(armed), fired) for name, when, armed, fired in rows]

    def save_rule(self, rule: RuleMemory) -> asyncio.Future[int]:
        query = "INSERT OR REPLACE INTO rules VALUES (?, ?, ?, ?, ?)"
        row = (self._simulated, rule.name, rule.condition, rule.armed, rule.fired)
        return self._database.transact(lambda db: db.execute(query, row).rowcount)


def _encoded(job: Job) -> Iterable[str]:
    parts = ([asdict(step) for step in job.steps], asdict(job.person), job.fired)
    return (json.dumps(part, default=sorted) for part in parts)


def _job(id_: int, due: float, at: str | None, every: str | None, *encoded: str) -> Job:
    steps, person, fired = map(json.loads, encoded)
    person = Person(**person | {"roles": frozenset(person["roles"])})
    return Job(id_, due, at, every, tuple(map(_step, steps)), person, tuple(fired))


def _step(step: dict[str, Any]) -> Step:
    args: Any = {k: tuple(v) if isinstance(v, list) else v for k, v in step.pop("args").items()}
    return Step(args=args, **step)
