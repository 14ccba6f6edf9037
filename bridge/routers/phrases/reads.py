"""Questions about state, which become reads and nothing else."""

from bridge.commands import MAX_COMMANDS, Step, Value
from bridge.commands.durations import whole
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
        return clause.verb is None or bool(
            flags & {Flag.PAST, Flag.STATIVE, Flag.REPORT, Flag.HISTORY}
        )
    if Flag.STATIVE in flags:
        # Speech recognition ends a spoken ヒーターついてる with a full stop.
        return verb_last and not flags & {Flag.TAG, Flag.NEGATION}
    if (
        flags & {Flag.COPULA, Flag.PAST, Flag.NEGATION}
        or clause.states
        or clause.slots.keys() - {"since"}
    ):
        return False
    if clause.verb and not clause.verb.weak:  # "dim the lamp for reading"
        return False
    return bool(flags & {Flag.REPORT, Flag.HISTORY}) or (
        any(target.measure for target in clause.targets) and Flag.DETERMINED not in flags
    )


def read_steps(clause: Clause, targets: DeviceFinder, recent: tuple[str, ...]) -> list[Step]:
    flags = clause.flags
    charted = Flag.HISTORY in flags or "chart" in _looks(clause) or "since" in clause.slots
    period = clause.slots.get("since") or clause.slots.get("for") or clause.slots.get("span")
    spare = clause.slots.keys() - VALUES - ({"since", "for", "span"} if charted else set())
    denied = Flag.NEGATION in flags and not flags & {Flag.ASKS, Flag.MARK}
    reported = Flag.PAST in flags and not flags & {Flag.ASKS, Flag.MARK}
    if spare or clause.days or clause.excepted or denied or reported or Flag.CONDITION in flags:
        raise Unplaced
    since: dict[str, Value] = {"since": whole(period)} if period else {}
    command = "history" if charted else "status"
    if not clause.targets and Flag.OVERALL in flags:
        return [Step(command, since)]
    steps = []
    for target in clause.targets or [Target()]:
        if target.named:
            aims = targets.aim(target, [], "", reading=True)
        elif target.room and Flag.REPORT in flags and not charted:
            aims = [Aim("", {"room": target.room})]
        elif not target.placed and not target.parts and recent and _is_about_state(clause):
            aims = targets.each(recent)
        else:
            raise Unplaced
        if len(aims) > MAX_COMMANDS and not charted:
            aims = [Aim(aims[0].kind, {"kind": aims[0].kind})]
        for aim in aims:
            if aim.lacks:
                aim = Aim(aim.kind, {"kind": aim.kind})
            steps.append(_step(command, aim, target, since))
    return steps


def _is_about_state(clause: Clause) -> bool:
    """The question "is it on?" is; "what is it?" is not."""
    return bool(
        clause.states
        or clause.attributes
        or clause.flags & {Flag.STATIVE, Flag.REPORT, Flag.HISTORY}
    )


def _step(command: str, aim: Aim, target: Target, since: dict[str, Value]) -> Step:
    args = aim.args | since
    measures = aim.device.measures if aim.device else {}
    if measure := next((name for name in target.measure if name in measures), None):
        args["measure"] = measure
    return Step("sensor read" if command == "status" and aim.kind == "sensor" else command, args)
