"""The emergency stop: sending it, voiding what came before it, and never forgetting it."""

import asyncio
import itertools
import math
from collections.abc import Awaitable, Hashable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING
from weakref import WeakSet

from bridge.commands import Note, Person, Plan, Result, StepResult, Trait
from bridge.commands.notes import some
from bridge.commands.plan import STOP
from bridge.config import BUILTIN, Config
from bridge.devices import Control
from bridge.devices.reports import Answer
from bridge.engine.devices import Devices
from bridge.engine.signal import Signal
from bridge.engine.ticket import Ticket
from bridge.store import Database, Marks, StoreError

if TYPE_CHECKING:
    from bridge.engine.engine import Engine

CLOCK_SLACK = 2
"""How far a message's age may be out, in seconds."""
_STORE_AGAIN = 1
_UNKNOWN_STOPPER = Person("rule", "stop", "stop")


class StopRecord:
    """The last stop's generation, on the disk. A simulation's is kept apart from the hardware's."""

    def __init__(self, database: Database, *, simulated: bool = False) -> None:
        self._database = database
        self._key = "stop_generation_simulation" if simulated else "stop_generation"
        self._marks = Marks(database.path, self._key)

    async def generation(self) -> int:
        unsaved = (int(mark) for mark in self._marks.read() if mark.isdecimal())
        return max([await self._database.setting(self._key), *unsaved])

    async def resumed(self) -> bool:
        """Whether `resume` has followed that stop."""
        return await self._database.setting(f"{self._key}_resumed") == await self.generation() + 1

    async def save_resumed(self, generation: int) -> None:
        await self._database.set_setting(f"{self._key}_resumed", generation + 1)  # 0 is "never"

    @property
    def unsaved(self) -> bool:
        return bool(self._marks.read())

    async def save(self, generation: int) -> None:
        await self._database.set_setting(self._key, generation)

    def mark(self, generation: int) -> None:
        self._marks.keep([str(generation)])

    def unmark(self) -> None:
        self._marks.keep(())


