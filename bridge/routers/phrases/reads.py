"""Questions about state, which become reads and nothing else."""

from dataclasses import replace

from bridge.commands import MAX_COMMANDS, Step, Value
from bridge.commands.durations import whole
from bridge.devices import Control, Device
from bridge.routers.phrases.clauses import VALUES, Clause, Target, Unplaced
from bridge.routers.phrases.roles import Flag
from bridge.routers.phrases.targets import Aim, DeviceFinder

_LOOKING = {"show", "chart"}


def _looks(clause: Clause) -> set[str]:
    return _LOOKING & {*clause.states, clause.verb.alone if clause.verb else ""}


def is_read(clause: Clause, *, verb_last: bool) -> bool:
    flags = clause.flags
    if _looks(clause) or Flag.ASKS in flags:
        return True
    if Flag.MARK in flags and not (clause.verb and flags & {Flag.REQUEST, Flag.POLITE}):
        told = flags & {Flag.PAST, Flag.STATIVE, Flag.REPORT, Flag.HISTORY, Flag.ONGOING}
        return clause.verb is None or bool(told)
    if Flag.STATIVE in flags:
        # Speech recognition ends a spoken ヒーターついてる with a full stop.
        return verb_last and not flags & {Flag.TAG, Flag.NEGATION}
    if flags & {Flag.COPULA, Flag.PAST, Flag.NEGATION} or clause.states:
        return False
    if clause.slots.keys() - {"since"} or (clause.verb and not clause.verb.weak):
        return False  # "dim the lamp for reading"
    return bool(flags & {Flag.REPORT, Flag.HISTORY}) or (
        any(target.measure for target in clause.targets) and Flag.DETERMINED not in flags
    )


def read_steps(clause: Clause, finder: DeviceFinder, recent: tuple[str, ...]) -> list[Step]:
    flags, slots = clause.flags, clause.slots
    charted = Flag.HISTORY in flags or "chart" in _looks(clause) or "since" in slots
    period = slots.get("since") or slots.get("for") or slots.get("span")
    spare = slots.keys() - VALUES - ({"since", "for", "span"} if charted else set())
    told = flags & {Flag.NEGATION, Flag.PAST} and not flags & {Flag.ASKS, Flag.MARK}
    if spare or clause.days or clause.excepted or told or Flag.CONDITION in flags:
        raise Unplaced("it is no plain question")
    since: dict[str, Value] = {"since": whole(period)} if period else {}
    command = "history" if charted else "status"
    if not clause.targets and Flag.OVERALL in flags:
        return [Step(command, since)]
    steps = []
    for target in clause.targets or [Target()]:
        if target.pin is not None:
            steps.append(Step(command, finder.on_pin(target)[0] | since))
        elif target.room and not target.named and Flag.REPORT in flags and not charted:
            steps.append(Step(command, {"room": target.room}))
        elif target.board and not (target.named or charted or slots) and Flag.REPORT in flags:
            steps.append(Step(command, {"board": target.board}))
        else:
            aim = _asked_about(clause, target, finder, recent)
            if not charted and len(aim.names) > (1 if aim.group else MAX_COMMANDS):
                steps.append(Step(command, finder.group_args(aim.names, aim.room)))
                continue
            devices = (finder.devices[name] for name in finder.ordered(aim.names))
            steps += [read_step(command, device, target).given(since) for device in devices]
    return steps


def _asked_about(
    clause: Clause, target: Target, finder: DeviceFinder, recent: tuple[str, ...]
) -> Aim:
    if target.named:
        aim = finder.to_read(target)
        if {"lock", "unlock"}.isdisjoint(clause.states):
            return aim
        # "Is the door locked?" is about its lock, and not its reed switch.
        related = aim.names.union(*(finder.having("watched by", name) for name in aim.names))
        locks = finder.having("class", "lock")
        return Aim(related & locks or (locks if len(locks) == 1 else aim.names))
    if target.parts and not clause.slots and clause.flags & {Flag.REPORT, Flag.HISTORY, Flag.ASKS}:
        return finder.to_read(replace(target, board=None))  # "how's the tank?"
    about_state = bool(clause.states or clause.attributes)  # "is it on?", but not "what is it?"
    about_state = about_state or bool(clause.flags & {Flag.STATIVE, Flag.REPORT, Flag.HISTORY})
    if target.placed or target.parts or not recent or not about_state:
        raise Unplaced("it asks about no device")
    return Aim(frozenset().union(*(aim.names for aim in finder.each(recent))))


def read_step(command: str, device: Device, target: Target) -> Step:
    measure = next((name for name in target.measure if name in device.measures), None)
    if command == "status" and (step := device.step_for(Control.READ, measure)):
        return step
    given: dict[str, Value] = {"measure": measure} if measure and command != "status" else {}
    return Step(command, device.step_args | given)
