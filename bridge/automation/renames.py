"""A device that is renamed keeps its jobs, rules, owed switch-offs and history."""

import sqlite3
from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from bridge.commands import Step, fold
from bridge.config import Config
from bridge.store import Database, Ledger, log, readings

T = TypeVar("T")

_SEEN = "devices"


class Renames:
    """A name passes to the device that has it under `formerly`, or spells it in another case.

    It also passes to one that keeps it as an alias, if the two were never in the set-up together.
    """

    def __init__(self, config: Config, ledger: Ledger) -> None:
        self._config = config
        self._ledger = ledger
        seen: dict[str, list[int]] = ledger.notes.get(_SEEN, {})
        last = max((to for _, to in seen.values()), default=0)
        self._same = {name for name, (_, to) in seen.items() if to == last} == set(config.devices)
        now = last + (not self._same)
        self._seen = seen | {name: [seen.get(name, [now])[0], now] for name in config.devices}
        """For each name, the first and the last of the numbered sets of devices that had it."""
        self._own = {
            fold(n): d.name for d in config.devices.values() for n in (*d.formerly, d.name)
        }

    def _name(self, name: str) -> str:
        if fold(name) in self._own:
            return self._own[fold(name)]
        heir = self._config.device_names.get(fold(name))
        return heir if heir and self._seen[heir][0] > self._seen.get(name, [0, 0])[1] else name

    def _step(self, step: Step) -> Step:
        command, name = self._config.catalog.get(step.command), step.args.get("device")
        return (
            step.given({"device": self._name(str(name))})
            if command and command.target and name
            else step
        )

    def _keys(self, by_device: Mapping[str, T]) -> dict[str, T]:
        return {self._name(name): value for name, value in by_device.items()}

    def apply(self) -> None:
        ledger, step = self._ledger, self._step
        for job in list(ledger.jobs.values()):
            confirmed = job.confirmed and tuple(map(self._name, job.confirmed))
            ledger.jobs[job.id] = replace(
                job, steps=tuple(map(step, job.steps)), confirmed=confirmed
            )
        for run in list(ledger.runs.values()):
            ledger.runs[run.key] = replace(
                run,
                steps=tuple(map(step, run.steps)),
                later=tuple(map(step, run.later)),
                started=self._keys(run.started),
                confirmed=tuple(map(self._name, run.confirmed)),
            )
        for owed in list(ledger.owed.values()):
            if (name := self._name(owed.device)) != owed.device:
                del ledger.owed[owed.device]
                ledger.owed[name] = replace(owed, device=name, step=step(owed.step))
        for key, rule in list(ledger.chat_rules.items()):
            ledger.chat_rules[key] = replace(rule, steps=tuple(map(step, rule.steps)))
        for key, memory in list(ledger.rules.items()):
            ledger.rules[key] = replace(memory, keeping=self._keys(memory.keeping))
        ledger.notes[_SEEN] = self._seen

    def apply_to_history(self, database: Database, *, simulated: bool) -> None:
        """In the background, as it reads the whole log."""
        devices = self._config.devices.values()
        if self._same and len(self._seen) == len(devices) and not any(d.formerly for d in devices):
            return

        def work(db: sqlite3.Connection) -> None:
            query = "SELECT device FROM log WHERE simulated = ? UNION SELECT device FROM measures"
            for (old,) in db.execute(query, (simulated,)).fetchall():
                if (new := self._name(old)) != old:
                    log.rename(db, old, new, simulated=simulated)
                    readings.rename(db, old, new, simulated=simulated)

        database.transact(work).add_done_callback(lambda done: done.cancelled() or done.exception())
