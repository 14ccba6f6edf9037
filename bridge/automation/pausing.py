"""What a stop takes from jobs and rules and what it leaves, `resume`, and what `status` adds."""

import math
from collections.abc import Awaitable, Iterator, Sequence
from dataclasses import replace

from bridge.automation.items import (
    Item,
    Items,
    at_most,
    name_of,
    steps_of,
)
from bridge.automation.jobs import Jobs
from bridge.automation.reports import (
    describe_job,
    describe_owed,
    describe_run,
    job_name,
)
from bridge.automation.rules import Rules
from bridge.automation.runs import Runs
from bridge.automation.services import Services
from bridge.automation.steps import spared_by_stop, switches_on
from bridge.automation.watch import Watch
from bridge.commands import Note, Person, Refusal, StepResult, fold
from bridge.commands.builtin.automation import ALL
from bridge.engine import Action, Ticket
from bridge.store import Job, StoreError


class Pausing:
    def __init__(
        self, services: Services, jobs: Jobs, runs: Runs, items: Items, rules: Rules
    ) -> None:
        self._services = services
        self._engine = services.engine
        self._ledger = services.ledger
        self._steps = services.steps
        self._jobs = jobs
        self._runs = runs
        self._items = items
        self._rules = rules

    def hold_all(self, stopper: Person | None = None) -> None:
        """Pause the rules and repeating jobs that there are now, unless they only switch off."""
        self._rules.hold(self._rules.watches.values())
        for job in self._jobs.waiting:
            if (job.repeats or job.name) and self._stop_takes(job, stopper):
                self._jobs.put(replace(job, held=True))

    def _stop_takes(self, job: Job, stopper: Person | None) -> bool:
        """A stop is no way round `allow`: it leaves what its sender could not cancel, if it can."""
        if self._steps.protects(job.steps):
            return False
        forbidden = stopper and self._steps.forbidden(job.steps, stopper)
        return not forbidden or any(map(switches_on, self._steps.actions(job.steps)))

    def halt(self, stopper: Person) -> Awaitable[tuple[Note, ...]]:
        notes = []
        self._jobs.drop_unstored()
        self.hold_all(stopper)
        for run in self._runs.active:
            if run.started or not self._steps.protects(steps_of(run)):
                self._runs.halt(run.key, stopper)
                left = self._ledger.runs.get(run.key)
                whole = (
                    left and steps_of(left) == steps_of(run) and self._steps.protects(steps_of(run))
                )
                if run.id and not whole:
                    notes.append(Note("job_cancelled", line=describe_run(run)))
        for job in self._jobs.waiting:
            if job.repeats or job.name or not self._stop_takes(job, stopper):
                continue
            self._jobs.remove(job)
            notes.append(Note("job_cancelled", line=describe_job(job)))
            self._items.tell_owner(job, stopper)
            # The stop has not switched these off, so their switch-offs are still wanted.
            if offs := self._steps.offs(
                job.steps, wanted=lambda a: bool(a.device and spared_by_stop(a.device))
            ):
                self._jobs.put(replace(job, steps=offs))
        if others := [
            item for item in self._items.all if not (isinstance(item, Job) and item.held)
        ]:
            notes.append(Note("jobs_outlast_stop", what=at_most(map(name_of, others))))
        if held := self.held():
            notes.append(Note("automation_paused", what=at_most(held)))
        saved = self._services.commit()

        async def stored() -> tuple[Note, ...]:
            try:
                await saved
            except StoreError as error:
                notes.append(Note("stop_not_stored", error=str(error)))
            return tuple(notes)

        return stored()

    async def resume(self, action: Action, person: Person) -> StepResult:
        """A bare one undoes a stop. Only if there is none to undo does it end a rain delay."""
        said, ticket = action.step.args.get("job"), self._engine.stop.ticket()
        everything, watches = said in (None, ALL), self._rules.held
        chosen: Sequence[Item] = self._jobs.waiting
        if not everything:
            watches = [watch for watch in watches if fold(watch.name) == fold(str(said))]
            chosen = [] if watches else self._items.select(action, person, chosen)
        notes = await self._lift(action, person, chosen, watches, delays=said is not None)
        _unless_stopped(ticket)
        if everything:
            notes += await self._engine.stop.resume(person)
            _unless_stopped(ticket)
        if not notes:
            notes = await self._lift(
                action, person, self._jobs.waiting if everything else (), (), delays=True
            )
            _unless_stopped(ticket)
        notes = notes or [Note("nothing_paused")]
        return StepResult(action.step, "done", (*notes, *self.standing()))

    async def _lift(
        self,
        action: Action,
        person: Person,
        chosen: Sequence[Item],
        watches: Sequence[Watch],
        *,
        delays: bool,
    ) -> list[Note]:
        now = self._services.clock.now()
        waiting = (item for item in chosen if isinstance(item, Job))
        jobs = [job for job in waiting if job.held or (delays and job.paused_until > now)]
        if not (jobs or watches):
            return []
        for steps in (*(job.steps for job in jobs), *(watch.steps for watch in watches)):
            self._steps.check_permission(steps, person)
        for job in jobs:
            self._jobs.put(replace(job, held=False, paused_until=0 if delays else job.paused_until))
        self._rules.release(watches)
        stored = await self._items.stored(action, [])
        self._rules.look_again()
        names = [Note("named_rule", name=watch.name) for watch in watches]
        names += [job_name(job) for job in jobs if delays or job.paused_until <= now]
        resumed = Note("automation_resumed", what=at_most(names)) if names else Note("stop_lifted")
        return [resumed, *stored.notes]

    def held(self) -> list[Note]:
        """The names of the rules and jobs that a stop has paused."""
        rules = [Note("named_rule", name=watch.name) for watch in self._rules.held]
        return rules + [job_name(job) for job in self._ledger.jobs.rows.values() if job.held]

    def standing(self) -> tuple[Note, ...]:
        """What is not as it would be if all were well."""
        return tuple(self._standing())

    def _standing(self) -> Iterator[Note]:
        now = self._services.clock.now()
        yield from (describe_owed(owed, now) for owed in self._ledger.owed.values())
        if held := self.held():
            yield Note("automation_paused", what=at_most(held))
        paused: dict[float, list[Note]] = {}
        for job in self._ledger.jobs.rows.values():
            if job.paused_until > now:
                paused.setdefault(job.paused_until, []).append(job_name(job))
        for end, names in paused.items():
            until = (
                Note("paused_until_resume") if end == math.inf else Note("paused_until", end=end)
            )
            yield Note("jobs_paused", what=at_most(names), until=until)
        for id_, name in self._jobs.orphans.items():
            if id_ in self._ledger.jobs:
                yield Note("job_has_no_device", id=id_, name=name)
        yield from (Note("job_damaged", id=id_) for id_ in sorted(self._ledger.damaged_jobs))
        for key, why in self._rules.unusable.items():
            yield Note("rule_unusable", id=key, why=why)


def _unless_stopped(ticket: Ticket) -> None:
    """After each wait: a newer stop has paused it all again, and must not be undone."""
    if ticket.void:
        raise Refusal(Note("voided_by_stop"))
