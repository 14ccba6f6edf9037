"""`jobs`, `cancel`, `skip`, `pause`, `resume` and `extend`, and what a stop does to jobs."""

import math
from collections.abc import Awaitable, Iterable, Iterator, Sequence
from dataclasses import replace

from bridge.automation.jobs import Jobs
from bridge.automation.owed import OwedOffs
from bridge.automation.reports import (
    describe_job,
    describe_owed,
    describe_run,
    job_name,
    pause_of,
    run_name,
    scene_of,
    what,
    when,
)
from bridge.automation.rules import Rules, Watch
from bridge.automation.runs import Ending, Runs
from bridge.automation.services import Services
from bridge.automation.steps import device_of, same_person, spared_by_stop, switches_on
from bridge.commands import Note, Person, Plan, Refusal, Step, StepResult, fold, suggest
from bridge.commands.builtin.automation import ALL
from bridge.config import Device
from bridge.devices import Control
from bridge.engine import Action, Missing, Unconfirmed, describe
from bridge.store import Job, Run, StoreError

NAMED = 25

Item = Job | Run
"""A job that is waiting, or a run that is under way."""


def _steps(item: Item) -> tuple[Step, ...]:
    return item.steps if isinstance(item, Job) else item.steps + item.later


def _describe(item: Item) -> Note:
    return describe_job(item) if isinstance(item, Job) else describe_run(item)


def _name(item: Item) -> Note:
    return job_name(item) if isinstance(item, Job) else run_name(item)


def _concerns(item: Item, device: str) -> bool:
    running = isinstance(item, Run) and device in item.started
    return running or any(device_of(step) == device for step in _steps(item))


def _names(notes: Iterable[Note]) -> tuple[Note | str, ...]:
    named = tuple(notes)
    return named if len(named) <= NAMED else (*named[:NAMED], f"+{len(named) - NAMED}")


