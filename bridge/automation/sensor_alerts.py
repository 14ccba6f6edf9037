"""Saying when a rule loses its sensor, and when it has it back."""

from collections.abc import Sequence

from bridge.automation.senses import Senses
from bridge.automation.services import Services
from bridge.automation.watch import Watch, tell_authors
from bridge.commands import Note, Trait
from bridge.config.automation import Test


class SensorAlerts:
    def __init__(self, services: Services, senses: Senses) -> None:
        self._services = services
        self._senses = senses
        self._told: set[str] = set()

    def look(self, name: str, watches: Sequence[Watch]) -> None:
        """`watches` are the rules that name this device. The loss of its board is told anyway."""
        services, sensor = self._services, self._services.config.devices[name]
        in_reach = services.engine.presence(sensor.board).online
        if not (services.started and sensor.has(Trait.READS) and in_reach):
            return
        fault, topic = self._senses.fault(sensor), f"sensor {name}"
        if fault and name not in self._told:
            clauses = [(w, c) for w in watches for c in w.condition.clauses if c.subject == name]
            blind = tuple(dict.fromkeys(w.name for w, c in clauses if c.test is Test.READING))
            tells_itself = any(w.tell and c.test is Test.FAILED and c.value for w, c in clauses)
            if blind and not tells_itself:
                self._told.add(name)
                note = Note("rules_blind", device=name, fault=fault, rules=blind[:25])
                tell_authors(services, watches, note, topic)
        elif not fault and name in self._told and services.engine.state(name):
            self._told.remove(name)
            tell_authors(services, watches, Note("rules_see_again", device=name), topic)
