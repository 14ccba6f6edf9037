"""Writing the history, in batches, behind the path of any command."""

import asyncio
import logging
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from time import sleep
from typing import Protocol

from bridge.automation.clock import Clock
from bridge.automation.owed import PAYER
from bridge.automation.reports import Report, went_well
from bridge.automation.senses import WATCHER, stands_for
from bridge.automation.switchings import EXPLAINED_WITHIN, Switchings
from bridge.commands import Language, Note, Notice, Person, Plan, Result, Step, fold, format_typed
from bridge.engine import Engine, Event, StateChanged, describe
from bridge.store import Database, StoreError, readings
from bridge.store import log as command_log
from bridge.store.log import Entry, Sort, Switching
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


class Word(Protocol):
    def __call__(self, note: Note, *, language: Language) -> str: ...


@dataclass
class _Standing:
    """A measure's latest reading, which counts in the mean for as long as it stands."""

    reading: Reading
    counted_to: float
    expires: float


@dataclass
class _Entries:
    """Entries that the ledger writes, in one transaction with its own rows."""

    write: Callable[[sqlite3.Connection], None]
    put_back: Callable[[], None]


class Recorder:
    def __init__(
        self,
        engine: Engine,
        database: Database,
        clock: Clock,
        word: Word,
        *,
        simulated: bool,
    ) -> None:
        self._engine = engine
        self._database = database
        self._clock = clock
        self._word = word
        self._simulated = simulated
        self._entries: list[_Pending] = []
        self._readings: list[Reading] = []
        self._standing: dict[str, list[_Standing]] = {}
        self._switchings = Switchings()
        self.failing = False
        self._writes = 0
        self._written = clock.uptime()
        self._prune_at = clock.uptime() + READINGS_EVERY

    def measure(self, device: str, name: str) -> Measure:
        return Measure(
            self._simulated, device, name, self._engine.config.targets[device].measures[name]
        )

    def on_result(self, plan: Plan, person: Person, result: Result) -> None:
        for ran in result.steps:
            if ran.status == "done" and ran.state:
                name = str(ran.step.args.get("device"))
                self._switchings.explain(name, ran.state, self._clock.now())
        if person is not WATCHER and (person is not PAYER or went_well(result)):
            self._add(partial(self._of_result, self._clock.now(), plan, person, result))

    def on_notice(self, notice: Notice) -> None:
        if not isinstance(notice, Report):
            self._add(partial(self._of_notice, self._clock.now(), notice))

    def on_event(self, event: Event) -> None:
        config, now = self._engine.config, self._clock.now()
        if not isinstance(event, StateChanged):
            for device in (
                () if event.presence.online else config.targets_by_board.get(event.board, ())
            ):
                self._weigh(self._standing.pop(device.name, []), now)
            return
        device, time = config.targets[event.device], now - event.state.age
        self._switchings.see(device, event.state, time)
        self._weigh(self._standing.pop(device.name, []), time)
        for name, value in event.state.readings.items():
            reading = Reading(self.measure(device.name, name), time, value)
            self._readings.append(reading)
            standing = _Standing(reading, time, time + stands_for(device))
            self._standing.setdefault(device.name, []).append(standing)
        if event.cause == "thermostat" and not event.missed:
            notice = Notice((describe(device, event.state),))
            self._add(partial(self._of_notice, now, notice, device.name))

    def _weigh(self, readings: list[_Standing], now: float) -> None:
        for standing in readings:
            end = min(now, standing.expires)
            if end > standing.counted_to:
                self._readings.append(standing.reading._replace(stood=end - standing.counted_to))
                standing.counted_to = end

    def latest(self, measure: Measure) -> float | None:
        """Its last reading, while that stands."""
        standing = (
            s for s in self._standing.get(measure.device, ()) if s.expires > self._clock.now()
        )
        return next((s.reading.value for s in standing if s.reading.measure == measure), None)

    def take_entries(self) -> _Entries:
        entries, self._entries = self._entries, []
        return _Entries(partial(self._append, entries), partial(self._put_back, entries))

    def _append(self, entries: list[_Pending], db: sqlite3.Connection) -> None:
        if entries:
            command_log.append(db, _worded(entries), simulated=self._simulated)

    def _put_back(self, entries: list[_Pending]) -> None:
        self._entries = (entries + self._entries)[-BACKLOG:]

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
                await self.flush(holding=EXPLAINED_WITHIN)

    async def flush(self, holding: float = 0) -> None:
        if taken := self._switchings.take(self._clock.now() - holding):
            self._entries.append(partial(map, Switching.entry, taken))
        for standing in self._standing.values():
            self._weigh(standing, self._clock.now())
        if self._entries or self._readings:
            # Not a plain await: cancelling this task must not cancel the write.
            await asyncio.wait([self._write()])

    def _write(self) -> asyncio.Future[None]:
        entries, taken, now = self._entries, self._readings, self._clock.now()
        self._entries, self._readings, self._written = [], [], self._clock.uptime()
        if prune := self._written >= self._prune_at:
            self._prune_at = self._written + PRUNE_EVERY

        def work(db: sqlite3.Connection) -> None:
            self._append(entries, db)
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
                self._put_back(entries)
                self._readings = (taken + self._readings)[-BACKLOG:]

        writing = self._database.transact(work)
        self._writes += 1
        writing.add_done_callback(ended)
        return writing

    def _of_result(self, now: float, plan: Plan, person: Person, result: Result) -> Iterator[Entry]:
        asked = Entry(now, person.source, person.id, person.name, plan.router, plan.text)
        for ran in result.steps:
            typed = format_typed(self._engine.catalog, ran.step)
            yield self._of_step(asked, ran.step, typed, ran.status or "", ran.notes)
        if result.steps:
            return
        for step in plan.steps:
            # Refused whole. These arguments may be of any type, which `format_typed` cannot take.
            typed = " ".join([step.command, *(f"{key}={said}" for key, said in step.args.items())])
            yield self._of_step(asked, step, typed, "refused", result.notes)
        if not plan.steps:
            yield self._answered(asked._replace(status="done"), result.notes)

    def _of_step(
        self, asked: Entry, step: Step, typed: str, status: str, notes: Sequence[Note]
    ) -> Entry:
        command = self._engine.catalog.get(step.command)
        device = self._engine.config.device_names.get(fold(str(step.args.get("device", ""))), "")
        if "pin" in step.args and "board" in step.args:
            device = f"{step.args['board']}:{step.args['pin']}"
        reads = command is not None and command.effect == "reads"
        sort = Sort.READ if reads else Sort.ACTION
        entry = asked._replace(command=typed, device=device, status=status, sort=sort)
        return self._answered(entry, notes)

    def _of_notice(self, now: float, notice: Notice, routine_of: str = "") -> Iterator[Entry]:
        device = routine_of or str(notice.notes[0].facts.get("device", ""))
        entry = Entry(now, "board", device=device, sort=Sort.ROUTINE if routine_of else Sort.ACTION)
        yield self._answered(entry, notice.notes)

    def _answered(self, entry: Entry, notes: Sequence[Note]) -> Entry:
        """In the other language too, as `history` answers in that of whoever asks."""

        def worded(language: Language) -> str:
            said = (self._word(note, language=language) for note in notes[:3])
            return " ".join(said) + (" …" if len(notes) > 3 else "")

        own = self._engine.config.language
        entry = entry._replace(answer=worded(own))
        if entry.sort == Sort.READ:
            return entry
        return (
            entry._replace(answer_ja=worded("ja"))
            if own == "en"
            else entry._replace(answer_en=worded("en"))
        )


def _worded(entries: list[_Pending]) -> Iterator[Entry]:
    for pending in entries:
        try:
            yield from pending()
        except Exception:  # it must not take a job or a stop down with it
            log.exception("An entry of the history could not be worded")