class JobCommands:
    def __init__(
        self, services: Services, jobs: Jobs, runs: Runs, rules: Rules, owed: OwedOffs
    ) -> None:
        self._services = services
        self._engine = services.engine
        self._ledger = services.ledger
        self._steps = services.steps
        self._jobs = jobs
        self._runs = runs
        self._rules = rules
        self._owed = owed

    @property
    def _items(self) -> list[Item]:
        return [*self._runs.listed, *self._jobs.waiting]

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
            yield Note("automation_paused", what=_names(held))
        paused: dict[float, list[Note]] = {}
        for job in self._ledger.jobs.rows.values():
            if job.paused_until > now:
                paused.setdefault(job.paused_until, []).append(job_name(job))
        for end, names in paused.items():
            until = (
                Note("paused_until_resume") if end == math.inf else Note("paused_until", end=end)
            )
            yield Note("jobs_paused", what=_names(names), until=until)
        for id_, name in self._jobs.orphans.items():
            if id_ in self._ledger.jobs:
                yield Note("job_has_no_device", id=id_, name=name)
        yield from (Note("job_damaged", id=id_) for id_ in sorted(self._ledger.damaged_jobs))
        for key, why in self._rules.unusable.items():
            yield Note("rule_unusable", id=key, why=why)

    async def show(self, action: Action, person: Person) -> StepResult:
        device, now = action.device, self._services.clock.now()
        notes = []
        if device and (state := self._engine.state(device.name)):
            notes.append(describe(device, state))
        items = [item for item in self._items if device is None or _concerns(item, device.name)]
        for item in items:
            pause = pause_of(item, now) if isinstance(item, Job) else None
            notes.append(
                Note("line_paused", line=_describe(item), pause=pause) if pause else _describe(item)
            )
        if not items:
            notes.append(Note("no_jobs_for", device=device.name) if device else Note("no_jobs"))
        if device is None:
            notes += [describe(d, self._engine.state(d.name)) for d in self._on_timers()]
        return StepResult(action.step, "done", (*notes, *self.standing()))

    def _time_left(self, device: Device) -> float | None:
        """Of a `for` that the device is timing itself."""
        state = self._engine.state(device.name)
        if state is None or not state.on or state.capped or state.remaining is None:
            return None
        return max(state.remaining - state.age, 0)

    def _on_timers(self) -> Sequence[Device]:
        return [d for d in self._services.config.targets.values() if self._time_left(d)]

    def _select(self, action: Action, person: Person, items: Sequence[Item]) -> Sequence[Item]:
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
        labels = {str(item.id): _label(item) for item in items[:NAMED]}
        listing = tuple(map(_describe, items[:NAMED]))
        raise Missing("job", Note("which_job", jobs=listing), tuple(labels), labels=labels)

    def _named(self, said: str, items: Sequence[Item]) -> Sequence[Item]:
        config = self._services.config
        device, scene = config.device_names.get(fold(said)), config.scene_names.get(fold(said))
        found = [
            item
            for item in items
            if fold(item.name or "") == fold(said)
            or (device and _concerns(item, device))
            or (scene and any(step.scene == scene for step in _steps(item)))
        ]
        if found:
            return found
        if device or scene:
            raise Refusal(Note("no_jobs_for", device=device or scene))
        known = (*config.devices, *config.scenes, *config.schedules)
        raise Refusal(Note("unknown_job", id=said), *suggest(said, known))

    def _permitted(
        self, items: Sequence[Item], person: Person
    ) -> tuple[Sequence[Item], Sequence[Note]]:
        """Those that this person may change, and a note that names the others."""
        allowed: list[Item] = []
        refused: list[tuple[Item, tuple[Note, ...]]] = []
        for item in items:
            running = self._offs_of(item.started) if isinstance(item, Run) else ()
            if why := self._steps.forbidden((*_steps(item), *running), person):
                refused.append((item, why))
            else:
                allowed.append(item)
        if refused and not allowed:
            raise Refusal(*refused[0][1])
        left = _names(_name(item) for item, _ in refused)
        return allowed, [Note("jobs_not_yours", what=left)] if left else []

    def _offs_of(self, names: Iterable[str]) -> Sequence[Step]:
        devices = filter(None, map(self._services.config.targets.get, names))
        return [step for device in devices if (step := device.step_for(Control.OFF))]

    async def _stored(self, action: Action, notes: Sequence[Note]) -> StepResult:
        try:
            await self._services.commit()
        except StoreError as error:
            notes = [*notes, Note("cancel_not_stored", error=str(error))]
        return StepResult(action.step, "done", tuple(notes))

    async def cancel(self, action: Action, person: Person) -> StepResult:
        said = action.step.args.get("job")
        if isinstance(said, int) and said in self._ledger.damaged_jobs:
            self._ledger.delete_damaged(said)
            return await self._stored(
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
        items, left = self._permitted(self._select(action, person, [*self._items, *due]), person)
        fixed = [item for item in items if isinstance(item, Job) and item.name]
        in_file = [Note("jobs_in_file", what=_names(map(_name, fixed)))] if fixed else []
        ids = {item.id for item in items}
        runs = [run for run in self._runs.active if run.id in ids or run.job in ids]
        if len(fixed) == len(items) and not runs:
            raise Refusal(*in_file)
        notes = [Note("job_cancelled", line=_describe(item)) for item in items if item not in fixed]
        notes += [
            Note("job_cancelled", line=describe_run(r)) for r in runs if r.id and r.id not in ids
        ]
        why = (Note("ended_by_cancel", person=person.name),)
        for run in runs:
            self._runs.end(run.key, Ending(why, lambda action: False, undo=True, tell=False))
        for item in items:
            if isinstance(item, Job) and not item.name:
                self._jobs.remove(item)
            if item not in fixed:
                self._tell_owner(item, person)
        return await self._stored(action, [*notes, *self._left_on(items), *in_file, *left])

    def _left_on(self, cancelled: Sequence[Item]) -> Iterator[Note]:
        """A device that was counting on one of these for its switch-off."""
        jobs = (item for item in cancelled if isinstance(item, Job) and not item.name)
        ended = {device_of(step) for job in jobs for step in self._steps.offs(job.steps)}
        for name in filter(None, ended):
            state = self._engine.state(name)
            if state and state.on and state.remaining is None and not self._off_jobs(name):
                yield Note("now_stays_on", device=name)

    def _off_jobs(self, device: str) -> Sequence[Job]:
        jobs = (job for job in self._jobs.waiting if _concerns(job, device))
        return [job for job in jobs if device in map(device_of, self._steps.offs(job.steps))]

    def _tell_owner(self, item: Item, by: Person) -> None:
        if item.person.source != "rule" and not same_person(item.person, by):
            note = Note("cancelled_by", person=by.name, line=_describe(item))
            self._services.report(note, place=item.person.place)

    def _starting(self, jobs: Sequence[Item]) -> tuple[Sequence[Job], Sequence[Note]]:
        """Those that start something, and a note that names the switch-offs, which go ahead."""
        offs = [job for job in jobs if self._steps.protects(_steps(job))]
        notes = [Note("offs_go_ahead", what=_names(map(_name, offs)))] if offs else []
        return [job for job in jobs if isinstance(job, Job) and job not in offs], notes

    async def skip(self, action: Action, person: Person) -> StepResult:
        said = action.step.args.get("job")
        running = [run for run in self._runs.listed if run.id == said]
        if running:
            return await self.cancel(action, person)
        chosen, left = self._permitted(self._select(action, person, self._jobs.waiting), person)
        jobs, offs = self._starting(chosen)
        if not jobs and said != ALL:  # a switch-off is skipped only if nothing else can be meant
            jobs, offs = [job for job in chosen if isinstance(job, Job)], []
        notes = []
        for job in jobs:
            notes.append(Note("job_skips", name=job_name(job), what=what(job.steps), due=job.due))
            if job.name and not job.repeats:  # devices.yaml would bring it back
                self._jobs.put(replace(job, paused_until=job.due + 1))
            elif later := self._jobs.advance(job, spent=True):
                notes.append(Note("job_next", name=job_name(job), due=later.due))
        return await self._stored(action, [*notes, *offs, *left])

    async def pause(self, action: Action, person: Person) -> StepResult:
        whole = replace(action, step=action.step.given({"job": action.step.args.get("job", ALL)}))
        chosen, left = self._permitted(self._select(whole, person, self._jobs.waiting), person)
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
        notes = [Note("jobs_paused", what=_names(map(job_name, jobs)), until=until), *offs, *left]
        if running := [run for run in self._runs.listed if not self._steps.protects(_steps(run))]:
            notes.append(Note("runs_go_on", what=_names(map(run_name, running))))
        return await self._stored(action, notes)

    async def resume(self, action: Action, person: Person) -> StepResult:
        """A bare one ends a stop's pause first, and only if there is none a rain delay."""
        said, now = action.step.args.get("job"), self._services.clock.now()
        ticket = self._engine.stop.ticket()
        watches: Sequence[Watch] = self._rules.held
        chosen: Sequence[Item] = self._jobs.waiting
        if said not in (None, ALL):
            watches = [watch for watch in watches if fold(watch.name) == fold(str(said))]
            chosen = [] if watches else self._select(action, person, chosen)
        jobs = [job for job in chosen if isinstance(job, Job) and job.held]
        delays = said is not None or not (jobs or watches)
        jobs += [
            j
            for j in chosen
            if isinstance(j, Job) and delays and j.paused_until > now and not j.held
        ]
        for steps in (*(job.steps for job in jobs), *(watch.steps for watch in watches)):
            self._steps.check_permission(steps, person)
        notes: list[Note] = []
        if jobs or watches:
            for job in jobs:
                until = 0 if delays else job.paused_until
                self._jobs.put(replace(job, held=False, paused_until=until))
            self._rules.release(watches)
            stored = await self._stored(action, [])
            if ticket.void:
                raise Refusal(Note("voided_by_stop"))
            self._rules.look_again()
            names = [*(Note("named_rule", name=w.name) for w in watches), *map(job_name, jobs)]
            notes += [Note("automation_resumed", what=_names(names)), *stored.notes]
        if said in (None, ALL):
            notes += await self._engine.stop.resume(person)
        return StepResult(
            action.step, "done", (*(notes or [Note("nothing_paused")]), *self.standing())
        )

    async def extend(self, action: Action, person: Person) -> StepResult:
        by = action.step.args["by"]
        assert isinstance(by, int | float)
        device = action.device or self._running_device(person)
        off = device.step_for(Control.OFF)
        self._steps.check_permission([off] if off else [], person)
        if device.confirm and not action.confirmed:
            raise Unconfirmed(Note("confirm_device", device=device.name))
        left, state = self._time_left(device), self._engine.state(device.name)
        runs = [run for run in self._runs.listed if device.name in run.started]
        jobs = [job for job in self._off_jobs(device.name) if not job.repeats][:1]
        if not (state and state.on and (left or runs or jobs)):
            raise Refusal(Note("nothing_to_extend", device=device.name))
        self._permitted([*runs, *jobs], person)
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
        for job in jobs if not left else ():
            # Only this device's switch-off waits. The job's other steps keep their time.
            own = tuple(step for step in job.steps if device_of(step) == device.name)
            later = replace(job, due=job.due + by, steps=own)
            if others := tuple(step for step in job.steps if step not in own):
                self._jobs.put(replace(job, steps=others))
                later = replace(later, id=self._ledger.next_job_id(), name=None)
            self._jobs.put(later)
            notes.append(describe_job(later))
        return await self._stored(action, notes)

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
            and (self._time_left(device) or name in ending)
        ]
        if not timed:
            raise Refusal(Note("nothing_is_timed"))
        own = [name for name in self._owed.started_by(person) if name in timed]
        if own or len(timed) == 1:
            return config.devices[(own or timed)[0]]
        raise Missing("device", Note("which_device", choices=tuple(timed[:NAMED])), tuple(timed))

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
            if run.started or not self._steps.protects(_steps(run)):
                self._runs.halt(run.key, stopper)
                if run.id and not (
                    run.key in self._ledger.runs and self._steps.protects(_steps(run))
                ):
                    notes.append(Note("job_cancelled", line=describe_run(run)))
        for job in self._jobs.waiting:
            if job.repeats or job.name or not self._stop_takes(job, stopper):
                continue
            self._jobs.remove(job)
            notes.append(Note("job_cancelled", line=describe_job(job)))
            self._tell_owner(job, stopper)
            # The stop has not switched these off, so their switch-offs are still wanted.
            if offs := self._steps.offs(
                job.steps, wanted=lambda a: bool(a.device and spared_by_stop(a.device))
            ):
                self._jobs.put(replace(job, steps=offs))
        if left := [item for item in self._items if not (isinstance(item, Job) and item.held)]:
            notes.append(Note("jobs_outlast_stop", what=_names(map(_name, left))))
        if held := self.held():
            notes.append(Note("automation_paused", what=_names(held)))
        saved = self._services.commit()

        async def stored() -> tuple[Note, ...]:
            try:
                await saved
            except StoreError as error:
                notes.append(Note("stop_not_stored", error=str(error)))
            return tuple(notes)

        return stored()


def _label(item: Item) -> Note:
    steps = _steps(item)
    doing = item.name or scene_of(steps) or what(steps[:1], plain=True)
    return Note(
        "agenda_line",
        what=doing,
        when=when(item) if isinstance(item, Job) else Note("run_next", due=item.due),
    )
