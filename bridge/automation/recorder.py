"""Writing the history, in batches, behind the path of any command."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from time import sleep

from bridge.automation.clock import Clock
from bridge.automation.reports import Report
from bridge.automation.rules import WATCHER
from bridge.commands import Note, Notice, Person, Plan, Result, Step, fold, format_typed
from bridge.engine import Engine, Event, StateChanged
from bridge.store import Database, StoreError, readings
from bridge.store import log as command_log
from bridge.store.log import Entry
from bridge.store.readings import Measure, Reading

log = logging.getLogger(__name__)

# Seconds between writes. Each one wears an SD card, and readings never stop coming.
COMMANDS_EVERY = 2
READINGS_EVERY = 60
PRUNE_EVERY = 3600
BATCH = 200
BACKLOG = 5000
"""Commands, and readings, that are kept in memory while the disk refuses them."""

_Pending = Callable[[], Iterator[Entry]]
"""Wording an entry can wait for the database's thread."""


class Recorder:
    def __init__(
        self,
        engine: Engine,
        database: Database,
        clock: Clock,
        word: Callable[[Note], str],
        *,
        simulated: bool,
    ) -> None:
        self._catalog = engine.catalog
        self._config = engine.config
        self._database = database
        self._clock = clock
        self._word = word
        self._simulated = simulated
        self._entries: list[_Pending] = []
        self._readings: list[Reading] = []
        self.failing = False
        self._writes = 0
        self._written = clock.uptime()
        self._prune_at = clock.uptime() + READINGS_EVERY

    def measure(self, device: str, name: str) -> Measure:
        return Measure(self._simulated, device, name, self._config.targets[device].measures[name])

    def on_result(self, plan: Plan, person: Person, result: Result) -> None:
        if person is not WATCHER:
            self._add(partial(self._of_result, self._clock.now(), plan, person, result))

    def on_notice(self, notice: Notice) -> None:
        if not isinstance(notice, Report):
            self._add(partial(self._of_notice, self._clock.now(), notice))

    def on_event(self, event: Event) -> None:
        if isinstance(event, StateChanged):
            for name, value in event.state.readings.items():
                time = self._clock.now() - event.state.age
                self._readings.append(Reading(self.measure(event.device, name), time, value))

    def _add(self, entry: _Pending) -> None:
        self._entries.append(entry)
        if self.failing:
            del self._entries[:-BACKLOG]
        elif len(self._entries) >= BATCH and not self._writes:
            # One at a time: a queue of batches would hold up a brand, a job or a stop behind it.
            self._write()
        elif len(self._entries) >= 2 * BATCH:
            # SQLite gives up the interpreter at each row, and a loop that never idles keeps it.
            sleep(0.0005)

    async def keep_writing(self) -> None:
        while True:
            await self._clock.sleep(COMMANDS_EVERY)
            overdue = self._clock.uptime() - self._written >= READINGS_EVERY
            if overdue or (self._entries and not self.failing):
                await self.flush()

    async def flush(self) -> None:
        if self._entries or self._readings:
            # Not a plain await: cancelling this task must not cancel the write.
            await asyncio.wait([self._write()])

    def _write(self) -> asyncio.Future[None]:
        entries, taken, now = self._entries, self._readings, self._clock.now()
        self._entries, self._readings, self._written = [], [], self._clock.uptime()
        if prune := self._written >= self._prune_at:
            self._prune_at = self._written + PRUNE_EVERY

        def work(db: sqlite3.Connection) -> None:
            rows = (entry for pending in entries for entry in pending())
            command_log.append(db, rows, simulated=self._simulated)
            readings.append(db, taken)
            if prune:
                readings.prune(db, now)

        def ended(writing: asyncio.Future[None]) -> None:
            self._writes -= 1
            try:
                with suppress(asyncio.CancelledError):
                    writing.result()
                self.failing = False
            except StoreError as error:
                if not self.failing:
                    log.warning("The history cannot be written (%s). Commands still work.", error)
                self.failing = True
                self._entries = (entries + self._entries)[-BACKLOG:]
                self._readings = (taken + self._readings)[-BACKLOG:]

        writing = self._database.transact(work)
        self._writes += 1
        writing.add_done_callback(ended)
        return writing

    def _of_result(self, now: float, plan: Plan, person: Person, result: Result) -> Iterator[Entry]:
        asked = Entry(now, person.source, person.id, person.name, plan.router, plan.text)
        for ran in result.steps:
            typed = format_typed(self._catalog, ran.step)
            yield self._of_step(asked, ran.step, typed, ran.status or "", ran.notes)
        if result.steps:
            return
        for step in plan.steps:
            # Refused whole. These arguments may be of any type, which `format_typed` cannot take.
            typed = " ".join([step.command, *(f"{key}={said}" for key, said in step.args.items())])
            yield self._of_step(asked, step, typed, "refused", result.notes)
        if not plan.steps:
            yield asked._replace(status="done", answer=self._worded(result.notes))

    def _of_step(
        self, asked: Entry, step: Step, typed: str, status: str, notes: Sequence[Note]
    ) -> Entry:
        command = self._catalog.get(step.command)
        device = self._config.device_names.get(fold(str(step.args.get("device", ""))), "")
        if "pin" in step.args and "board" in step.args:
            device = f"{step.args['board']}:{step.args['pin']}"
        return asked._replace(
            command=typed,
            device=device,
            status=status,
            answer=self._worded(notes),
            only_reads=command is not None and command.effect == "reads",
        )

    def _of_notice(self, now: float, notice: Notice) -> Iterator[Entry]:
        device = str(notice.notes[0].facts.get("device", ""))
        yield Entry(now, "board", device=device, answer=self._worded(notice.notes))

    def _worded(self, notes: Sequence[Note]) -> str:
        return " ".join(map(self._word, notes[:3])) + (" …" if len(notes) > 3 else "")
