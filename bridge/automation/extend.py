"""`extend`: "give it five more minutes"."""

from dataclasses import replace

from bridge.automation.items import NAMED, Items
from bridge.automation.jobs import Jobs
from bridge.automation.owed import OwedOffs
from bridge.automation.reports import (
    describe_job,
    describe_run,
)
from bridge.automation.runs import Runs
from bridge.automation.services import Services
from bridge.automation.steps import device_of
from bridge.commands import Note, Person, Plan, Refusal, StepResult
from bridge.config import Device
from bridge.devices import Control
from bridge.engine import Action, Missing, Unconfirmed


class Extend:
    def __init__(
        self, services: Services, jobs: Jobs, runs: Runs, items: Items, owed: OwedOffs
    ) -> None:
        self._services = services
        self._engine = services.engine
        self._ledger = services.ledger
        self._steps = services.steps
        self._jobs = jobs
        self._runs = runs
        self._items = items
        self._owed = owed

    async def serve(self, action: Action, person: Person) -> StepResult:
        by = action.step.args["by"]
        assert isinstance(by, int | float)
        device = action.device or self._running_device(person)
        off = device.step_for(Control.OFF)
        self._steps.check_permission([off] if off else [], person)
        if device.confirm and not action.confirmed:
            raise Unconfirmed(Note("confirm_device", device=device.name))
        left, state = self._items.time_left(device), self._engine.state(device.name)
        runs = [run for run in self._runs.listed if device.name in run.started]
        jobs = [job for job in self._items.off_jobs(device.name) if not job.repeats][:1]
        if not (state and state.on and (left or runs or jobs)):
            raise Refusal(Note("nothing_to_extend", device=device.name))
        self._items.permitted([*runs, *jobs], person)
        notes: list[Note] = []
        if left and (on := device.step_for(Control.ON)):
            plan = Plan(
                (on.given({"for": round(left + by, 1)}),), "exact", text=f"extend {device.name}"
            )
            result = await self._engine.run(plan, person, confirmed=True)
            notes = [*result.notes, *(note for step in result.steps for note in step.notes)]
            if not (result.steps and result.steps[0].status == "done"):
                return StepResult(
                    action.step, "unknown" if result.outcome == "run" else "refused", tuple(notes)
                )
        for run in self._runs.listed:
            if device.name in run.started and not self._runs.is_flying(run.key):
                notes.append(describe_run(self._runs.postpone(run, by, device.name)))
        now = self._services.clock.now()
        for job in (job for job in jobs if not left or job.due < now + left):
            # Only this device's switch-off waits. The job's other steps keep their time.
            own = tuple(step for step in job.steps if device_of(step) == device.name)
            later = replace(job, due=job.due + by, steps=own)
            if others := tuple(step for step in job.steps if step not in own):
                self._jobs.put(replace(job, steps=others))
                later = replace(later, id=self._ledger.next_job_id(), name=None)
            self._jobs.put(later)
            notes.append(describe_job(later))
        return await self._items.stored(action, notes)

    def _running_device(self, person: Person) -> Device:
        """Of those on for a set time, the one that this person started last, or the only one."""
        config = self._services.config
        ending = {name for run in self._runs.listed for name in run.started}
        offs = (
            s for job in self._jobs.waiting if not job.repeats for s in self._steps.offs(job.steps)
        )
        ending.update(filter(None, map(device_of, offs)))
        timed = [
            name
            for name, device in config.devices.items()
            if (state := self._engine.state(name))
            and state.on
            and (self._items.time_left(device) or name in ending)
        ]
        if not timed:
            raise Refusal(Note("nothing_is_timed"))
        own = [name for name in self._owed.started_by(person) if name in timed]
        if own or len(timed) == 1:
            return config.devices[(own or timed)[0]]
        raise Missing("device", Note("which_device", choices=tuple(timed[:NAMED])), tuple(timed))
