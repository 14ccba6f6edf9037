"""Running a plan that has passed the gate."""

import asyncio
import logging
import math
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol

from bridge.boards import Fleet
from bridge.boards.reports import Answer, Event, Presence
from bridge.commands import (
    BUILTIN,
    Catalog,
    DeviceState,
    Note,
    Notice,
    Person,
    Plan,
    Question,
    Refusal,
    Result,
    Step,
    StepResult,
)
from bridge.config import Config
from bridge.engine.brands import BRAND_COMMANDS, serve_brands
from bridge.engine.describe import describe
from bridge.engine.followups import FollowUps
from bridge.engine.gate import Action, Checked, Gate
from bridge.engine.news import News
from bridge.engine.signal import Signal
from bridge.store import Brands, Database, StoreError

log = logging.getLogger(__name__)

STOP_GENERATION = "stop_generation"

Handler = Callable[[Action, Person], Awaitable[StepResult]]
"""Carries out a command that is not a move. It may raise `Refusal`."""


class Scheduler(Protocol):
    async def schedule(self, actions: Sequence[Action], person: Person) -> tuple[Note, ...]:
        """Store actions that share their timing as one job, and say when it will run."""

    def halt(self) -> Awaitable[tuple[Note, ...]]:
        """For `stop`: nothing more fires once this is called. The notes name what was held."""

    def standing(self) -> tuple[Note, ...]:
        """What `status` should add, such as that rules are paused."""


