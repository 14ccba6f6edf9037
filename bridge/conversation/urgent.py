"""The messages that wait for nothing: a stop, and one that only switches off."""

from contextlib import suppress

from bridge.commands import MAX_COMMANDS, MAX_MESSAGE, Catalog, Note, Plan, Refusal, split_typed
from bridge.commands.plan import STOP
from bridge.conversation.interpreter import Interpreter
from bridge.engine import Gate
from bridge.routers import Context
from bridge.routers.stop import Stop, find_stop


def holds_stop(text: str, *, addressed: bool = True) -> bool:
    stop = find_stop(text)
    return stop is not None and stop.holds(addressed=addressed)


def stop_plan(catalog: Catalog, interpreter: Interpreter, text: str, stop: Stop) -> Plan:
    """A message that holds a stop, with as much of the rest as is understood without a model."""
    line = split_typed(catalog, text[:MAX_MESSAGE].replace(";", "\n").partition("\n")[0])
    typed = line and not (line.rest and line.command.name == STOP.command)
    alone = Plan((STOP,), "exact" if typed else "phrases", text=text)
    if stop.alone:
        return alone
    if len(text) > MAX_MESSAGE:
        return alone.only_stop(Note("message_too_long", limit=MAX_MESSAGE))
    whole = interpreter.read_offline(text, Context())
    if whole and len(whole.steps) > MAX_COMMANDS:
        return alone.only_stop(Note("too_many_commands", limit=MAX_COMMANDS))
    return whole if whole and whole.holds_stop else alone.only_stop()


def stop_offer(text: str) -> Plan:
    return Plan((STOP,), "phrases", (Note("offer_stop"),), text=text)


def is_switch_off(gate: Gate, plan: Plan | None) -> bool:
    """Whether all that it does is to switch off, and now."""
    if plan and plan.steps and len(plan.steps) <= MAX_COMMANDS and not plan.doubts:
        with suppress(Refusal):
            return all(a.switches_off and not a.step.scheduled for a in gate.actions(plan.steps))
    return False
