"""Jobs, scenes, rules, the history and plugins, joined to an engine."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from bridge.automation.agenda import AgendaItem, agenda
from bridge.automation.background import Background
from bridge.automation.clock import Clock
from bridge.automation.conductor import Conductor
from bridge.automation.cutouts import CutOuts
from bridge.automation.extend import Extend
from bridge.automation.history import History
from bridge.automation.items import Items
from bridge.automation.job_commands import JobCommands
from bridge.automation.jobs import Jobs
from bridge.automation.owed import OwedOffs
from bridge.automation.pausing import Pausing
from bridge.automation.plugins import serve_plugins
from bridge.automation.recorder import Recorder, Word
from bridge.automation.renames import Renames
from bridge.automation.rule_commands import RuleCommands
from bridge.automation.rules import Rules
from bridge.automation.runs import Runs
from bridge.automation.senses import Senses
from bridge.automation.services import TICK, Services
from bridge.commands.builtin import automation as commands
from bridge.engine import Engine
from bridge.store import Database, Job, Ledger, StoreError


class Automation:
    """The engine's `Scheduler`, and what front ends may see of it."""

    def __init__(self, services: Services, database: Database, *, simulated: bool) -> None:
        self._services = services
        self._database = database
        self._simulated = simulated
        self._senses = Senses(services)
        self._owed = OwedOffs(services)
        self._runs = Runs(services, self._senses, self._owed)
        self._jobs = Jobs(services, self._runs)
        self._rules = Rules(services, self._senses, self._runs)
        self._cut_outs = CutOuts(services, self._senses, self._runs)
        self._conductor = Conductor(
            services, self._senses, self._owed, self._runs, self._jobs, self._cut_outs, self._rules
        )
        self._items = Items(services, self._jobs, self._runs)
        self._pausing = Pausing(services, self._jobs, self._runs, self._items, self._rules)
        self.directory = services.directory
        """By source: a job's owner with today's roles, or None if they have left."""
        self.changed = services.changed
        """Sent when the `agenda` has changed."""
        self.conduct = self._conductor.conduct
        self.schedule = self._jobs.schedule
        self.will_start = self._jobs.will_start
        self.will_end = self._items.will_end
        self.halt = self._pausing.halt
        self.standing = self._pausing.standing

    @property
    def jobs(self) -> tuple[Job, ...]:
        """The soonest first."""
        return self._jobs.waiting

    @property
    def paused(self) -> bool:
        """Whether a stop has paused any rule or job."""
        return bool(self._pausing.held())

    @property
    def paused_until(self) -> float | None:
        """The end of the longest `pause`. Infinite if that lasts until `resume`."""
        now = self._services.clock.now()
        return max((job.paused_until for job in self.jobs if job.paused_until > now), default=None)

    def agenda(self) -> list[AgendaItem]:
        return list(agenda(self._services, self._jobs, self._runs, self._rules))

    def idle_for(self) -> float | None:
        """Seconds until a job, a `wait` or a rule's `hold` next falls due."""
        clock = self._services.clock
        due = (self._jobs.next_due, clock.now())
        wakes = (
            (moment, clock.uptime()) for moment in (self._runs.next_wake, self._rules.next_look)
        )
        return min((max(at - now, 0) for at, now in (due, *wakes) if at is not None), default=None)

    async def flush(self) -> None:
        await self._services.ledger.save()

    def start(self) -> None:
        """Let jobs and rules fire. Call it once the chats are listening for their reports."""
        self._services.started = True
        self._runs.recover()
        self._rules.look_again()
        self._services.background.start(self._keep_time())

    async def _keep_time(self) -> None:
        services = self._services
        while True:
            services.tick()
            if services.ledger.unsaved:
                services.ledger.save()
            idle = self.idle_for()
            await services.clock.sleep(TICK if idle is None else min(max(idle, 0.001), TICK))

    def _fit_to_setup(self) -> None:
        """At start-up, and after a reload."""
        services = self._services
        services.engine.gate.now = services.clock.now
        services.steps.reload()
        renames = Renames(services.config, services.ledger)
        renames.apply()
        renames.apply_to_history(self._database, simulated=self._simulated)
        self._senses.reload()
        self._cut_outs.reload()
        self._jobs.load()
        self._rules.load()
        if services.ledger.stopped_before_upgrade:
            services.ledger.stopped_before_upgrade = False
            self._pausing.hold_all()
        services.commit()

    async def attach(self, stack: AsyncExitStack) -> None:
        services, engine = self._services, self._services.engine
        await services.ledger.load()
        self._fit_to_setup()
        stack.push_async_callback(self._save_leftovers)
        stack.push_async_callback(services.background.close)
        for part in (self._senses, self._owed, self._cut_outs, self._rules):
            stack.callback(engine.hub.events.connect(part.on_event))
        stack.callback(engine.hub.moving.connect(self._conductor.on_moving))
        stack.callback(engine.hub.moved.connect(self._conductor.on_moved))
        stack.callback(engine.hub.reloaded.connect(self._fit_to_setup))
        self._conductor.moving.connect(self._rules.on_moving)
        self._conductor.moved.connect(self._rules.on_moved)
        for tick in (
            self._owed.tick,
            self._runs.tick,
            self._jobs.tick,
            self._rules.tick,
            self._cut_outs.look,
        ):
            services.ticked.connect(tick)
        services.date_set.connect(self._jobs.on_date_set)
        services.date_set.connect(self._owed.on_date_set)
        engine.scheduler = self
        jobs = JobCommands(services, self._jobs, self._runs, self._items)
        rules = RuleCommands(services, self._rules, self._runs)
        for command, handler in (
            (commands.jobs, jobs.show),
            (commands.cancel, jobs.cancel),
            (commands.skip, jobs.skip),
            (commands.pause, jobs.pause),
            (commands.resume, self._pausing.resume),
            (
                commands.extend,
                Extend(services, self._jobs, self._runs, self._items, self._owed).serve,
            ),
            (commands.rule_add, rules.add),
            (commands.rules, rules.show),
            (commands.rule_remove, rules.remove),
        ):
            engine.serve(command.name, handler)

    async def _save_leftovers(self) -> None:
        if self._services.ledger.unsaved:
            with suppress(StoreError):
                await self.flush()


@asynccontextmanager
async def automate(
    engine: Engine,
    database: Database,
    *,
    simulated: bool,
    word: Word,
    clock: Clock | None = None,
) -> AsyncIterator[Automation]:
    """Enter it before the fleet starts. `word` turns a note into the text that history keeps."""
    clock, background = clock or Clock(), Background()
    recorder = Recorder(engine, database, clock, word, simulated=simulated)
    ledger = Ledger(database, simulated=simulated)
    ledger.history = recorder.take_entries
    automation = Automation(
        Services(engine, ledger, clock, background), database, simulated=simulated
    )
    async with AsyncExitStack() as stack:
        stack.push_async_callback(recorder.flush)
        stack.callback(engine.hub.results.connect(recorder.on_result))
        stack.callback(engine.hub.notices.connect(recorder.on_notice))
        stack.callback(engine.hub.events.connect(recorder.on_event))
        engine.serve(
            commands.history.name, History(engine, database, recorder, clock, simulated).serve
        )
        stack.enter_context(serve_plugins(engine, background))
        await automation.attach(stack)
        background.start(recorder.keep_writing())
        yield automation
