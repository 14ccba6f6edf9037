"""The jobs that are waiting.

Whatever could lead to an action (a new job, a `resume`, taking an occurrence) is on the disk before
it counts. Whatever prevents one (`stop`, `cancel`) counts at once, and is stored until that works.
"""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from bridge.automation.clock import BOOTING
from bridge.automation.reports import describe_job, job_name, run_name, when
from bridge.automation.runs import GRACE, Ending, Runs, new_key
from bridge.automation.services import Services
from bridge.automation.steps import device_of
from bridge.commands import SCHEDULE, Note, Person, Refusal, Step, parse_typed
from bridge.commands.timing import Every, TimeOfDay
from bridge.config.automation import Schedule
from bridge.engine import Action, Ticket
from bridge.engine.occurrences import counts_days, next_by_interval
from bridge.engine.timing import Timing, calendar_of, no_sun, wait_of
from bridge.store import Job, Run

log = logging.getLogger(__name__)

MAX_JOBS = 1000
REMEMBERED_RUNS = 31


def file_person(name: str) -> Person:
    """For a rule or a schedule. Whoever can edit devices.yaml owns the bridge."""
    return Person("rule", name, name, owner=True)


def timing_of(schedule: Schedule) -> Timing:
    return Timing.of({"at": schedule.at, "every": schedule.every, "date": schedule.date})


