"""Running one occurrence of a job, or saying why not."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping

from bridge.automation.background import Background
from bridge.automation.clock import Clock
from bridge.automation.reports import Report, result_notes, went_well
from bridge.commands import Note, Person, Plan, Question, Refusal, Result, Step, StepResult
from bridge.engine import Engine, Event, PresenceChanged
from bridge.store import Job

log = logging.getLogger(__name__)

GRACE = 60
"""Seconds by which a job may be late and still run."""
FIRST_CONTACT = 30
"""Seconds after the bridge starts in which a board that has not been seen yet is waited for."""
LOOKUP = 5

Directory = Mapping[str, Callable[[Person], Awaitable[Person | None]]]
"""By `Person.source`: that person with today's roles, or None if they have left."""


class Firing:
    def __init__(
        self, engine: Engine, clock: Clock, background: Background, directory: Directory
    ) -> None:
        self._engine = engine
        self._clock = clock
        self._background = background
        self._directory = directory
        self._began = clock.uptime()
        self._unseen = {name for name in engine.config.boards if not engine.presence(name).online}
        self._latest: dict[str, asyncio.Task[None]] = {}
        """By board or plugin. Jobs that share one keep their order; others hold nobody up."""
        self.withdrawn: set[int] = set()
        """The repeating jobs that have been cancelled, of which a run may be on its way."""
        engine.events.connect(self._on_event)

    def _on_event(self, event: Event) -> None:
        if isinstance(event, PresenceChanged) and event.presence.online:
            self._unseen.discard(event.board)

    def fire(self, job: Job, stops: int) -> None:
        """`stops` is the engine's count from when the job was taken, so a later stop voids it."""
        lanes = set(map(self._lane, job.steps))
        before = {self._latest[lane] for lane in lanes if lane in self._latest}
        expires = self._clock.uptime() + GRACE - (self._clock.now() - job.due)
        task = self._background.start(self._fire(job, stops, lanes, before, expires))
        self._latest.update(dict.fromkeys(lanes, task))

    def skip(self, job: Job, *why: Note) -> None:
        steps = tuple(StepResult(step, "skipped", why) for step in job.steps)
        self._engine.results.send(_plan(job), job.person, Result("refused", "job", steps))
        heading = Note("job_skipped", id=job.id, due=job.due, steps=job.steps[:10])
        self._engine.notices.send(Report((heading, *why), job.person.place))

    def _lane(self, step: Step) -> str:
        device = self._engine.config.devices.get(str(step.args.get("device")))
        return device.board if device else str(step.args.get("board", step.command))

    async def _fire(
        self, job: Job, stops: int, lanes: set[str], before: set[asyncio.Task[None]], expires: float
    ) -> None:
        try:
            self._check_names(job)
            person = await self._refreshed(job.person)
            if before:
                await asyncio.wait(before)
            patience = min(self._began + FIRST_CONTACT, expires)
            while lanes & self._unseen and self._clock.uptime() < patience:
                await self._clock.sleep(0.1)
            if self._clock.uptime() > expires:
                raise Refusal(Note("job_too_late", grace=GRACE))
            if job.id in self.withdrawn:
                return
            # A person confirmed their job when they made it. A rule never can.
            confirmed = person.source != "rule"
            result = await self._engine.run(_plan(job), person, stops=stops, confirmed=confirmed)
        except asyncio.CancelledError:
            log.warning("Job %d was cut short by the shutdown, and will not be run again.", job.id)
            raise
        except Refusal as refusal:
            self.skip(job, *refusal.notes)
        except Question as question:
            self.skip(job, Note("job_incomplete", name=question.argument))
        else:
            heading = _heading(job, result)
            self._engine.notices.send(Report((heading, *result_notes(result)), job.person.place))

    def _check_names(self, job: Job) -> None:
        """The gate would take a name, or a free pin, that has since gone to another device."""
        for step in job.steps:
            command, device = self._engine.catalog.get(step.command), step.args.get("device")
            if command is None:
                raise Refusal(Note("job_orphaned", name=step.command))
            if command.target and device and device not in self._engine.config.devices:
                raise Refusal(Note("job_orphaned", name=device))
            if command.target and "pin" in step.args:
                free = f"{step.args['board']}:{step.args['pin']}"
                if free not in self._engine.config.targets:
                    raise Refusal(Note("job_orphaned", name=free))

    async def _refreshed(self, person: Person) -> Person:
        if person.source not in self._directory:
            return person
        try:
            async with asyncio.timeout(LOOKUP):
                found = await self._directory[person.source](person)
        except Exception as error:
            # The plants must not go without water because Discord is down.
            log.warning("Using the stored roles of %s (%s).", person.name, type(error).__name__)
            return person
        if found is None:
            raise Refusal(Note("job_owner_left", person=person.name))
        return found


def _plan(job: Job) -> Plan:
    return Plan(job.steps, "job", text=f"job {job.id}")


def _heading(job: Job, result: Result) -> Note:
    if went_well(result):
        return Note("job_ran", id=job.id)
    if result.outcome == "run":
        return Note("job_went_wrong", id=job.id)
    return Note("job_skipped", id=job.id, due=job.due, steps=job.steps[:10])
