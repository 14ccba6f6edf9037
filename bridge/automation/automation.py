"""Jobs, rules, the history and plugins, joined to an engine."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import AsyncExitStack, asynccontextmanager

from bridge.automation.background import Background
from bridge.automation.clock import Clock
from bridge.automation.firing import Firing
from bridge.automation.history import History
from bridge.automation.jobs import Jobs
from bridge.automation.plugins import serve_plugins
from bridge.automation.recorder import Recorder
from bridge.automation.reports import describe_job
from bridge.automation.rules import Rules
from bridge.commands import Note, Person, Refusal, Step, StepResult
from bridge.engine import Action, Engine
from bridge.store import Database, Job, JobStore


class Automation:
    def __init__(
        self, engine: Engine, store: JobStore, clock: Clock, background: Background
    ) -> None:
        self.directory: dict[str, Callable[[Person], Awaitable[Person | None]]] = {}
        """By source: a job's owner with today's roles, or None if they have left."""
        self._engine = engine
        self._background = background
        self._jobs = Jobs(engine, store, clock, Firing(engine, clock, background, self.directory))
        self._rules = Rules(
            engine, store, clock, background, lambda: self._started and not self.paused
        )
        self._started = False
        self.changed = self._jobs.changed
        """Sent when `jobs` or `paused` has changed."""

    @property
    def jobs(self) -> tuple[Job, ...]:
        """The soonest first."""
        return self._jobs.waiting

    @property
    def paused(self) -> bool:
        return self._jobs.paused

    def start(self) -> None:
        """Let jobs and rules fire. Call it once the chats are listening for their reports."""
        self._started = True
        self._background.start(self._jobs.keep_time())
        self._rules.look_again(rearm=False)

    async def attach(self, stack: AsyncExitStack) -> None:
        await self._jobs.load()
        await self._rules.load()
        stack.push_async_callback(self._jobs.save_leftovers)
        stack.push_async_callback(self._background.close)
        stack.callback(self._engine.events.connect(self._rules.on_event))
        self._engine.scheduler = self._jobs
        self._engine.serve("jobs", self._list)
        self._engine.serve("cancel", self._cancel)
        self._engine.serve("resume", self._resume)

    async def _list(self, action: Action, person: Person) -> StepResult:
        notes = tuple(map(describe_job, self.jobs)) or (Note("no_jobs"),)
        return StepResult(action.step, "done", notes + self._jobs.standing())

    async def _cancel(self, action: Action, person: Person) -> StepResult:
        number = action.step.args["job"]
        job = next((job for job in self.jobs if job.id == number), None)
        if job is None:
            raise Refusal(Note("unknown_job", id=number))
        self._check_permission(job.steps, person)
        return StepResult(action.step, "done", await self._jobs.cancel(job))

    async def _resume(self, action: Action, person: Person) -> StepResult:
        if not self.paused:
            return StepResult(action.step, "done", (Note("nothing_paused"),))
        self._check_permission((s for job in self.jobs if job.every for s in job.steps), person)
        self._check_permission(self._rules.steps(), person)
        await self._jobs.resume()
        self._rules.look_again(rearm=True)
        return StepResult(action.step, "done", (Note("automation_resumed"),))

    def _check_permission(self, steps: Iterable[Step], person: Person) -> None:
        """Only that: a job that the gate would now refuse for other reasons can be cancelled."""
        for step in steps:
            command = self._engine.catalog.get(step.command)
            if command and command.effect != "reads":
                device = self._engine.config.devices.get(str(step.args.get("device")))
                self._engine.gate.check_permission(command, device, person)


@asynccontextmanager
async def automate(
    engine: Engine,
    database: Database,
    *,
    simulated: bool,
    word: Callable[[Note], str],
    clock: Clock | None = None,
) -> AsyncIterator[Automation]:
    """Enter it before the fleet starts. `word` turns a note into the text that history keeps."""
    clock, background = clock or Clock(), Background()
    recorder = Recorder(engine, database, clock, word, simulated=simulated)
    automation = Automation(engine, JobStore(database, simulated=simulated), clock, background)
    async with AsyncExitStack() as stack:
        stack.push_async_callback(recorder.flush)
        stack.callback(engine.results.connect(recorder.on_result))
        stack.callback(engine.notices.connect(recorder.on_notice))
        stack.callback(engine.events.connect(recorder.on_event))
        engine.serve("history", History(engine.config, database, recorder, clock, simulated).serve)
        stack.enter_context(serve_plugins(engine, background))
        await automation.attach(stack)
        background.start(recorder.keep_writing())
        yield automation
