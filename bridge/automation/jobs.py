"""The jobs that are waiting, and the pause that a `stop` puts on them.

Whatever could lead to an action (a new job, a `resume`, taking an occurrence) is on the disk before
it counts. Whatever prevents one (`stop`, `cancel`) counts at once, and is stored until that works.
"""

import asyncio
from collections.abc import Awaitable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from bridge.automation.clock import BOOTING, Clock
from bridge.automation.firing import GRACE, Firing
from bridge.automation.occurrences import date_of, next_occurrence
from bridge.automation.reports import Report, describe_job, when
from bridge.commands import SCHEDULE, Note, Person, Refusal
from bridge.engine import Action, Engine, Signal
from bridge.store import Job, JobStore, StoreError

MAX_JOBS = 1000
JUMP = 2
"""Seconds by which the two clocks must part for the date to count as having been set."""
REMEMBERED_RUNS = 31


class Jobs:
    """The engine's `Scheduler`."""

    def __init__(self, engine: Engine, store: JobStore, clock: Clock, firing: Firing) -> None:
        self.paused = False
        self.changed: Signal[[]] = Signal()
        self._engine = engine
        self._store = store
        self._clock = clock
        self._firing = firing
        self._jobs: dict[int, Job] = {}
        self._last_id = 0
        self._delays: set[int] = set()
        """Jobs whose delay began in this process, and so can be timed without the date."""
        self._offset = clock.now() - clock.uptime()
        self._aligned = False
        self._unsaved = False
        self._lock = asyncio.Lock()

    async def load(self) -> None:
        jobs, self.paused, self._last_id = await self._store.load()
        for job in jobs:
            if job.every and self._next(job, job.due - 1) != job.due:  # the time zone has changed
                job = replace(job, due=self._next(job, self._clock.now()))
            self._jobs[job.id] = job

    @property
    def waiting(self) -> tuple[Job, ...]:
        return tuple(sorted(self._jobs.values(), key=lambda job: (job.due, job.id)))

    async def schedule(self, actions: Sequence[Action], person: Person) -> tuple[Note, ...]:
        stops = self._engine.stops
        async with self._lock:
            self._unless_stopped(stops)
            if len(self._jobs) >= MAX_JOBS:
                raise Refusal(Note("too_many_jobs", limit=MAX_JOBS))
            self._follow_clock()
            job = self._new_job(actions, person)
            await self._save(job)
            self._unless_stopped(stops)  # whose own save, without this job, came after ours
            self._jobs[job.id] = job
        if job.at is None:
            self._delays.add(job.id)
        self.changed.send()
        made = Note("job_made", id=job.id, when=when(job))
        return (made, Note("job_held")) if job.every and self.paused else (made,)

    def _new_job(self, actions: Sequence[Action], person: Person) -> Job:
        after, at, every = actions[0].schedule
        steps = tuple(action.step.without(*SCHEDULE) for action in actions)
        self._last_id += 1
        now = self._clock.now()
        if isinstance(after, int | float):
            return Job(self._last_id, now + after, None, None, steps, person)
        job = Job(self._last_id, now, str(at), str(every) if every else None, steps, person)
        return replace(job, due=self._next(job, now))

    async def cancel(self, job: Job) -> tuple[Note, ...]:
        notes = [Note("job_cancelled", job=describe_job(job))]
        self._remove(job)
        if job.every:
            self._firing.withdrawn.add(job.id)
        self.changed.send()
        try:
            async with self._lock:
                await self._save()
        except StoreError as error:
            notes.append(Note("cancel_not_stored", error=str(error)))
        return tuple(notes)

    def halt(self) -> Awaitable[tuple[Note, ...]]:
        self.paused = True
        notes = []
        for job in self.waiting:
            if job.every is None:
                self._remove(job)
                notes.append(Note("job_cancelled", job=describe_job(job)))
        if self._jobs or self._engine.config.rules:
            notes += self.standing()
        saved = self._save()
        self.changed.send()

        async def stored() -> tuple[Note, ...]:
            try:
                await saved
            except StoreError as error:
                notes.append(Note("stop_not_stored", error=str(error)))
            return tuple(notes)

        return stored()

    async def resume(self) -> None:
        stops = self._engine.stops
        async with self._lock:
            self._unless_stopped(stops)
            await self._save(resumed=True)
            self._unless_stopped(stops)
            self.paused = False
        self.changed.send()

    def standing(self) -> tuple[Note, ...]:
        return (Note("automation_paused"),) if self.paused else ()

    async def keep_time(self) -> None:
        """Looks at least once a second, since the date can be set at any moment."""
        while True:
            async with self._lock:
                self._follow_clock()
                await self._take_due()
                await self.save_leftovers()
            now = self._clock.now()
            waits = (job.due - now for job in self._runnable())
            await self._clock.sleep(max(0, min([1, *waits])))

    async def save_leftovers(self) -> None:
        if self._unsaved:
            with suppress(StoreError):
                await self._save()

    def _runnable(self) -> Iterable[Job]:
        """On a date that is known to be wrong, 07:00 would come hours late."""
        if self._jobs and self._clock.uptime() < BOOTING and self._clock.awaits_network():
            return [job for job in self.waiting if job.id in self._delays]
        return self.waiting

    async def _take_due(self) -> None:
        now, stops = self._clock.now(), self._engine.stops
        due = [job for job in self._runnable() if job.due <= now]
        taken = []
        for job in due:
            why = None
            if now - job.due > GRACE:
                why = Note("job_too_late", grace=GRACE)
            elif job.every and self.paused:
                why = Note("automation_paused")
            self._advance(job, now, fired=why is None)
            if why:
                self._firing.skip(job, why)
            else:
                taken.append(job)
        if not due:
            return
        self.changed.send()
        failure = None
        try:
            await self._save()
        except StoreError as error:
            failure = Note("job_not_stored", error=str(error))
        for job in taken:
            # Unrecorded, a restart could run it again. That is the lesser harm only for an "off".
            if failure and not all(step.command.endswith(" off") for step in job.steps):
                self._firing.skip(job, failure)
            else:
                self._firing.fire(job, stops)

    def _advance(self, job: Job, now: float, *, fired: bool) -> None:
        if job.every is None:
            self._remove(job)
            return
        if fired:
            dates = (*job.fired, date_of(job.due, self._engine.config.zone))
            job = replace(job, fired=dates[-REMEMBERED_RUNS:])
        self._jobs[job.id] = replace(job, due=self._next(job, max(job.due, now - GRACE)))

    def _follow_clock(self) -> None:
        now, uptime = self._clock.now(), self._clock.uptime()
        jump, self._offset = now - uptime - self._offset, now - uptime
        booting = uptime < BOOTING
        moved = []
        # Later on, a jump forward is more likely time that was lost, as in a paused VM.
        if jump < -JUMP or (jump > JUMP and booting):
            moved += [replace(j, due=j.due + jump) for j in self.waiting if j.id in self._delays]
        self._aligned = self._aligned and jump >= -JUMP
        if not (self._aligned or booting):
            # A date that ran ahead has carried repeating jobs past their next real occurrence.
            self._aligned = True
            for job in self.waiting:
                if job.every and (due := self._next(job, now)) < job.due:
                    moved.append(replace(job, due=due))
        for job in moved:
            self._jobs[job.id] = job
            self._unsaved = True
            note = Note("job_moved", id=job.id, when=when(job))
            self._engine.notices.send(Report((note,), job.person.place))
        if moved:
            self.changed.send()

    def _next(self, job: Job, after: float) -> float:
        assert job.at
        return next_occurrence(after, job.at, job.every, self._engine.config.zone, job.fired)

    def _remove(self, job: Job) -> None:
        del self._jobs[job.id]
        self._delays.discard(job.id)

    def _unless_stopped(self, stops: int) -> None:
        if stops != self._engine.stops:
            raise Refusal(Note("voided_by_stop"))

    def _save(self, *new: Job, resumed: bool = False) -> asyncio.Future[None]:
        def ended(saving: asyncio.Future[None]) -> None:
            self._unsaved = saving.cancelled() or saving.exception() is not None

        saving = self._store.save((*self._jobs.values(), *new), paused=self.paused and not resumed)
        saving.add_done_callback(ended)
        return saving
