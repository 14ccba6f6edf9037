"""Whether a condition holds: True, False, or None where it cannot be known."""

import asyncio
from collections.abc import Iterator

from bridge.automation.services import Services
from bridge.commands import DeviceState, Note, Person, Plan
from bridge.config import Device
from bridge.config.automation import Clause, Condition, Test
from bridge.config.conditions import parse_condition
from bridge.devices import Control
from bridge.engine import Event, PresenceChanged, StateChanged, describe

FRESH = 3
"""Seconds. An older reading sets nothing off."""
FIRST_CONTACT = 30
"""Seconds after the bridge starts in which a board that has not been seen yet is waited for."""

WATCHER = Person("rule", "", "rules")
"""Asks sensors for readings. That is nobody's command, so the history leaves it out."""


def stands_for(sensor: Device) -> float:
    """Seconds for which a reading stands: until the next but one is overdue."""
    return 2 * sensor.interval + FRESH


class Senses:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._engine = services.engine
        self._seen: set[str] = set()
        self._expected: dict[str, float] = {}
        """By board: the uptime since which its sensors could have reported."""
        self.reload()

    def reload(self) -> None:
        for board in self._engine.config.targets_by_board:
            self._expected.setdefault(board, self._services.clock.uptime())
            if self._engine.presence(board).online:
                self._seen.add(board)

    def on_event(self, event: Event) -> None:
        if isinstance(event, PresenceChanged) and event.presence.online:
            self._seen.add(event.board)
            self._expected[event.board] = self._services.clock.uptime()

    def awaited(self, board: str) -> bool:
        """Whether it is too early to call it offline."""
        return board in self._expected and board not in self._seen and self._just_came(board)

    def _just_came(self, board: str) -> bool:
        return self._services.clock.uptime() < self._expected[board] + FIRST_CONTACT

    def sensors(self, condition: Condition) -> list[Device]:
        read = (c.subject for c in condition.clauses if c.test in (Test.READING, Test.FAILED))
        return [self._engine.config.devices[name] for name in dict.fromkeys(read)]

    def fault(self, sensor: Device, state: DeviceState | None = None) -> Note | None:
        """Why it has no reading, once that is certain."""
        state = state or self._engine.state(sensor.name)
        if state is None and not self._engine.presence(sensor.board).online:
            return (
                None if self.awaited(sensor.board) else Note("status_offline", board=sensor.board)
            )
        if state and state.failed:
            return describe(sensor, state)
        if sensor.via:  # other makers' sensors report when they please
            return None
        silent = state.age > stands_for(sensor) if state else not self._just_came(sensor.board)
        return Note("sensor_silent", device=sensor.name) if silent else None

    def holds(self, condition: Condition, event: StateChanged | None = None) -> bool | None:
        """An `event` counts before the latest state, so that a short press is not missed."""
        verdicts = [self._verdict(clause, event) for clause in condition.clauses]
        return False if False in verdicts else None if None in verdicts else True

    def _verdict(self, clause: Clause, event: StateChanged | None) -> bool | None:
        if clause.test is Test.OFFLINE:
            offline = not self._engine.presence(clause.subject).online
            return None if offline and self.awaited(clause.subject) else clause.holds(offline)
        state = self._state(clause.subject, event)
        if clause.test is Test.OUTPUT:
            return None if state is None or state.on is None else clause.holds(state.on)
        failed = self.fault(self._engine.config.devices[clause.subject], state) is not None
        if clause.test is Test.FAILED:
            return clause.holds(failed) if failed or state else None
        value = None if failed or state is None else state.readings.get(clause.measure)
        return None if value is None else clause.holds(value)

    def _state(self, device: str, event: StateChanged | None) -> DeviceState | None:
        return event.state if event and event.device == device else self._engine.state(device)

    def facts(self, condition: Condition, event: StateChanged | None = None) -> tuple[Note, ...]:
        """How the things that it names are now."""
        return tuple(dict.fromkeys(self._facts(condition, event)))

    def _facts(self, condition: Condition, event: StateChanged | None) -> Iterator[Note]:
        for clause in condition.clauses:
            if clause.test is Test.OFFLINE:
                online = self._engine.presence(clause.subject).online
                yield Note("board_is_online" if online else "status_offline", board=clause.subject)
                continue
            device = self._engine.config.devices[clause.subject]
            state = self._state(device.name, event)
            fault = self.fault(device, state) if clause.test is not Test.OUTPUT else None
            yield fault or describe(device, state, clause.measure or None)

    async def refresh(self, condition: Condition) -> tuple[Note, ...]:
        """Read its sensors now. Returns why those that it compares gave no reading."""
        compared = {c.subject for c in condition.clauses if c.test is Test.READING}
        sensors = [sensor for sensor in self.sensors(condition) if not sensor.via]
        troubles = await asyncio.gather(*map(self._read, sensors))
        pairs = zip(sensors, troubles, strict=True)
        return tuple(note for sensor, notes in pairs if sensor.name in compared for note in notes)

    async def _read(self, sensor: Device) -> tuple[Note, ...]:
        step = sensor.step_for(Control.READ)
        if step is None:
            return ()
        result = await self._engine.run(Plan((step,), "rule"), WATCHER)
        return (*result.notes, *(n for s in result.steps if s.status != "done" for n in s.notes))

    async def unmet(self, text: str) -> Note | None:
        """For an `only_if`: why the run is skipped, if it is."""
        condition = parse_condition(text, self._engine.config)
        if trouble := await self.refresh(condition):
            return Note("only_if_unknown", condition=text, facts=trouble)
        verdict = self.holds(condition)
        code = "only_if_unknown" if verdict is None else "only_if_unmet"
        return None if verdict else Note(code, condition=text, facts=self.facts(condition))