class EmergencyStop:
    def __init__(self, engine: "Engine", fleet: Devices, record: StopRecord) -> None:
        self.pulled: Signal[[]] = Signal()
        self._engine = engine
        self._fleet = fleet
        self._record = record
        self._pulled_at = -math.inf
        self._numbers = itertools.count()
        self._tickets: WeakSet[Ticket] = WeakSet()
        self._storing: asyncio.Task[None] | None = None

    def ticket(self, sender: Hashable = None, age: float = 0) -> Ticket:
        """Take one as a message arrives, `age` seconds after it was sent, or as a job falls due."""
        ticket = Ticket(next(self._numbers), sender)
        if age > CLOCK_SLACK:
            ticket.void = asyncio.get_running_loop().time() - age < self._pulled_at
        self._tickets.add(ticket)
        return ticket

    def copy(self, ticket: Ticket) -> Ticket:
        """For the steps that follow a plan's own stop: it is not void."""
        copy = Ticket(ticket.number, ticket.sender, switched_off=ticket.switched_off)
        self._tickets.add(copy)
        return copy

    def earlier(self, ticket: Ticket) -> list[Ticket]:
        """Those of the same sender's earlier messages that are still being worked on."""
        if ticket.sender is None:
            return []
        return [t for t in self._tickets if t.sender == ticket.sender and t.number < ticket.number]

    def pull(self, person: Person) -> Awaitable[StepResult]:
        """It has been sent when this returns. Await the rest to learn who answered."""
        sent = self._fleet.stop()  # before anything that could wait for the disk
        self._pulled_at = asyncio.get_running_loop().time()
        for ticket in self._tickets:
            ticket.void = True
        scheduler = self._engine.scheduler
        halted = scheduler.halt(person) if scheduler else None
        self.pulled.send()
        return asyncio.ensure_future(self._report(sent, halted))

    async def resume(self, person: Person) -> tuple[Note, ...]:
        """Start again the thermostats and `on_boot: on` devices that a stop switched off."""
        config = self._engine.config
        resuming = [d for d in config.devices.values() if d.resumes]
        if not resuming:
            return ()
        if barred := [d.name for d in resuming if not config.permits(person, d.allow)]:
            return (Note("device_not_allowed", device=barred[0]),)
        held, generation = self._held(), self._fleet.generation
        answers = await self._fleet.resume()
        with suppress(StoreError):  # then only a board that is away until after a restart misses it
            await self._record.save_resumed(generation)
        unheard = (answers[board] for board in dict.fromkeys(d.board for d in resuming))
        notes = [Note("resuming", devices=some(held))] if held else []
        return (*notes, *(answer.note for answer in unheard if answer.note))

    async def finish_unsaved(self) -> None:
        """At start-up: jobs and rules may never have heard of a stop that met a full disk."""
        if self._record.unsaved:
            scheduler = self._engine.scheduler
            notes = await self._store(scheduler.halt(_UNKNOWN_STOPPER) if scheduler else None)
            finished = StepResult(STOP, "done", (Note("stop_finished"), *notes))
            plan = Plan((STOP,), "rule", text=STOP.command)
            self._engine.hub.results.send(
                plan, _UNKNOWN_STOPPER, Result("run", "rule", (finished,))
            )

    async def store_now(self) -> None:
        """Call it before storing anything newer, which `finish_unsaved` would take for older."""
        if self._storing and await self._try_to_store():
            self.close()

    def close(self) -> None:
        if self._storing:
            self._storing.cancel()
            self._storing = None

    async def _report(
        self, sent: Awaitable[Mapping[str, Answer]], halted: Awaitable[tuple[Note, ...]] | None
    ) -> StepResult:
        answers, notes = await asyncio.gather(sent, self._store(halted))
        if any(c.effect == "changes" and BUILTIN.get(c.name) is None for c in self._engine.catalog):
            notes.insert(0, Note("stop_misses_plugins"))
        if held := self._held():
            notes.insert(0, Note("stop_until_resume", devices=some(held)))
        doubts = _doubts(answers)
        said = list(_left_running(self._engine.config))
        if not doubts:
            said.append(Note("stopped_others") if said else Note("stopped"))
        elif any(answer.status == "done" for answer in answers.values()):
            doubts.append(Note("stop_unconfirmed"))
        if placed := [device.name for device in self._engine.config.select(trait=Trait.POSITION)]:
            said.append(Note("stop_leaves_positions", devices=some(placed)))
        return StepResult(STOP, "unknown" if doubts else "done", (*doubts, *said, *notes))

    def _held(self) -> list[str]:
        """The devices that wait for `resume`."""
        states = ((name, self._fleet.state(name)) for name in self._engine.config.devices)
        return [name for name, state in states if state and state.values.get("stopped")]

    async def _store(self, halted: Awaitable[tuple[Note, ...]] | None) -> list[Note]:
        saved = self._record.save(self._fleet.generation)
        notes: list[Note] = []
        for stored in await asyncio.gather(saved, *filter(None, [halted]), return_exceptions=True):
            if isinstance(stored, BaseException):
                notes.append(Note("stop_not_stored", error=str(stored)))
            else:
                notes += stored or ()
        self.close()
        if any(note.code == "stop_not_stored" for note in notes):
            self._record.mark(self._fleet.generation)
            self._storing = asyncio.create_task(self._keep_trying())
        else:
            self._record.unmark()
        return list(dict.fromkeys(notes))

    async def _keep_trying(self) -> None:
        while True:
            await asyncio.sleep(_STORE_AGAIN)
            if await self._try_to_store():
                self._storing = None
                return

    async def _try_to_store(self) -> bool:
        generation = self._fleet.generation
        try:
            await self._record.save(generation)
            if scheduler := self._engine.scheduler:
                await scheduler.flush()
        except StoreError:
            return False
        if generation != self._fleet.generation:  # another stop, which sees to itself
            return False
        self._record.unmark()
        return True


def _left_running(config: Config) -> Iterator[Note]:
    devices = config.devices.values()
    if kept := [device.name for device in devices if device.on_stop == "keep"]:
        yield Note("stop_spared", devices=some(kept))
    # An appliance behind an infrared sender has an off, but its board holds nothing on.
    if remote := [d.name for d in devices if not d.has(Trait.ON_OFF) and d.step_for(Control.OFF)]:
        yield Note("stop_misses_appliances", devices=some(remote))


def _doubts(answers: Mapping[str, Answer]) -> list[Note]:
    """The boards that were only silent share one note. Any other trouble has its own."""
    silent, troubles = [], []
    for board, answer in answers.items():
        if answer.status == "done":
            continue
        if answer.note is None or answer.note.code == "board_stop_unheard":
            silent.append(board)
        else:
            troubles.append(answer.note)
    return [*troubles, *([Note("stop_unanswered", boards=some(silent))] if silent else [])]
