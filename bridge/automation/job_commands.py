"""`jobs`, `cancel`, `skip` and `pause`."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from bridge.automation.items import (
    Item,
    Items,
    at_most,
    concerns,
    describe_item,
    name_of,
    steps_of,
)
from bridge.automation.jobs import Jobs
from bridge.automation.reports import (
    describe_run,
    job_name,
    pause_of,
    run_name,
    what,
)
from bridge.automation.runs import Ending, Runs
from bridge.automation.services import Services
from bridge.automation.steps import device_of
from bridge.commands import Note, Person, Refusal, StepResult
from bridge.commands.builtin.automation import ALL
from bridge.config import Device
from bridge.engine import Action, describe
from bridge.store import Job, Run


class JobCommands:
    def __init__(self, services: Services, jobs: Jobs, runs: Runs, items: Items) -> None:
        self._services = services
        self._engine = services.engine
        self._ledger = services.ledger
        self._steps = services.steps
        self._jobs = jobs
        self._runs = runs
        self._items = items

    async def show(self, action: Action, person: Person) -> StepResult:
        device, now = action.device, self._services.clock.now()
        notes = []
        if device and (state := self._engine.state(device.name)):
            notes.append(describe(device, state))
        items = [item for item in self._items.all if device is None or concerns(item, device.name)]
        for item in items:
            pause = pause_of(item, now) if isinstance(item, Job) else None
            notes.append(
                Note("line_paused", line=describe_item(item), pause=pause)
                if pause
                else describe_item(item)
            )
        due = (run for run in self._runs.active if run.id is None and run.job)
        going = [run for run in due if device is None or concerns(run, device.name)]
        notes += [Note("job_under_way", name=run_name(run), what=what(run.steps)) for run in going]
        if not (items or going):
            notes.append(Note("no_jobs_for", device=device.name) if device else Note("no_jobs"))
        if device is None:
            notes += [describe(d, self._engine.state(d.name)) for d in self._on_timers()]
        return StepResult(action.step, "done", (*notes, *self._engine.standing()))

    def _on_timers(self) -> Sequence[Device]:
        return [d for d in self._services.config.targets.values() if self._items.time_left(d)]

    async def cancel(self, action: Action, person: Person) -> StepResult:
        said = action.step.args.get("job")
        if isinstance(said, int) and said in self._ledger.damaged_jobs:
            self._ledger.delete_damaged(said)
            return await self._items.stored(
                action, [Note("job_cancelled", line=Note("numbered_job", id=said))]
            )
        # One that has fallen due, and is still on its way, is no longer listed.
        due = [
            replace(r, id=r.job)
            for r in self._runs.active
            if r.id is None
            and r.job
            and r.job not in self._ledger.jobs
            and not self._runs.is_flying(r.key)
        ]
        if said not in (None, ALL) or not self._items.all:
            due += self._runs.lingering
        items, left = self._items.permitted(
            self._items.select(action, person, [*self._items.all, *due]), person
        )
        fixed = [item for item in items if isinstance(item, Job) and item.name]
        in_file = [Note("jobs_in_file", what=at_most(map(name_of, fixed)))] if fixed else []
        ids = {item.id for item in items}
        under_way = (*self._runs.active, *self._runs.lingering)
        runs = [run for run in under_way if run.id in ids or run.job in ids]
        if len(fixed) == len(items) and not runs:
            raise Refusal(*in_file)
        notes = [
            Note("job_cancelled", line=describe_item(item)) for item in items if item not in fixed
        ]
        notes += [
            Note("job_cancelled", line=describe_run(r)) for r in runs if r.id and r.id not in ids
        ]
        if undone := tuple({name: None for run in runs for name in self._runs.offs_to_undo(run)}):
            notes.append(Note("switching_off", devices=undone))
        why = (Note("ended_by_cancel", person=person.name),)
        for run in runs:
            self._runs.end(run.key, Ending(why, lambda action: False, undo=True, tell=False))
        for item in items:
            if isinstance(item, Job) and not item.name:
                self._jobs.remove(item)
            if item not in fixed:
                self._items.tell_owner(item, person)
        return await self._items.stored(
            action, [*notes, *self._left_on(items), *in_file, *left], restrains=True
        )

    def _left_on(self, cancelled: Sequence[Item]) -> Iterator[Note]:
        """A device that was counting on one of these for its switch-off."""
        gone = [item for item in cancelled if isinstance(item, Run) or not item.name]
        ended = {device_of(step) for item in gone for step in self._steps.offs(steps_of(item))}
        undone = {name for item in gone if isinstance(item, Run) for name in item.started}
        for name in filter(None, ended - undone):
            state = self._engine.state(name)
            if state and state.on and state.remaining is None and not self._items.off_jobs(name):
                yield Note("now_stays_on", device=name)

    def _starting(self, jobs: Sequence[Item]) -> tuple[Sequence[Job], Sequence[Note]]:
        """Those that start something, and a note that names the switch-offs, which go ahead."""
        offs = [job for job in jobs if self._steps.protects(steps_of(job))]
        notes = [Note("offs_go_ahead", what=at_most(map(name_of, offs)))] if offs else []
        return [job for job in jobs if isinstance(job, Job) and job not in offs], notes

    async def skip(self, action: Action, person: Person) -> StepResult:
        said = action.step.args.get("job")
        running = [run for run in self._runs.listed if run.id == said]
        if running:
            return await self.cancel(action, person)
        chosen, left = self._items.permitted(
            self._items.select(action, person, self._jobs.waiting), person
        )
        jobs, offs = self._starting(chosen)
        if not jobs and said != ALL:  # a switch-off is skipped only if nothing else can be meant
            jobs, offs = [job for job in chosen if isinstance(job, Job)], []
        notes = []
        for job in jobs:
            notes.append(Note("job_skips", name=job_name(job), what=what(job.steps), due=job.due))
            if job.repeats:
                later = self._jobs.advance(job, spent=True)
                notes.append(Note("job_next", name=job_name(job), due=later.due))
            elif job.name:  # devices.yaml would bring it back
                self._jobs.put(replace(job, paused_until=job.due + 1))
            else:
                self._jobs.remove(job)
        return await self._items.stored(action, [*notes, *offs, *left], restrains=True)

    async def pause(self, action: Action, person: Person) -> StepResult:
        whole = replace(action, step=action.step.given({"job": action.step.args.get("job", ALL)}))
        chosen, left = self._items.permitted(
            self._items.select(whole, person, self._jobs.waiting), person
        )
        jobs, offs = self._starting(chosen)
        if not jobs:
            raise Refusal(*offs, *left)
        length = action.step.args.get("for")
        end, until = math.inf, Note("paused_until_resume")
        if isinstance(length, int | float):
            end = round(self._services.clock.now() + length)
            until = Note("paused_until", end=end)
        for job in jobs:
            self._jobs.put(replace(job, paused_until=end))
        notes = [Note("jobs_paused", what=at_most(map(job_name, jobs)), until=until), *offs, *left]
        if running := [run for run in self._runs.listed if not self._steps.protects(steps_of(run))]:
            notes.append(Note("runs_go_on", what=at_most(map(run_name, running))))
        return await self._items.stored(action, notes, restrains=True)