class Jobs:
    def __init__(self, services: Services, runs: Runs) -> None:
        self._services = services
        self._clock = services.clock
        self._ledger = services.ledger
        self._jobs = services.ledger.jobs
        self._runs = runs
        self._storing: set[int] = set()
        """New jobs that are not on the disk yet, and so do not count."""
        self._delays: set[int] = set()
        """Jobs whose delay began in this process, and so can be timed without the date."""
        self._aligned = False
        self.orphans: dict[int, str] = {}
        """Jobs that name a device or a command that has gone, with that name."""

    @property
    def waiting(self) -> tuple[Job, ...]:
        """The soonest first. Times that the clocks skip fall together, and keep their order."""
        return tuple(sorted(self._counting(), key=lambda job: (job.due, job.at or "", job.id)))

    def _counting(self) -> Iterator[Job]:
        return (job for job in self._jobs.rows.values() if job.id not in self._storing)

    @property
    def next_due(self) -> float | None:
        return min((job.due for job in self._runnable()), default=None)

    def load(self) -> None:
        """Fit the stored jobs to the set-up, at start-up and after a reload."""
        for job in self.waiting:
            if not _readable(job):
                self._ledger.mark_damaged(job.id)
                continue
            if job.confirmed is None:  # from 0.1.0, which asked whenever the file said so
                job = replace(job, confirmed=self._services.steps.needing_yes(job.steps))
            if job.repeats and counts_days(job):
                with suppress(Refusal):
                    if self._next(job, job.due - 1) != job.due:  # the zone or the place has changed
                        job = replace(job, due=self._next(job, min(job.due, self._clock.now())))
            self._jobs[job.id] = job
        for id_ in self._ledger.damaged_jobs:
            log.warning("Job %d is damaged in the database, and cannot run.", id_)
        self._load_schedules()
        gone = (
            (job.id, self._services.steps.missing(s)) for job in self.waiting for s in job.steps
        )
        self.orphans = {id_: name for id_, name in gone if name}

    def _load_schedules(self) -> None:
        config, now = self._services.config, self._clock.now()
        stored = {job.name: job for job in self.waiting if job.name}
        for name, job in stored.items():
            if name not in config.schedules:
                self.remove(job)
        for name, schedule in config.schedules.items():
            timing, old = timing_of(schedule), stored.get(name)
            lines = (parse_typed(config.catalog, line) for line in schedule.run)
            try:
                steps = self._services.steps.resolve(
                    replace(s, guard=schedule.only_if) for s in lines
                )
                same = old and (old.at, old.every, old.interval) == (
                    timing.at,
                    timing.every,
                    timing.interval,
                )
                if (
                    old
                    and same
                    and (timing.date == old.date or (timing.interval and not timing.date))
                ):
                    self._jobs[old.id] = replace(old, steps=steps)
                    continue
                job = self._new_job(timing, steps, file_person(name), now, old)
            except Refusal:  # its one date has passed; `check` names anything else
                if old:
                    self.remove(old)
                continue
            self._jobs[job.id] = replace(job, name=name, confirmed=())

    def _new_job(
        self,
        timing: Timing,
        steps: tuple[Step, ...],
        person: Person,
        now: float,
        old: Job | None = None,
    ) -> Job:
        due, date = timing.first(self._services.config, now), timing.date
        if timing.at and timing.interval:  # its days are counted from the first
            date = date or calendar_of(self._services.config).day_of(due, timing.at).isoformat()
        id_ = old.id if old else self._ledger.next_job_id()
        job = Job(id_, due, timing.at, timing.every, steps, person, (), timing.interval, date)
        return replace(job, held=old.held, paused_until=old.paused_until) if old else job

    def check_room(self, more: int) -> None:
        if len(self._jobs) + len(self._runs.listed) + more > MAX_JOBS:
            raise Refusal(Note("too_many_jobs", limit=MAX_JOBS))

    def check_not_running(self, steps: Iterable[Step]) -> None:
        """A second run of a scene, beside the first, would water everything twice."""
        scenes = {step.scene for step in steps if step.scene and wait_of(step) is not None}
        for run in self._runs.listed if scenes else ():
            running = run.steps + run.later
            if any(s.scene in scenes for s in running) and not self._services.steps.protects(
                running
            ):
                raise Refusal(Note("already_running", name=run_name(run), job=run.id))

    async def schedule(
        self, wanted: Sequence[Sequence[Action]], person: Person, ticket: Ticket
    ) -> Sequence[tuple[Note, ...]]:
        self._services.follow_clock()
        self.check_room(len(wanted))
        rule = self._runs.rule_with(ticket)
        jobs = [replace(self._from_actions(each, person), made_by=rule) for each in wanted]
        protects = all(self._services.steps.protects(job.steps) for job in jobs)
        self._jobs.update({job.id: job for job in jobs})
        self._storing.update(job.id for job in jobs)
        try:
            if protects or not ticket.void:
                await self._ledger.save()
            if ticket.void and not protects:
                raise Refusal(Note("voided_by_stop"))
            # The off that would have cancelled it by name has come and gone.
            for step in (step for job in jobs if not job.repeats for step in job.steps):
                if device_of(step) in ticket.switched_off and self._services.steps.starts(step):
                    raise Refusal(Note("voided_by_off", device=device_of(step)))
        except BaseException:
            for job in jobs:
                self._jobs.pop(job.id, None)
            self._ledger.save()
            raise
        finally:
            self._storing.difference_update(job.id for job in jobs)
        self._delays.update(job.id for job in jobs if job.at is None)
        self._services.changed.send()
        return [
            (Note("job_made", job=job.id, when=when(job)), *self._sunless(job, self._clock.now()))
            for job in jobs
        ]

    def _from_actions(self, actions: Sequence[Action], person: Person) -> Job:
        def bare(action: Action) -> Step:
            return action.step.without(*action.command.timing(action.step.args).keys() & SCHEDULE)

        timing = Timing.of(actions[0].command.timing(actions[0].step.args))
        steps = tuple(map(bare, actions))
        job = self._new_job(timing, steps, person, self._clock.now())
        return replace(job, confirmed=self._services.steps.needing_yes(steps))

    def drop_unstored(self) -> None:
        """For a stop, whose own write must not carry a job that it has voided."""
        for id_ in self._storing & self._jobs.keys():
            if not self._services.steps.protects(self._jobs[id_].steps):
                del self._jobs[id_]

    def put(self, job: Job) -> None:
        self._jobs[job.id] = job

    def remove(self, job: Job) -> None:
        del self._jobs[job.id]
        self._delays.discard(job.id)

    def will_start(self, device: str) -> tuple[Note, ...]:
        steps = self._services.steps
        jobs = [
            job
            for job in self._counting()
            if not job.repeats
            and any(device_of(s) == device and steps.starts(s) for s in job.steps)
        ]
        return tuple(
            Note("job_will_start", job=job.id, due=job.due, device=device)
            for job in sorted(jobs, key=lambda job: job.due)[:3]
        )

    def _runnable(self) -> Iterable[Job]:
        """On a date that is known to be wrong, 07:00 would come hours late."""
        if self._jobs and self._clock.uptime() < BOOTING and self._clock.awaits_network():
            return (job for job in self._counting() if job.id in self._delays)
        return self._counting()

    def tick(self) -> None:
        now = self._clock.now()
        self._realign(now)
        # Twice, after days of downtime: the runs that were missed, and then today's.
        while due := {job.id for job in self._runnable() if job.due <= now + 1e-6}:
            self._runs.launch([self._take(job, now) for job in self.waiting if job.id in due])

    def _take(self, job: Job, now: float) -> str:
        why = self._obstacle(job, now)
        if job.repeats:
            self.advance(job, spent=now - job.due <= GRACE)
        else:
            self._jobs.finish(job.id)
            self._delays.discard(job.id)
        run = Run(
            new_key(),
            job.steps,
            (),
            job.person,
            job.due,
            job.id,
            name=job.name,
            confirmed=job.confirmed or (),
            made_by=job.made_by,
        )
        schedule = self._services.config.schedules.get(job.name or "")
        topic = f"job {job.id}" if job.interval else None
        self._runs.add(
            run, tell=schedule is None or schedule.tell, topic=topic, repeats=job.repeats
        )
        if why:
            # That a paused job is skipped is no news to those who paused it.
            paused = job.held or job.paused_until > job.due
            self._runs.end(
                run.key,
                Ending(
                    (why,), tell=not (paused and job.repeats and (job.interval or not job.held))
                ),
            )
        return run.key

    def _obstacle(self, job: Job, now: float) -> Note | None:
        if job.spent_until > job.due:
            return Note("job_was_skipped")
        if job.held:
            return Note("job_is_held")
        if job.paused_until > job.due:
            return Note("job_is_paused")
        if now - job.due > GRACE:
            return Note("job_too_late", grace=GRACE)
        try:
            self.check_not_running(job.steps)
            for until in {str(step.args["until"]) for step in job.steps if "until" in step.args}:
                # Or a run that should be over by now would last until that time tomorrow.
                if (
                    until != job.at
                    and Timing(until).first(self._services.config, job.due - 1) <= now
                ):
                    return Note("job_is_over", until=until)
        except Refusal as refusal:
            return refusal.notes[0]
        return None

    def advance(self, job: Job, *, spent: bool) -> Job:
        """A repeating job, past its next occurrence."""
        if spent and job.at and counts_days(job):
            with suppress(Refusal):
                day = calendar_of(self._services.config).day_of(job.due, job.at)
                job = replace(job, fired=(*job.fired, day.isoformat())[-REMEMBERED_RUNS:])
        # Of the runs that were missed, only one may be made up for, and only within the grace.
        now = self._clock.now()
        try:
            due = self._next(job, max(job.due, now - GRACE if counts_days(job) else now))
        except Refusal as refusal:
            self._services.announce(
                Note("job_cannot_repeat", line=describe_job(job)),
                *refusal.notes,
                place=job.person.place,
            )
            due = max(job.due, now) + 86400
        later = self._jobs[job.id] = replace(job, due=due)
        if notes := self._sunless(later, job.due):
            self._services.announce(
                *notes, Note("job_next", name=job_name(job), due=due), place=job.person.place
            )
        return later

    def _sunless(self, job: Job, since: float) -> tuple[Note, ...]:
        if job.at and job.every and self._services.config.location:
            day = calendar_of(self._services.config).sunless(job.at, since, job.due, job.every)
            return (no_sun(job.at, day),) if day else ()
        return ()

    def _next(self, job: Job, after: float) -> float:
        if job.interval and not counts_days(job):
            return next_by_interval(job.due, job.interval, after)
        return calendar_of(self._services.config).next(job, after, job.fired)

    def on_date_set(self, jump: float) -> None:
        # Later on, a jump forward is more likely time that was lost, as in a paused VM.
        if jump < 0 or self._clock.uptime() < BOOTING:
            self._move(
                replace(job, due=job.due + jump)
                for job in self.waiting
                if job.id in self._delays or (jump < 0 and job.interval and not counts_days(job))
            )
        self._aligned = self._aligned and jump > 0

    def _realign(self, now: float) -> None:
        """A date that ran ahead has carried repeating jobs past their next real occurrence."""
        if self._aligned or self._clock.uptime() < BOOTING:
            return
        self._aligned = True
        moved = []
        for job in self.waiting:
            with suppress(Refusal):
                if job.repeats and counts_days(job) and (due := self._next(job, now)) < job.due:
                    moved.append(replace(job, due=due))
        self._move(moved)

    def _move(self, jobs: Iterable[Job]) -> None:
        if moved := list(jobs):
            for job in moved:
                # On the new date, what was spent lies as far from its next run as it did.
                shift = job.due - self._jobs[job.id].due if job.spent_until else 0
                self._jobs[job.id] = replace(job, spent_until=job.spent_until + shift)
                note = Note("job_moved", id=job.id, when=when(job))
                self._services.report(note, place=job.person.place)
            self._services.commit()


def _readable(job: Job) -> bool:
    try:
        at = job.at and TimeOfDay().read("at", job.at)
        every = job.every and Every().read("every", job.every)
    except Refusal:
        return False
    return (at, every) == (job.at, job.every) and bool(job.at or not job.every)
