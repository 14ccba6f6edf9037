"""One clause as steps: its action, aimed at what it names or at what it must mean."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime

from bridge.commands import Note, Step
from bridge.routers.phrases.actions import OFF, Action, command_for, read_action
from bridge.routers.phrases.clauses import Clause, Target, Unplaced
from bridge.routers.phrases.lexer import Token
from bridge.routers.phrases.mood import is_order
from bridge.routers.phrases.roles import Flag, Role
from bridge.routers.phrases.targets import Aim, DeviceFinder
from bridge.routers.phrases.timing import Timing, read_timing

_LIGHTS = Token("", {Role.KIND: "led", Role.PLURALS: True}, 0, 0)
_BUZZER = Token("", {Role.KIND: "buzzer"}, 0, 0)
_OF_LIGHT = ("brighter", "dimmer", "light", "unlight")


@dataclass
class Order:
    clause: Clause
    action: Action
    timing: Timing
    steps: list[tuple[Step, Aim | None]] = field(default_factory=list)
    """Without their timing."""
    doubts: list[Note] = field(default_factory=list)


class Orders:
    def __init__(self, targets: DeviceFinder, now: Callable[[], datetime]) -> None:
        self._targets = targets
        self._now = now

    def read(self, clause: Clause, recent: tuple[str, ...], *, verb_last: bool) -> Order:
        action = read_action(clause)
        if not is_order(clause, action, verb_last=verb_last):
            raise Unplaced
        order = Order(clause, action, read_timing(clause, self._now))
        if clause.slots:
            raise Unplaced
        for target in clause.targets or [Target()]:
            if Flag.SCENE_NOUN in target.flags and not _names_scene(target):
                raise Unplaced
            if self._points_at_recent(target, recent):
                self._add(order, self._targets.each(recent))
            elif target.named:
                self._named(order, target)
            elif target.flags & {Flag.ALL, Flag.EVERYTHING} and Flag.PRONOUN not in target.flags:
                self._everything(order, target)
            else:
                self._implied(order, target, recent, verb_last=verb_last)
        if _may_be_remark(order):
            order.doubts.append(Note("phrase_maybe_remark"))
        return order

    def _points_at_recent(self, target: Target, recent: tuple[str, ...]) -> bool:
        """As "that light" does, just after a light was switched."""
        if not recent or target.flags != {Flag.POINTING} or target.room or target.parts:
            return False
        kind = target.nouns[0].roles.get(Role.KIND) if len(target.nouns) == 1 else None
        return self._targets.having("kind", kind).issuperset(recent)

    def _add(self, order: Order, aims: list[Aim], action: Action | None = None) -> None:
        action = action or order.action
        valued = action.values or action.position or action.name != "set"
        if not valued and not (action.attributes - {"power"} and order.clause.verb):
            raise Unplaced
        order.steps += [(command_for(action, aim), aim) for aim in aims]

    def _named(self, order: Order, target: Target) -> None:
        action, nouns = order.action, [noun.roles for noun in target.nouns]
        plain = not action.values and not action.attributes
        if _names_scene(target):
            runs = action.name in ("set", "run", "on", "engage") and plain
            if not runs or len(nouns) > 1 or target.room or order.clause.excepted:
                raise Unplaced
            order.steps.append((Step("scene run", {"scene": nouns[0]["scene"]}), None))
            return
        if action.name == "set" and any(Role.PHRASE in roles for roles in nouns):
            action = replace(action, name="on")
        aims = self._targets.aim(target, order.clause.excepted, action.need)
        self._add(order, aims, action)

    def _everything(self, order: Order, target: Target) -> None:
        clause, action = order.clause, order.action
        if action.name not in ("off", "stop") or target.parts:
            of_light = action.name in _OF_LIGHT or "color" in action.values
            if not of_light or clause.verb is None or "out" in clause.states:
                raise Unplaced
            self._named(order, replace(target, nouns=[_LIGHTS]))
            return
        if action.values:
            raise Unplaced
        anywhere = not (target.room or clause.excepted or Flag.HERE in target.flags)
        if action.name == "stop" and anywhere and not (clause.verb and clause.verb.idiomatic):
            order.steps.append((Step("stop"), None))
            return
        self._add(order, self._targets.aim(target, clause.excepted, ""))
        # "Turn everything off" is plain, but 全部消して is also "delete them all".
        plain = action.attributes or (clause.verb and clause.states)
        if anywhere and not plain:
            order.doubts.append(Note("phrase_everything"))

    def _implied(
        self, order: Order, target: Target, recent: tuple[str, ...], *, verb_last: bool
    ) -> None:
        """No device is named: it is the last one, or the lights, or nothing."""
        clause, action = order.clause, order.action
        if target.parts or target.board or clause.excepted or Flag.ONE in target.flags:
            raise Unplaced
        placed = target.placed
        if recent and not placed and _may_mean_recent(order, verb_last=verb_last):
            aims = self._targets.each(recent)
            if all(aim.kind == "led" for aim in aims) or not _is_about_light(order):
                self._add(order, aims)
                return
        # "Make it brighter" says what it is about, as "turn it up" does not.
        verb = clause.verb
        graded = (
            action.name in ("brighter", "dimmer") and verb and not (verb.idiomatic or verb.follows)
        )
        if Flag.PRONOUN in target.flags and not placed:
            if recent or not (graded and self._targets.has_default_room):
                raise Unplaced
            placed = True
        if self._means_lights(order, placed=placed, verb_last=verb_last):
            self._named(order, replace(target, nouns=[_LIGHTS]))
        elif (
            action.name == "beep" and not placed and ("times" in action.values or order.timing.args)
        ):
            self._named(order, replace(target, nouns=[_BUZZER]))
        elif action.name == "stop" and not placed and not (clause.verb and clause.verb.idiomatic):
            # Said to the bot it is an emergency, but people also say it to each other.
            order.steps.append((Step("stop"), None))
            order.doubts.append(Note("phrase_stop_all"))
        else:
            raise Unplaced

    def _means_lights(self, order: Order, *, placed: bool, verb_last: bool) -> bool:
        clause, action = order.clause, order.action
        colored = "color" in action.values
        if Flag.LUMINOUS in clause.flags:
            return True
        if colored and "color" in action.attributes and not placed:
            verb = clause.verb  # "change the colour to red", but not "I want the colour red"
            return not (verb.wants or verb.follows) if verb else Flag.POLITE in clause.flags
        if placed:
            addressed = clause.verb is not None or verb_last or Flag.POLITE in clause.flags
            of_light = action.name in _OF_LIGHT and "out" not in clause.states
            return (of_light or colored) and addressed
        if action.name not in _OF_LIGHT:
            return False
        if verb_last:
            graded = action.name in ("brighter", "dimmer")
            emphatic = graded and (Flag.DEGREE in clause.flags or "more" in clause.states)
            musing = Flag.WISH in clause.flags  # 明るくしたい may be about anything
            return (bool(clause.verb and clause.states) or emphatic) and not musing
        # "Brighten up, please" is said to people.
        polite = bool(clause.flags & {Flag.POLITE, Flag.REQUEST, Flag.THANKS})
        return polite and action.name in ("brighter", "dimmer") and "up" not in clause.states


def _may_be_remark(order: Order) -> bool:
    """A note to self: "I need to water the plants", 窓を開ける. A light is harmless enough."""
    clause = order.clause
    kinds = {aim.kind if aim else "scene" for _, aim in order.steps}
    chore = "servo" in kinds or any(Role.PHRASE in noun.roles for noun in clause.nouns)
    habit = Flag.PLAIN in clause.flags and (chore or order.timing.scheduled)
    # A scene may be called anything, and "movie at 8pm" or "start the movie" is also just talk.
    unlabelled = any(_names_scene(t) and Flag.SCENE_NOUN not in t.flags for t in clause.targets)
    loose = clause.verb.wants if clause.verb else order.timing.scheduled
    talk = unlabelled and (loose or clause.flags & {Flag.DETERMINED, Flag.PLAIN})
    musing = Flag.ABILITY in clause.flags or (
        Flag.INTENT in clause.flags and order.action.name not in OFF
    )
    wished = Flag.WISH in clause.flags and (chore or "scene" in kinds)
    return kinds != {"led"} and bool(musing or wished or habit or talk)


def _names_scene(target: Target) -> bool:
    return any(Role.SCENE in noun.roles for noun in target.nouns)


def _is_about_light(order: Order) -> bool:
    return order.action.name in _OF_LIGHT or Flag.LUMINOUS in order.clause.flags


def _may_mean_recent(order: Order, *, verb_last: bool) -> bool:
    """After a command people go on chatting: "right on", "cut it out" and "100%" are not orders."""
    clause, action, verb = order.clause, order.action, order.clause.verb
    if verb is None:
        terse = action.name in ("off", "stop", "brighter", "dimmer")
        return (terse or Flag.POLITE in clause.flags) and not clause.targets
    if verb_last:
        return not verb.idiomatic and not clause.flags & {Flag.PLAIN, Flag.WISH}
    if verb.idiomatic or verb.wants:
        switched = action.name == "off" or (verb.wants and not verb.idiomatic)
        specific = action.values or order.timing.args or (switched and clause.states)
        return bool(clause.targets and specific)
    if clause.targets or clause.attributes or action.values:
        return True
    switched = action.name in ("on", "off") and verb.switches
    return switched or action.name in ("stop", "brighter", "dimmer", "toggle")
