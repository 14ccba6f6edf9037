"""The messages that wait for nothing: a stop, and one that only switches off."""

import logging
from contextlib import suppress
from dataclasses import replace

from bridge.commands import (
    MAX_COMMANDS,
    MAX_MESSAGE,
    Catalog,
    Note,
    Plan,
    Question,
    Refusal,
    fold,
    split_typed,
)
from bridge.commands.plan import STOP
from bridge.config import Config
from bridge.conversation.interpreter import Interpreter
from bridge.engine import Gate
from bridge.routers import Context, Passed
from bridge.routers.exact import Exact
from bridge.routers.stop import Certainty, Stop, find_stop

log = logging.getLogger(__name__)


def stop_offer(text: str) -> Plan:
    return Plan((STOP,), "phrases", (Note("offer_stop"),), text=text)


def is_switch_off(gate: Gate, plan: Plan) -> bool:
    """Whether all that it does is to switch off, and now."""
    if plan.steps and len(plan.steps) <= MAX_COMMANDS and not plan.doubts:
        with suppress(Refusal):
            return all(a.switches_off and not a.step.scheduled for a in gate.actions(plan.steps))
    return False


class UrgentReader:
    """Reads at once: typed commands and the strict grammar, whatever the routers' order."""

    def __init__(self, catalog: Catalog, config: Config, interpreter: Interpreter) -> None:
        self._catalog = catalog
        self._interpreter = interpreter
        self._device_names = config.device_names
        self._exact = Exact(catalog, config)
        self._gate = Gate(catalog, config)

    def holds_stop(self, text: str, *, addressed: bool = True) -> bool:
        stop = self._find_stop(text)
        return stop is not None and stop.holds(addressed=addressed)

    def stop_in(self, text: str, *, addressed: bool = True) -> Plan | None:
        """The plan of a message that holds a stop, with the rest if all of that is understood."""
        stop = self._find_stop(text)
        if stop is None or stop.certainty < Certainty.IF_ADDRESSED:
            return None
        return (
            self._with_the_rest(text, stop) if stop.holds(addressed=addressed) else stop_offer(text)
        )

    def switch_off_in(self, text: str, context: Context) -> Plan | None:
        plan = self.order_in(text, context)
        return plan if plan and is_switch_off(self._gate, plan) else None

    def order_in(self, text: str, context: Context) -> Plan | None:
        with suppress(Refusal, Passed, Question):
            return self._read(text, context)
        return None

    def _find_stop(self, text: str) -> Stop | None:
        """In `status estop` the word is only a name, and 「止めて、ポンプ」 has an object."""
        stop = find_stop(text)
        if stop and stop.certainty < Certainty.SURE and len(stop.rest) == 1:
            said = fold(stop.rest[0]).removeprefix("the ")
            stop = None if said in self._device_names else stop
        if stop and stop.rest and len(text) <= MAX_MESSAGE:
            with suppress(Refusal, Passed):
                if (typed := self._exact.read(text)) and not typed.holds_stop:
                    return None
            if stop.after_noun and self._is_about_some(text):
                return None
        return stop

    def _is_about_some(self, text: str) -> bool:
        """Whether the grammar finds which devices or jobs are to stop."""
        try:
            plan = self._read(text, Context())
        except (Refusal, Passed, Question):
            return False
        return plan is not None and not plan.holds_stop and not plan.doubts

    def _with_the_rest(self, text: str, stop: Stop) -> Plan:
        line = split_typed(self._catalog, text[:100].replace(";", "\n").strip().partition("\n")[0])
        typed = line and not (line.rest and line.command.name == STOP.command)
        alone = Plan((STOP,), "exact" if typed else "phrases", text=text[:MAX_MESSAGE])
        if not stop.rest:
            return alone
        try:
            whole = self._read(text, Context())
        except Refusal as refusal:
            return alone.only_stop(*refusal.notes)
        except (Passed, Question):
            whole = None
        return whole if whole and whole.holds_stop else alone.only_stop()

    def _read(self, text: str, context: Context) -> Plan | None:
        if len(text) > MAX_MESSAGE:
            raise Refusal(Note("message_too_long", limit=MAX_MESSAGE))
        plan = None
        try:
            with suppress(Passed):
                plan = self._exact.read(text)
            plan = plan or self._interpreter.phrases.read(text, context)
        except (Refusal, Passed, Question):
            raise
        except Exception:  # a fault in a router must not cost the stop beside it
            log.exception("A router failed")
        if plan and len(plan.steps) > MAX_COMMANDS:
            raise Refusal(Note("too_many_commands", limit=MAX_COMMANDS))
        return plan and replace(plan, text=text)
