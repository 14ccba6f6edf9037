"""What a job command is about: choosing among waiting jobs and running scenes, and naming them."""

from collections.abc import Iterable, Sequence
from itertools import islice

from bridge.automation.agenda import brief
from bridge.automation.jobs import Jobs
from bridge.automation.reports import (
    describe_job,
    describe_run,
    job_name,
    run_name,
)
from bridge.automation.runs import Runs
from bridge.automation.services import Services
from bridge.automation.steps import device_of, same_person
from bridge.commands import Note, Person, Refusal, Step, StepResult, fold, suggest
from bridge.commands.builtin.automation import ALL
from bridge.config import Device
from bridge.devices import Control
from bridge.engine import Action, Missing
from bridge.store import Job, Run

NAMED = 25

Item = Job | Run
"""A job that is waiting, or a run that is under way."""


def steps_of(item: Item) -> tuple[Step, ...]:
    return item.steps if isinstance(item, Job) else item.steps + item.later


def describe_item(item: Item) -> Note:
    return describe_job(item) if isinstance(item, Job) else describe_run(item)


def name_of(item: Item) -> Note:
    return job_name(item) if isinstance(item, Job) else run_name(item)


def concerns(item: Item, device: str) -> bool:
    running = isinstance(item, Run) and device in item.started
    return running or any(device_of(step) == device for step in steps_of(item))


def at_most(notes: Iterable[Note]) -> tuple[Note | str, ...]:
    named = tuple(notes)
    return named if len(named) <= NAMED else (*named[:NAMED], f"+{len(named) - NAMED}")


class Items:
    def __init__(self, services: Services, jobs: Jobs, runs: Runs) -> None:
        self._services = services
        self._engine = services.engine
        self._steps = services.steps
        self._jobs = jobs
        self._runs = runs

    @property
    def all(self) -> list[Item]:
        return [*self._runs.listed, *self._jobs.waiting]

    def select(self, action: Action, person: Person, items: Sequence[Item]) -> Sequence[Item]:
        """Those that the `job` argument means. Without it, the asker's last one."""
        said = action.step.args.get("job")
        if isinstance(said, int):
            if found := [item for item in items if item.id == said]:
                return found
            raise Refusal(Note("unknown_job", id=said))
        if said is not None and said != ALL:
            return self._named(str(said), items)
        if not items:
            raise Refusal(Note("no_jobs"))
        if said == ALL:
            return items
        if own := [item for item in items if same_person(item.person, person)]:
            return [max(own, key=lambda item: item.id or 0)]
        config, now = self._services.config, self._services.clock.now()
        labels = {str(item.id): brief(item, config, now) for item in items[:NAMED]}
        listing = tuple(map(describe_item, items[:NAMED]))
        raise Missing("job", Note("which_job", jobs=listing), tuple(labels), labels=labels)

    def _named(self, said: str, items: Sequence[Item]) -> Sequence[Item]:
        config = self._services.config
        device, scene = config.device_names.get(fold(said)), config.scene_names.get(fold(said))
        found = [
            item
            for item in items
            if fold(item.name or "") == fold(said)
            or (device and concerns(item, device))
            or (scene and any(step.scene == scene for step in steps_of(item)))
        ]
        # "Cancel the morning cycle" is about the one that is running, and not about tomorrow's.
        running = [item for item in found if isinstance(item, Run) and not device]
        if found:
            return running or found
        if device or scene:
            raise Refusal(Note("no_jobs_for", device=device or scene))
        known = (*config.devices, *config.scenes, *config.schedules)
        raise Refusal(Note("unknown_job", id=said), *suggest(said, known))

    def permitted(
        self, items: Sequence[Item], person: Person
    ) -> tuple[Sequence[Item], Sequence[Note]]:
        """Those that this person may change, and a note that names the others."""
        allowed: list[Item] = []
        refused: list[tuple[Item, tuple[Note, ...]]] = []
        for item in items:
            running = self._offs_of(item.started) if isinstance(item, Run) else ()
            if why := self._steps.forbidden((*steps_of(item), *running), person):
                refused.append((item, why))
            else:
                allowed.append(item)
        if refused and not allowed:
            raise Refusal(*refused[0][1])
        left = at_most(name_of(item) for item, _ in refused)
        return allowed, [Note("jobs_not_yours", what=left)] if left else []

    def _offs_of(self, names: Iterable[str]) -> Sequence[Step]:
        devices = filter(None, map(self._services.config.targets.get, names))
        return [step for device in devices if (step := device.step_for(Control.OFF))]

    async def stored(
        self, action: Action, notes: Sequence[Note], *, restrains: bool = False
    ) -> StepResult:
        unsaved = await self._services.store(restrains=restrains)
        return StepResult(action.step, "done", (*notes, *unsaved))

    def off_jobs(self, device: str) -> Sequence[Job]:
        return [job for job in self._jobs.waiting if self._switches_off(job, device)]

    def will_end(self, device: str) -> tuple[Note, ...]:
        once = (item for item in self.all if not (isinstance(item, Job) and item.repeats))
        ending = (item for item in once if self._switches_off(item, device))
        return tuple(map(describe_item, islice(ending, 3)))

    def _switches_off(self, item: Item, device: str) -> bool:
        return concerns(item, device) and device in map(device_of, self._steps.offs(steps_of(item)))

    def tell_owner(self, item: Item, by: Person) -> None:
        if item.person.source != "rule" and not same_person(item.person, by):
            note = Note("cancelled_by", person=by.name, line=describe_item(item))
            self._services.report(note, place=item.person.place)

    def time_left(self, device: Device) -> float | None:
        """Of a `for` that the device is timing itself."""
        state = self._engine.state(device.name)
        if state is None or not state.on or state.capped or state.remaining is None:
            return None
        return max(state.remaining - state.age, 0)
