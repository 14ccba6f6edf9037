"""One plan that has passed the gate, carried out step by step."""

import asyncio
import logging
from collections.abc import Awaitable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from bridge.commands import Note, Person, Plan, Refusal, StepResult, Trait
from bridge.devices.describe import describe
from bridge.devices.reports import Answer
from bridge.engine.gate import Action
from bridge.engine.targets import Missing
from bridge.engine.ticket import Ticket
from bridge.store import StoreError

if TYPE_CHECKING:
    from bridge.engine.engine import Engine

log = logging.getLogger(__name__)

STOP_WAITS = 0.25
"""Seconds for which a stop lets the steps that are written before it go first."""


class Unconfirmed(Refusal):
    """From a handler that has found a reason to ask first. It runs again, `confirmed`, on a yes."""


class Execution:
    def __init__(
        self,
        engine: "Engine",
        batches: Sequence[tuple[Action, ...]],
        plan: Plan,
        person: Person,
        ticket: Ticket,
    ) -> None:
        self._engine = engine
        self._plan = plan
        self._actions = [action for batch in batches for action in batch]
        self._person = person
        self._ticket = ticket
        self._batches = _jobs_joined(batches)
        self._results: dict[int, StepResult] = {}
        """By the `id` of each action that has ended."""
        self._failed = False
        self._stopping: tuple[Awaitable[StepResult], Ticket] | None = None

    async def run(self) -> list[StepResult]:
        """Raises `Question` or `Unconfirmed` if the handler of the first step does."""
        actions = self._actions
        self._overtake(actions)
        alarm = None
        if any(action.stops for action in actions):
            alarm = asyncio.get_running_loop().call_later(STOP_WAITS, self._pull_stop)
        try:
            for n, batch in enumerate(self._batches):
                await self._run_batch(batch, self._batches[n + 1 :])
        except asyncio.CancelledError:
            if alarm:
                self._pull_stop()
            raise
        finally:
            if alarm:
                alarm.cancel()
        return [self._results[id(action)] for action in actions]

    def _overtake(self, actions: list[Action]) -> None:
        """A switch-off voids what its sender's earlier, unfinished messages would do there."""
        off = [
            a.device.name for a in actions if a.device and a.switches_off and not a.step.scheduled
        ]
        for earlier in self._engine.stop.earlier(self._ticket) if off else ():
            earlier.switched_off.update(off)

    async def _run_batch(self, batch: Sequence[Action], later: list[tuple[Action, ...]]) -> None:
        if not (going := self._going(batch)):
            return
        jobs = [*([going] if going[0].step.scheduled else []), *self._later_offs(going, later)]
        stored = await self._schedule(jobs) if jobs else True
        if going[0].step.scheduled:
            return
        if not stored:
            for action in going:
                self._end(action, StepResult(action.step, "skipped", (Note("off_not_stored"),)))
        elif len(going) == 1:
            await self._run_one(going[0])
        else:
            await asyncio.gather(*map(self._run_one, going))

    def _later_offs(
        self, going: list[Action], later: list[tuple[Action, ...]]
    ) -> Iterator[list[Action]]:
        """Both or neither: nothing is switched on until its later switch-off is on the disk."""
        started = {a.device.name for a in going if a.device and a.move and not a.switches_off}
        for batch in later if started else ():
            ends = (a.device and a.device.name in started and a.switches_off for a in batch)
            if batch[0].step.scheduled and any(ends) and (job := self._going(batch)):
                yield job

    def _going(self, batch: Sequence[Action]) -> list[Action]:
        """Those that are still to run. The others are ended as skipped."""
        going = []
        for action in batch:
            if id(action) in self._results or self._skip_if_void(action):
                continue
            if self._failed and not action.switches_off:
                note = Note("earlier_step_failed")
                self._end(action, StepResult(action.step, "skipped", (note,)))
            else:
                going.append(action)
        return going

    def _skip_if_void(self, action: Action) -> bool:
        if action.reads or action.stops:
            return False
        ticket, device = self._ticket, action.device
        if ticket.void and not self._outlasts_a_stop(action):
            self._end(action, StepResult(action.step, "skipped", (Note("voided_by_stop"),)))
        elif device and device.name in ticket.switched_off and not action.switches_off:
            note = Note("voided_by_off", device=device.name)
            self._results[id(action)] = StepResult(action.step, "skipped", (note,))
        return id(action) in self._results

    def _outlasts_a_stop(self, action: Action) -> bool:
        """Protection does. But nobody's earlier message may drive a bolt after a stop."""
        travels = action.device and action.device.has(Trait.POSITION)
        return action.switches_off and not (travels and self._ticket.sender)

    def _end(self, action: Action, result: StepResult) -> None:
        self._results[id(action)] = result
        self._failed = self._failed or result.status not in ("done", "scheduled")

    async def _schedule(self, jobs: list[list[Action]]) -> bool:
        scheduler = self._engine.scheduler
        assert scheduler
        try:
            made = await scheduler.schedule(jobs, self._person, self._ticket)
        except Exception as error:
            for action in (action for job in jobs for action in job):
                self._end(action, _failure(action, error))
            return False
        for job, notes in zip(jobs, made, strict=True):
            for action in job:
                self._end(action, StepResult(action.step, "scheduled", notes))
        return True

    async def _run_one(self, action: Action) -> None:
        # A stop can slip in while a job is stored, or before the tasks of a group start.
        if self._skip_if_void(action):
            return
        try:
            if action.stops:
                stopped, self._ticket = self._pull_stop()
                result = await stopped
                self._stopping = self._stopping if self._is_last_stop(action) else None
            else:
                result = await self._engine.perform(action, self._person)
        except Exception as error:
            may_ask = not self._results and self._person.source != "rule"
            if may_ask and action.index is not None:
                if isinstance(error, Missing):
                    raise error.question(self._plan, action.index) from None
                if isinstance(error, Unconfirmed):
                    raise
            result = _failure(action, error)
        self._end(action, result)

    def _is_last_stop(self, action: Action) -> bool:
        return action is [each for each in self._actions if each.stops][-1]

    def _pull_stop(self) -> tuple[Awaitable[StepResult], Ticket]:
        """With the ticket for the steps that follow, since a plan is not voided by its own stop."""
        if self._stopping is None:
            stop, void = self._engine.stop, self._ticket.void
            stopped = stop.pull(self._person)
            self._stopping = stopped, self._ticket if void else stop.copy(self._ticket)
        return self._stopping


def outcome_of(action: Action, answer: Answer) -> StepResult:
    notes = [answer.note] if answer.note else []
    if answer.status == "done" and action.device:
        measure = action.step.args.get("measure")
        notes.insert(0, describe(action.device, answer.state, str(measure) if measure else None))
    return StepResult(action.step, answer.status, tuple(notes), answer.state)


def _failure(action: Action, error: Exception) -> StepResult:
    if isinstance(error, Refusal):
        return StepResult(action.step, "refused", error.notes)
    if isinstance(error, Missing):
        return StepResult(action.step, "refused", (error.note,))
    if isinstance(error, StoreError):
        return StepResult(action.step, "refused", (Note("store_failed", error=str(error)),))
    log.error("%s failed", action.command.name, exc_info=error)
    return StepResult(action.step, "unknown", (Note("internal_error"),))


def _jobs_joined(batches: Iterable[tuple[Action, ...]]) -> list[tuple[Action, ...]]:
    """Neighbours with the same timing become one job, so that they keep their order."""
    joined: list[tuple[Action, ...]] = []
    for batch in batches:
        if joined and batch[0].step.scheduled and batch[0].schedule == joined[-1][0].schedule:
            joined[-1] += batch
        else:
            joined.append(batch)
    return joined
