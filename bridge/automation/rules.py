"""Rules: a condition that comes true sets off a plan, once for each crossing.

A rule fires only on fresh readings. When a `hold` or a `cooldown` ends, or on `resume`, its sensors
are asked again, so that nothing is ever decided from memory.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from bridge.automation.jobs import file_person
from bridge.automation.loops import Loops
from bridge.automation.reports import Report, result_notes, went_well
from bridge.automation.runs import Ending, Runs, new_key
from bridge.automation.senses import FRESH, Senses, stands_for
from bridge.automation.sensor_alerts import SensorAlerts
from bridge.automation.services import Services
from bridge.automation.steps import device_of, switches_on
from bridge.automation.watch import Watch, chat_name, tell_authors
from bridge.commands import (
    Note,
    Plan,
    Refusal,
    Result,
    Step,
    StepResult,
    parse_typed,
)
from bridge.config.automation import Alert, Test
from bridge.config.conditions import parse_condition
from bridge.devices import Control
from bridge.engine import Action, Event, PresenceChanged, StateChanged
from bridge.engine.timing import wait_of
from bridge.store import RuleMemory, Run

RETRY = 60
"""Seconds after which a rule that was refused tries again."""

_DROPPED = ("link_loss", "settings")
"""Causes by which a board switches off what is still wanted. A restart shows as its return."""


class Rules:
    def __init__(self, services: Services, senses: Senses, runs: Runs) -> None:
        self.watches: dict[str, Watch] = {}
        self.unusable: dict[str, tuple[Note, ...]] = {}
        """Rules from the chat that the set-up has outgrown, by their key, with the reason."""
        self._services = services
        self._clock = services.clock
        self._memory = services.ledger.rules
        self._senses = senses
        self._runs = runs
        self._loops = Loops()
        self._by_subject: dict[tuple[bool, str], list[Watch]] = {}
        """By whether the subject is a board, and its name."""
        self._polled: list[Watch] = []
        self._alarms: dict[str, Watch] = {}
        self._sensor_alerts = SensorAlerts(services, senses)

    def load(self) -> None:
        """At start-up, after a reload, and when a rule is added or removed in the chat."""
        before, self.watches, self.unusable = self.watches, {}, {}
        self._by_subject, self._polled = {}, []
        for watch in self._defined():
            if (old := before.get(watch.name)) and old.definition == watch.definition:
                watch = old
            self._take_up(watch, fresh=watch is not old)
        kept = {*self.watches, *map(chat_name, self.unusable)}
        for name in self._memory.keys() - kept:
            del self._memory[name]
        self._alarms = {name: w for name, w in self._alarms.items() if self.watches.get(name) is w}
        for watch in self.watches.values():
            if watch is not before.get(watch.name):
                self._consider(watch)

    def _defined(self) -> Iterator[Watch]:
        config, steps = self._services.config, self._services.steps
        for rule in config.rules.values():
            typed = tuple(parse_typed(config.catalog, line) for line in rule.run)
            person = file_person(rule.name)
            yield Watch(
                rule.name,
                rule.condition,
                steps.resolve(typed),
                person,
                rule.hold,
                rule.cooldown,
                rule.tell,
            )
        for key, chat in self._services.ledger.chat_rules.items():
            try:
                condition = parse_condition(chat.when, config)
            except Refusal as refusal:
                self.unusable[key] = refusal.notes
                continue
            tell = Alert(channel=chat.person.place)
            yield Watch(
                chat_name(key),
                condition,
                chat.steps,
                chat.person,
                chat.hold,
                chat.cooldown,
                tell,
                chat,
            )

    def _take_up(self, watch: Watch, *, fresh: bool) -> None:
        self.watches[watch.name] = watch
        clauses = watch.condition.clauses
        watch.edge = all(
            c.operator == "==" and c.test in (Test.READING, Test.OUTPUT) for c in clauses
        )
        watch.protects = self._services.steps.protects(watch.steps)
        memory = self._memory.get(watch.name)
        if memory is None or memory.condition != watch.condition.text:
            # The level at which an input is first found is no edge, but a cut-out acts on it.
            armed = not watch.edge or (watch.protects and bool(watch.steps))
            memory = RuleMemory(
                watch.name, watch.condition.text, armed, None, bool(memory and memory.held)
            )
        self._memory[watch.name] = replace(memory, held=memory.held and not watch.protects)
        if fresh:
            self._cool_since_last_run(watch)
        for subject in dict.fromkeys((c.test is Test.OFFLINE, c.subject) for c in clauses):
            self._by_subject.setdefault(subject, []).append(watch)
        if any(clause.test in (Test.FAILED, Test.OFFLINE) for clause in clauses):
            self._polled.append(watch)  # silence is no event

    def _cool_since_last_run(self, watch: Watch) -> None:
        fired = self._memory[watch.name].fired
        rested = math.inf if fired is None else max(0, self._clock.now() - fired)
        watch.cools_until = self._clock.uptime() + watch.cooldown - rested

    def is_held(self, watch: Watch) -> bool:
        return self._memory[watch.name].held

    @property
    def held(self) -> list[Watch]:
        return [watch for watch in self.watches.values() if self.is_held(watch)]

    def hold(self, watches: Iterable[Watch]) -> None:
        """Until `release`, these only switch off and tell."""
        for watch in watches:
            if not watch.protects:
                watch.redo.clear()
                self._memory[watch.name] = replace(self._memory[watch.name], held=True, keeping={})

    def release(self, watches: Iterable[Watch]) -> None:
        """One whose condition still holds fires again."""
        for watch in watches:
            self._memory[watch.name] = replace(self._memory[watch.name], held=False, armed=True)
            self._loops.forget(watch.name)
            self._cool_since_last_run(watch)  # an alert while it was held was no run

    def overridden(self, device: str) -> Iterator[Note]:
        """For whoever switches on what a cut-out has switched off, while its condition holds."""
        for watch in self.watches.values():
            spent = (
                watch.protects and watch.since is not None and not self._memory[watch.name].armed
            )
            if spent and device in map(device_of, self._services.steps.offs(watch.steps)):
                yield Note(
                    "rule_overridden", name=watch.name, when=watch.condition.text, device=device
                )

    def look_again(self) -> None:
        for watch in self.watches.values():
            self._consider(watch)

    @property
    def next_look(self) -> float | None:
        return min((watch.look_at for watch in self._alarms.values()), default=None)

    def tick(self) -> None:
        now = self._clock.uptime()
        for watch in [w for w in self._alarms.values() if w.look_at <= now + 1e-6]:
            del self._alarms[watch.name]
            watch.look_at = math.inf
            if watch.since is not None and not watch.looking:
                watch.looking = True
                self._services.background.start(self._look(watch))
        for watch in self._polled:
            self._consider(watch)
        for (is_board, name), watches in self._by_subject.items():
            if not is_board:
                self._sensor_alerts.look(name, watches)

    async def _look(self, watch: Watch) -> None:
        try:
            trouble = await self._senses.refresh(watch.condition)
        finally:
            watch.looking = False
        if trouble:
            watch.since = None
        elif self.watches.get(watch.name) is watch:
            self._consider(watch, fresh=True)

    def _look_at(self, watch: Watch, moment: float) -> None:
        if watch.look_at != moment:
            watch.look_at, self._alarms[watch.name] = moment, watch
            self._services.tick_in(moment - self._clock.uptime())

    def on_event(self, event: Event) -> None:
        if isinstance(event, PresenceChanged):
            self._on_presence(event)
            return
        if event.cause and not event.state.on:
            self._went_off(event.device, dropped=event.cause in _DROPPED)
        if watches := self._by_subject.get((False, event.device)):
            self._sensor_alerts.look(event.device, watches)
            for watch in watches:
                self._consider(watch, event)

    def _on_presence(self, event: PresenceChanged) -> None:
        watches = list(self._by_subject.get((True, event.board), ()))
        for device in self._services.config.targets_by_board.get(event.board, ()):
            watches += self._by_subject.get((False, device.name), ())
            state = self._services.engine.state(device.name)
            if event.presence.online and state and state.on is False:
                self._went_off(device.name, dropped=True)
        for watch in watches:
            self._consider(watch)

    def _consider(
        self, watch: Watch, event: StateChanged | None = None, *, fresh: bool = False
    ) -> None:
        now, memory = self._clock.uptime(), self._memory[watch.name]
        verdict = self._senses.holds(watch.condition, event)
        sensors = [] if verdict is False else self._senses.sensors(watch.condition)
        if event:
            silence, watch.heard[event.device] = now - watch.heard.get(event.device, now), now
            for sensor in (s for s in sensors if s.name == event.device and not s.via):
                if silence > stands_for(sensor) and watch not in self._polled:
                    watch.since = None
                if event.state.age > FRESH:
                    verdict = None
        if not verdict:
            watch.since = None
            if verdict is False:
                watch.retry_at = -math.inf
                watch.redo.clear()
                self._remember(replace(memory, armed=True, keeping={}))
            return
        if watch.since is None:
            watch.since = now
        if not (self._services.started and (memory.armed or watch.redo)):
            return
        steps = self._steps_now(watch, memory)
        if not steps and (not memory.armed or (memory.held and not watch.tell)):
            return
        # Bringing back what dropped out is no second run, unless it is a timed dose.
        cools = memory.armed or any("for" in step.args for step in steps)
        ready = max(watch.since + watch.hold, watch.retry_at, watch.cools_until if cools else now)
        if now + 1e-6 < ready:
            self._look_at(watch, ready)
        elif fresh or not self._stale(watch, event):
            self._fire(watch, steps, event)
        elif not watch.looking and watch.look_at > now:
            self._look_at(watch, now)

    def _stale(self, watch: Watch, event: StateChanged | None) -> bool:
        """Whether a value that it compares must be read again. An input reports each change."""
        devices = self._services.config.devices
        return any(
            clause.test is Test.READING
            and not (event and (event.device == clause.subject or clause.operator == "=="))
            and not devices[clause.subject].via
            for clause in watch.condition.clauses
        )

    def _steps_now(self, watch: Watch, memory: RuleMemory) -> tuple[Step, ...]:
        if memory.held:
            return self._services.steps.offs(watch.steps)
        if memory.armed:
            return watch.steps
        return tuple(step for step in watch.steps if device_of(step) in watch.redo)

    def _fire(self, watch: Watch, steps: tuple[Step, ...], event: StateChanged | None) -> None:
        before, now = self._memory[watch.name], self._clock.now()
        redo, watch.redo = watch.redo, set()
        watch.cools_until = self._clock.uptime() + watch.cooldown
        self._memory[watch.name] = replace(
            before, armed=False, fired=before.fired if before.held else now
        )
        facts = self._senses.facts(watch.condition, event)
        heading = Note("rule_fired", name=watch.name, when=watch.condition.text, reading=facts)
        said = (heading, Note("rule_is_held")) if before.held else (heading,)
        if not steps:
            plan = Plan((), "rule", text=f"rule {watch.name}")
            result = Result("run", "rule", notes=(*self._alert_text(watch), *said))
            self._services.engine.hub.results.send(plan, watch.person, result)
            self._services.ledger.save()
            self._tell(watch, *said)
            return
        # A new crossing starts its scene afresh, as a light that follows motion should.
        earlier = [run for run in self._runs.listed if run.by_rule and run.name == watch.name]
        started = {name: end for run in earlier for name, end in run.started.items()}
        for run in earlier if not before.held else ():
            self._runs.end(
                run.key, Ending((Note("rule_began_again"),), lambda a: False, tell=False)
            )
        run = Run(
            new_key(), steps, (), watch.person, now, name=watch.name, by_rule=True, started=started
        )
        on_first = partial(self._fired, watch, said, before, redo)
        self._runs.add(run, on_first=on_first, tell=False, repeats=watch.chat is not None)
        self._runs.launch([run.key])

    def _fired(
        self,
        watch: Watch,
        heading: tuple[Note, ...],
        before: RuleMemory,
        redo: set[str],
        result: Result,
    ) -> None:
        notes = [*heading, *result_notes(result)]
        refused = not result.steps or any(
            step.status == "refused" and not self._services.steps.is_off(step.step)
            for step in result.steps
        )
        # Nothing happened, and the soil is still dry. An input's edge, though, is over.
        retries = result.outcome == "refused" and refused and not (watch.edge and before.armed)
        if retries and not watch.protects and self.watches.get(watch.name) is watch:
            told, watch.retry_at = watch.retry_at > -math.inf, self._clock.uptime() + RETRY
            watch.cools_until, watch.redo = -math.inf, redo
            memory = self._memory[watch.name]
            self._remember(replace(memory, armed=memory.armed or before.armed, fired=before.fired))
            self._look_at(watch, watch.retry_at)
            if told:
                return
            notes.append(Note("rule_retries", interval=RETRY))
        elif not before.armed:
            notes.insert(1, Note("rule_restores"))
        if watch.tell or not went_well(result) or watch.retry_at > -math.inf or not before.armed:
            self._tell(watch, *notes, alert=before.armed)

    def _alert_text(self, watch: Watch) -> tuple[Note, ...]:
        return (Note("alert", text=watch.tell.text),) if watch.tell and watch.tell.text else ()

    def _tell(self, watch: Watch, *notes: Note, alert: bool = True) -> None:
        tell = watch.tell or Alert()
        text, ping = (self._alert_text(watch), tell.ping) if alert else ((), ())
        self._services.engine.hub.notices.send(Report((*text, *notes), tell.channel, ping=ping))

    def _remember(self, memory: RuleMemory) -> None:
        """Written behind, so that a full disk keeps no rule from firing."""
        if memory != self._memory[memory.name]:
            self._memory[memory.name] = memory
            self._services.ledger.save()

    def on_moving(self, action: Action, run: Run | None) -> None:
        """Whatever is asked of a device, even in vain, ends the other rules' claim on it."""
        assert action.device and action.move
        device = action.device
        own = self.watches.get(run.name or "") if run and run.by_rule else None
        self._went_off(device.name, dropped=False)
        # A rule's step with `after` comes back as a job, and may feed a loop as well.
        maker = own or (self.watches.get(run.made_by or "") if run else None)
        if maker and (looping := self._loops.moved(device.name, maker.name, self._clock.uptime())):
            self._halt_loop(device.name, [self.watches[n] for n in looping if n in self.watches])
        if own is None:
            return
        # What it ends by itself, later, could come before its second start.
        ends_later = any(step.scheduled or wait_of(step) for step in own.steps)
        if (
            switches_on(action)
            and action.move.op in ("on", "set")
            and not ends_later
            and device.on_boot == "off"
        ):
            lasts = min(filter(None, (action.move.duration, device.max_on)), default=None)
            memory = self._memory[own.name]
            if not (memory.held or memory.armed):
                keeping = {**memory.keeping, device.name: lasts and self._clock.now() + lasts}
                self._remember(replace(memory, keeping=keeping))

    def _went_off(self, device: str, *, dropped: bool) -> None:
        for memory in [m for m in self._memory.rows.values() if device in m.keeping]:
            watch, until = self.watches.get(memory.name), memory.keeping[device]
            if watch and dropped and (until is None or self._clock.now() < until - FRESH):
                engine = self._services.engine
                if engine.presence(engine.config.targets[device].board).online:
                    watch.redo.add(device)
                    self._consider(watch)
                continue
            if watch:
                watch.redo.discard(device)
            keeping = {name: end for name, end in memory.keeping.items() if name != device}
            self._remember(replace(memory, keeping=keeping))

    def _halt_loop(self, device: str, watches: list[Watch]) -> None:
        starting = [watch for watch in watches if not (watch.protects or self.is_held(watch))]
        if not starting:
            return
        self.hold(starting)
        names = tuple(watch.name for watch in starting)
        note = Note("rules_loop", device=device, rules=tuple(w.name for w in watches), held=names)
        for run in self._runs.active:
            if (run.name if run.by_rule else run.made_by) in names:
                self._runs.end(run.key, Ending((note,), undo=True, tell=False))
        jobs = self._services.ledger.jobs
        for job in list(jobs.values()):  # each is skipped, and recorded, when it falls due
            if job.made_by in names:
                jobs[job.id] = replace(job, held=not self._services.steps.protects(job.steps))
        tell_authors(self._services, watches, note)
        moved = (
            a.device for w in starting for a in self._services.steps.actions(w.steps) if a.move
        )
        rests = {d.name: d.step_for(Control.OFF) for d in moved if d}
        if steps := tuple(replace(step, beside=True) for step in rests.values() if step):
            person = file_person(names[0])
            run = Run(new_key(), steps, (), person, self._clock.now(), name=names[0], by_rule=True)
            self._runs.add(run, tell=False)
            self._runs.launch([run.key])
        self._services.commit()

    def on_moved(self, action: Action, run: Run | None, result: StepResult) -> None:
        """A first start that was refused has left nothing to bring back."""
        watch = self.watches.get(run.name or "") if run and run.by_rule else None
        if watch and action.device and result.status == "refused" and watch.edge:
            self._went_off(action.device.name, dropped=False)