class Engine:
    def __init__(self, catalog: Catalog, config: Config, fleet: Fleet, database: Database) -> None:
        self.catalog = catalog
        self.config = config
        self.gate = Gate(catalog, config, fleet.state)
        self.brands = Brands(database)
        self.scheduler: Scheduler | None = None
        self.stops = 0
        """Whoever holds a plan notes this number when its message arrives. A `stop` raises it."""
        self.stopped_at = -math.inf
        self.events: Signal[[Event]] = Signal()
        self.notices: Signal[[Notice]] = Signal()
        self.results: Signal[[Plan, Person, Result]] = Signal()
        """Every plan that was run or refused."""
        self.stopped: Signal[[]] = Signal()
        self._fleet = fleet
        self._database = database
        self._news = News(config)
        self._follow_ups = FollowUps(fleet, self.notices.send)
        self._handlers: dict[str, Handler] = {
            "status": self._read,
            "sensor read": self._read,
            "stop": self._stop,
            **dict.fromkeys(BRAND_COMMANDS, partial(serve_brands, self.brands)),
        }
        fleet.subscribe(self._on_event)

    def close(self) -> None:
        self._follow_ups.close()

    def serve(self, command: str, handler: Handler) -> None:
        self._handlers[command] = handler

    def state(self, device: str) -> DeviceState | None:
        return self._fleet.state(device)

    def presence(self, board: str) -> Presence:
        return self._fleet.presence(board)

    async def run(
        self, plan: Plan, person: Person, *, stops: int, confirmed: bool = False
    ) -> Result:
        """Check a plan and carry it out, unless `self.stops` has moved on from `stops`.

        Raises `Question` if it lacks an argument. Outcome `confirm` means that nothing has run.
        """
        try:
            checked = self.gate.check(plan, person)
            result = checked.preview(plan, confirmed=confirmed)
            if result.outcome == "run":
                result = await self._carry_out(checked, plan, person, stops)
        except Refusal as refusal:
            result = Result("refused", plan.router, notes=refusal.notes)
        except Question as question:
            if not plan.holds_stop:
                raise
            result = Result("refused", plan.router, notes=(question.note,))
        if result.outcome != "run" and len(plan.steps) > 1 and plan.holds_stop:
            # Whatever is wrong with the rest of the message, the stop in it must not wait.
            stopped = await self.run(replace(plan, steps=(Step("stop"),)), person, stops=stops)
            return replace(stopped, notes=(Note("only_stop_ran"), *result.notes))
        if result.outcome != "confirm":
            self.results.send(plan, person, result)
        return result

    async def _carry_out(self, checked: Checked, plan: Plan, person: Person, stops: int) -> Result:
        results: list[StepResult] = []
        failed = False
        for batch in _jobs_joined(checked.batches):
            held = [self._hindrance(action, stops, failed) for action in batch]
            going = [action for action, note in zip(batch, held, strict=True) if note is None]
            if going and going[0].command.name == "stop":
                stops += 1  # a plan is not voided by its own stop
            ran = iter(await self._run_batch(going, person, stops) if going else ())
            for action, note in zip(batch, held, strict=True):
                results.append(StepResult(action.step, "skipped", (note,)) if note else next(ran))
                failed = failed or results[-1].status not in ("done", "scheduled")
        happened = any(result.status not in ("refused", "skipped") for result in results)
        return Result("run" if happened else "refused", plan.router, tuple(results), checked.notes)

    def _hindrance(self, action: Action, stops: int, failed: bool) -> Note | None:
        harmless = action.command.name == "stop" or action.command.effect == "reads"
        if stops != self.stops and not harmless:
            return Note("voided_by_stop")
        return Note("earlier_step_failed") if failed and not action.switches_off else None

    async def _run_batch(
        self, actions: list[Action], person: Person, stops: int
    ) -> list[StepResult]:
        if actions[0].step.scheduled:
            return await self._guarded(actions, self._schedule(actions, person))
        runs = [self._guarded([a], self._run_one(a, person, stops)) for a in actions]
        if len(runs) == 1:
            return await runs[0]
        return [result for (result,) in await asyncio.gather(*runs)]

    async def _guarded(
        self, actions: list[Action], work: Awaitable[list[StepResult]]
    ) -> list[StepResult]:
        try:
            return await work
        except Refusal as refusal:
            return [StepResult(action.step, "refused", refusal.notes) for action in actions]
        except StoreError as error:
            note = Note("store_failed", error=str(error))
            return [StepResult(action.step, "refused", (note,)) for action in actions]
        except Exception:
            log.exception("%s failed", actions[0].command.name)
            return [StepResult(a.step, "unknown", (Note("internal_error"),)) for a in actions]

    async def _schedule(self, actions: list[Action], person: Person) -> list[StepResult]:
        assert self.scheduler
        notes = await self.scheduler.schedule(actions, person)
        return [StepResult(action.step, "scheduled", notes) for action in actions]

    async def _run_one(self, action: Action, person: Person, stops: int) -> list[StepResult]:
        if not (action.move and action.device):
            return [await self._handlers[action.command.name](action, person)]
        # A group's moves start as tasks, and a stop can slip in before they do.
        if stops != self.stops:
            return [StepResult(action.step, "skipped", (Note("voided_by_stop"),))]
        answer = await self._fleet.move(action.device.name, action.move)
        self._follow_ups.ended(action.device, answer, person.place)
        return [_ending(action, answer)]

    async def _read(self, action: Action, person: Person) -> StepResult:
        standing = (
            self.scheduler.standing() if self.scheduler and action.command.name == "status" else ()
        )
        if action.device:
            result = _ending(action, await self._fleet.read(action.device.name))
            if result.state and result.state.failed:
                result = replace(result, status="refused")
            return replace(result, notes=result.notes + standing)
        notes: list[Note] = []
        for board, devices in self.config.targets_by_board.items():
            presence = self.presence(board)
            if not presence.online:
                notes.append(Note("status_offline", board=board))
                notes += [presence.trouble] if presence.trouble else []
                continue
            states = ((device, self.state(device.name)) for device in devices)
            notes += [
                describe(d, state) for d, state in states if not d.free or (state and state.on)
            ]
        return StepResult(action.step, "done", (*(notes or [Note("no_devices")]), *standing))

    async def _stop(self, action: Action, person: Person) -> StepResult:
        sent = self._fleet.stop()  # before anything that could wait for the disk
        self.stops += 1
        self.stopped_at = asyncio.get_running_loop().time()
        halted = self.scheduler.halt() if self.scheduler else None
        self.stopped.send()
        answers, notes = await asyncio.gather(sent, self._store_stop(halted))
        if any(c.effect != "reads" and BUILTIN.get(c.name) is None for c in self.catalog):
            notes.insert(0, Note("stop_misses_plugins"))
        silent = tuple(board for board, answer in answers.items() if answer.status != "done")
        if len(silent) > 25:
            silent = (*silent[:25], f"+{len(silent) - 25}")
        if silent:
            return StepResult(
                action.step, "unknown", (Note("stop_unanswered", boards=silent), *notes)
            )
        return StepResult(action.step, "done", (Note("stopped"), *notes))

    async def _store_stop(self, halted: Awaitable[tuple[Note, ...]] | None) -> list[Note]:
        generation = self._database.set_setting(STOP_GENERATION, self._fleet.generation)
        notes: list[Note] = []
        for stored in await asyncio.gather(
            generation, *filter(None, [halted]), return_exceptions=True
        ):
            if isinstance(stored, BaseException):
                notes.append(Note("stop_not_stored", error=str(stored)))
            else:
                notes += stored or ()
        return list(dict.fromkeys(notes))

    def _on_event(self, event: Event) -> None:
        self.events.send(event)
        if notice := self._news.of(event):
            self.notices.send(notice)


def _jobs_joined(batches: Iterable[tuple[Action, ...]]) -> list[tuple[Action, ...]]:
    """Neighbours with the same timing become one job, so that they keep their order."""
    joined: list[tuple[Action, ...]] = []
    for batch in batches:
        if joined and batch[0].step.scheduled and batch[0].schedule == joined[-1][0].schedule:
            joined[-1] += batch
        else:
            joined.append(batch)
    return joined


def _ending(action: Action, answer: Answer) -> StepResult:
    notes = [answer.note] if answer.note else []
    if answer.status == "done" and action.device:
        measure = action.step.args.get("measure")
        notes.insert(0, describe(action.device, answer.state, str(measure) if measure else None))
    return StepResult(action.step, answer.status, tuple(notes), answer.state)
