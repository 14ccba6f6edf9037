"""Rules: a sensor's reading sets off a plan, once for each crossing.

A rule fires only as a fresh reading arrives. When a `hold` or a `cooldown` ends, or on `resume`,
the sensor is asked for one, so that nothing is ever decided from memory.
"""

import asyncio
import logging
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from bridge.automation.background import Background
from bridge.automation.clock import Clock
from bridge.automation.reports import Report, result_notes, went_well
from bridge.commands import DeviceState, Note, Person, Plan, Result, Step, parse_typed
from bridge.config import Device, Rule
from bridge.engine import Engine, Event, Gate, StateChanged, describe
from bridge.store import JobStore, RuleMemory

log = logging.getLogger(__name__)

FRESH = 3
"""Seconds. An older reading fires nothing."""
RETRY = 60

WATCHER = Person("rule", "", "rules")
"""Asks sensors for readings. That is nobody's command, so the history leaves it out."""


def rule_person(name: str) -> Person:
    """Whoever can edit devices.yaml owns the bridge."""
    return Person("rule", name, name, owner=True)


@dataclass
class _Watch:
    rule: Rule
    sensor: Device
    plan: Plan
    memory: RuleMemory
    # These are on the uptime clock.
    since: float | None = None
    """When the unbroken run of readings that meet the condition began."""
    heard: float = -math.inf
    cools_until: float = -math.inf
    retry_at: float = -math.inf
    alarm: tuple[float, asyncio.Task[None]] | None = None


class Rules:
    def __init__(
        self,
        engine: Engine,
        store: JobStore,
        clock: Clock,
        background: Background,
        active: Callable[[], bool],
    ) -> None:
        self._engine = engine
        self._store = store
        self._clock = clock
        self._background = background
        self._active = active
        self._watches: list[_Watch] = []
        self._by_sensor: dict[str, list[_Watch]] = {}

    async def load(self) -> None:
        config = self._engine.config
        stored = {(rule.name, rule.condition): rule for rule in await self._store.load_rules()}
        for rule in config.rules.values():
            sensor = config.devices[rule.condition.clauses[0].subject]
            steps = tuple(parse_typed(self._engine.catalog, line) for line in rule.run)
            # The level at which an input is first found is no edge.
            new = RuleMemory(rule.name, rule.when, sensor.driver != "digital", None)
            memory = stored.get((rule.name, rule.when), new)
            watch = _Watch(rule, sensor, Plan(steps, "rule", text=rule.when), memory)
            if memory.fired is not None:
                rested = max(0, self._clock.now() - memory.fired)
                watch.cools_until = self._clock.uptime() + rule.cooldown - rested
            self._watches.append(watch)
            self._by_sensor.setdefault(sensor.name, []).append(watch)

    def steps(self) -> Iterator[Step]:
        """All that the rules may do, one device a step."""
        gate = Gate(self._engine.catalog, self._engine.config)
        for watch in self._watches:
            checked = gate.check(watch.plan, rule_person(watch.rule.name))
            yield from (action.step for action in checked.actions)

    def look_again(self, *, rearm: bool) -> None:
        for watch in self._watches:
            if rearm:
                self._remember(watch, replace(watch.memory, armed=True))
            if watch.since is not None and watch.memory.armed:
                self._ask_at(watch, self._clock.uptime())

    def on_event(self, event: Event) -> None:
        if isinstance(event, StateChanged):
            for watch in self._by_sensor.get(event.device, ()):
                self._take(watch, event.state)
        elif not event.presence.online:
            for watch in self._watches:
                if watch.sensor.board == event.board:
                    watch.since = None

    def _take(self, watch: _Watch, state: DeviceState) -> None:
        now, condition = self._clock.uptime(), watch.rule.condition.clauses[0]
        value = state.readings.get(condition.measure)
        silence, watch.heard = now - watch.heard, now
        if value is not None and not condition.holds(value):
            watch.since, watch.retry_at = None, -math.inf
            self._remember(watch, replace(watch.memory, armed=True))
            return
        if value is None or state.age > FRESH:
            watch.since = None
            return
        if watch.since is None or silence > 2 * watch.sensor.interval + FRESH:
            watch.since = now
        if not (watch.memory.armed and self._active()):
            return
        ready = max(watch.since + watch.rule.hold, watch.cools_until, watch.retry_at)
        if now < ready:
            self._ask_at(watch, ready)
            return
        before = watch.memory
        watch.cools_until = now + watch.rule.cooldown
        self._remember(watch, replace(before, armed=False, fired=self._clock.now()))
        self._background.start(self._fire(watch, state, before, self._engine.stops))

    async def _fire(self, watch: _Watch, state: DeviceState, old: RuleMemory, stops: int) -> None:
        rule, person = watch.rule, rule_person(watch.rule.name)
        reading = describe(watch.sensor, state, rule.condition.clauses[0].measure)
        heading = Note("rule_fired", name=rule.name, when=rule.when, reading=reading)
        if watch.plan.steps:
            result = await self._engine.run(watch.plan, person, stops=stops)
        else:
            result = Result("run", "rule")
            self._engine.results.send(watch.plan, person, replace(result, notes=(heading,)))
        notes = [heading, *result_notes(result)]
        # Nothing happened, and the soil is still dry. An input's edge, though, is over.
        if result.outcome == "refused" and watch.sensor.driver != "digital":
            told, watch.retry_at = watch.retry_at > -math.inf, self._clock.uptime() + RETRY
            watch.cools_until = -math.inf
            self._remember(watch, old)
            self._ask_at(watch, watch.retry_at)
            if told:
                return
            notes.append(Note("rule_retries", interval=RETRY))
        if rule.tell or not went_well(result) or watch.retry_at > -math.inf:
            self._engine.notices.send(Report(tuple(notes)))

    def _ask_at(self, watch: _Watch, moment: float) -> None:
        async def ask() -> None:
            await self._clock.sleep(moment - self._clock.uptime())
            watch.alarm = None
            if watch.since is not None:
                read = Plan((Step("sensor read", {"device": watch.sensor.name}),), "rule")
                await self._engine.run(read, WATCHER, stops=self._engine.stops)

        if watch.alarm:
            if watch.alarm[0] == moment:
                return
            watch.alarm[1].cancel()
        watch.alarm = moment, self._background.start(ask())

    def _remember(self, watch: _Watch, memory: RuleMemory) -> None:
        """Written behind, so that a full disk keeps no rule from firing."""

        def ended(saving: asyncio.Future[int]) -> None:
            if not saving.cancelled() and (error := saving.exception()):
                log.warning("The state of the rule %s was not saved: %s", memory.name, error)

        if memory != watch.memory:
            watch.memory = memory
            self._store.save_rule(memory).add_done_callback(ended)
