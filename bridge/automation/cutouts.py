"""An `off_when` that no board can keep, such as one whose sensor is on another board."""

from collections.abc import Iterable, Mapping
from functools import partial

from bridge.automation.reports import result_notes
from bridge.automation.runs import Runs, new_key
from bridge.automation.senses import Senses
from bridge.automation.services import Services
from bridge.automation.steps import switches_on
from bridge.commands import Note, Person, Refusal, Result
from bridge.config.automation import Condition, Test
from bridge.config.control import off_when_on_bridge
from bridge.devices import Control
from bridge.engine import Action, Event, StateChanged
from bridge.store import Run

_KEEPER = Person("rule", "off_when", "off_when", owner=True)


class CutOuts:
    def __init__(self, services: Services, senses: Senses, runs: Runs) -> None:
        self._services = services
        self._senses = senses
        self._runs = runs
        self._cutting: dict[str, str] = {}
        """By device, the key of the run that switches it off."""
        self._conditions: Mapping[str, tuple[Condition, ...]] = {}

    def reload(self) -> None:
        self._conditions = off_when_on_bridge(self._services.config)

    def guards(self, action: Action) -> bool:
        return action.device is not None and action.device.name in self._conditions

    def check(self, actions: Iterable[Action]) -> None:
        """Refuse to switch on what is held off."""
        for action in actions:
            if action.device and switches_on(action) and not action.step.scheduled:
                state = self._services.engine.state(action.device.name)
                toggles_off = action.move and action.move.op == "toggle" and state and state.on
                if not toggles_off and (why := self._holding(action.device.name, patient=False)):
                    raise Refusal(why)

    def _holding(
        self, device: str, event: StateChanged | None = None, *, patient: bool
    ) -> Note | None:
        """A sensor that has failed counts as true, and unless `patient` so does an unheard one."""
        for condition in self._conditions.get(device, ()):
            verdict = self._senses.holds(condition, event)
            if verdict is False or (verdict is None and patient and self._unheard(condition)):
                continue
            facts = self._senses.facts(condition, event)
            return Note("held_off", device=device, condition=condition.text, facts=facts)
        return None

    def _unheard(self, condition: Condition) -> bool:
        """Whether its boards are still connecting, as after a restart of the bridge."""
        if any(map(self._senses.fault, self._senses.sensors(condition))):
            return False
        devices = self._services.config.devices
        outputs = (devices[c.subject].board for c in condition.clauses if c.test is Test.OUTPUT)
        online = self._services.engine.presence
        return all(online(board).online or self._senses.awaited(board) for board in outputs)

    def on_event(self, event: Event) -> None:
        if self._services.started:
            self.look(event if isinstance(event, StateChanged) else None)

    def look(self, event: StateChanged | None = None) -> None:
        ledger = self._services.ledger
        for name in self._conditions:
            if self._cutting.get(name) in ledger.runs or name in ledger.owed:
                continue
            state = self._services.engine.state(name)
            # Out of reach it may be on, and is looked at when it reports again. A timer on one
            # that is off would bring it back.
            if not (state and (state.on or "back" in state.values)):
                continue
            step = self._services.config.devices[name].step_for(Control.OFF)
            if step and (why := self._holding(name, event, patient=True)):
                key = self._cutting[name] = new_key()
                now = self._services.clock.now()
                run = Run(key, (step,), (), _KEEPER, now, name="off_when", by_rule=True)
                self._runs.add(run, on_first=partial(self._tell, why))
                self._runs.launch([key])

    def _tell(self, why: Note, result: Result) -> None:
        self._services.announce(why, *result_notes(result))
