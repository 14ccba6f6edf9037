"""What a clause asks for, and the command that does it to each kind of device."""

from dataclasses import dataclass, field
from typing import Any

import webcolors

from bridge.commands import Note, Step, Value, fold
from bridge.commands.durations import whole
from bridge.config import Device
from bridge.routers.phrases.clauses import Clause, Unplaced
from bridge.routers.phrases.quantities import Named, TimeOfDay, Unitless
from bridge.routers.phrases.roles import Flag, Role
from bridge.routers.phrases.targets import Aim, Need
from bridge.routers.phrases.vocabulary import position_names

_LOWEST = 5
_RAISES = {"up": 1, "brighter": 1, "more": 1, "faster": 1, "stronger": 1}
RELATIVE = _RAISES | dict.fromkeys(("down", "dimmer", "less", "slower", "weaker", "drop"), -1)
LIGHT_ONLY = frozenset({"brighter", "dimmer", "more", "less", "light", "unlight", "blink"})
_ON = frozenset({"on", "run", "engage", "light"})
OFF = frozenset({"off", "stop", "unlight"})
_ATTRIBUTES = {
    "led": {"level", "color", "power"},
    "relay": {"power"},
    "motor": {"speed", "level", "power"},
    "servo": {"angle"},
    "buzzer": set(),
}


@dataclass
class Action:
    name: str
    values: dict[str, Any] = field(default_factory=dict)
    """level, by, color, angle, position, times, tone."""
    attributes: set[str] = field(default_factory=set)
    position: str | None = None
    unitless: bool = False
    vague: bool = False
    """"a bit", which only brightness has a step for."""

    @property
    def need(self) -> Need:
        if "color" in self.values or "color" in self.attributes:
            return "color"
        graded = self.values.get("level") not in (None, 0, 100)
        return "level" if graded or self.name in RELATIVE else ""


def read_action(clause: Clause) -> Action:
    """Settles the slots whose meaning depends on the action, and takes the values out."""
    action = Action(_name(clause), {}, clause.attributes, clause.position)
    if action.name == "drop" and "power" in clause.attributes:
        action.name = "off"
    if action.name == "set" and _asks_for_light(clause):
        return Action("light")
    _settle_times(clause, action.name)
    slots, values, relative = clause.slots, action.values, action.name in RELATIVE
    if "bare" in slots and not (relative or (action.name == "set" and clause.verb)):
        raise Unplaced(Note("phrase_no_unit", number=whole(slots["bare"])))
    if relative and _goes_against(action.name, slots.get("level", slots.get("share"))):
        raise Unplaced
    for slot in ("share", "bare", "shade"):
        if slot in slots:
            value = slots.pop(slot)
            amount = relative and not isinstance(value, Named)
            clause.fill("color" if slot == "shade" else "by" if amount else "level", value)
    for slot in ("level", "by", "color", "angle", "position", "times", "tone"):
        if slot in slots:
            value = slots.pop(slot)
            action.unitless |= isinstance(value, Unitless)
            values[slot] = value if isinstance(value, str) else whole(float(value))
    if clause.verb and clause.verb.level is not None:
        values.setdefault("level", clause.verb.level)
    if relative and Flag.UTTERLY in clause.flags:
        values.setdefault("level", 100 if action.name in _RAISES else _LOWEST)
    elif action.name in _ON and Flag.UTTERLY in clause.flags:
        values.setdefault("level", 100)
    if relative and "amount" in slots:
        values.setdefault("by", whole(slots.pop("amount")))
    if values and action.name == "toggle":
        action.name = "set"
    if action.unitless and action.name in _ON and values.get("level", 100) <= 24:
        raise Unplaced(Note("phrase_no_unit", number=values["level"]))  # 7につけて may be a time
    # The ちょっと of ちょっと止めて only softens the request.
    action.vague = Flag.DEGREE in clause.flags and not (
        Flag.SOFTENER in clause.flags and action.name in OFF
    )
    return action


def _asks_for_light(clause: Clause) -> bool:
    """As "I need some light" does, but not "I need a light" or "I want lights"."""
    verb, nouns = clause.verb, [noun.roles for noun in clause.nouns]
    if not verb or not verb.wants or clause.valued or clause.attributes:
        return False
    uncounted = len(nouns) == 1 and Role.MASS in nouns[0] and Role.PLURALS not in nouns[0]
    plain = Flag.DEGREE in clause.flags or not verb.idiomatic
    return uncounted and plain and Flag.DETERMINED not in clause.flags


def _goes_against(action: str, level: object) -> bool:
    """In "dim it to the max" and "less high", the word for a level is not the level wanted."""
    if not isinstance(level, Named):
        return False
    return action == "less" or (level >= 100 if RELATIVE[action] < 0 else level <= _LOWEST)


def _name(clause: Clause) -> str:
    verb, states = clause.verb, list(dict.fromkeys(clause.states))
    if len(states) == 2:  # "turn it up more", "turn the lights on brighter"
        main = [state for state in states if state not in ("more", "on")]
        ways = {RELATIVE.get(state) for state in states}
        if len(main) == 1 and main[0] in RELATIVE:
            states = main
        elif ways in ({1}, {-1}):
            exact = [state for state in states if state not in ("up", "down", "stronger", "weaker")]
            states = exact or states[:1]
    if len(states) > 1:
        raise Unplaced
    state = states[0] if states else None
    if verb is None:
        return {"out": "unlight"}.get(state or "", state or "set")
    name = verb.action(state)
    if "more" in clause.states and verb.alone == "light" and name:
        name = "brighter"
    if state == "more" and verb.alone in (*RELATIVE, "light"):
        name = verb.alone if verb.alone in RELATIVE else "brighter"
    if state in ("stronger", "weaker") and RELATIVE.get(verb.alone) == RELATIVE[state]:
        name = verb.alone
    if state in ("up", "down") and verb.idiomatic and verb.weak and Flag.LUMINOUS in clause.flags:
        name = state  # "put the brightness up", though "put the lights up" is to hang them
    if not name or name == "out":
        raise Unplaced
    return name


def _settle_times(clause: Clause, action: str) -> None:
    slots = clause.slots
    if "hour_or_level" in slots:
        number = slots.pop("hour_or_level")
        timed = clause.days or slots.keys() & {"daypart", "date"}
        leveled = slots.keys() & {"level", "share", "color", "shade", "position", "angle"}
        setting = action == "set" and clause.verb and not (timed or leveled)
        if number == int(number) and 0 <= number <= 24 and not setting:
            if number > 12 and action in _ON and not (timed or leveled):  # an hour, or a level?
                raise Unplaced(Note("phrase_no_unit", number=int(number)))
            clause.fill("at", TimeOfDay(number * 60, sure=number > 12 or number == 0))
        else:
            clause.fill("level", number)
    if "within" in slots and action in OFF:  # 5分で消して
        clause.fill("after", slots.pop("within"))
    if "span" in slots and action in _ON | OFF | {"blink", "beep", "set"}:
        clause.fill("for", slots.pop("span"))


def command_for(action: Action, aim: Aim) -> Step:
    """The step, less its timing. It has no value where the person named only what to change."""
    if aim.kind == "sensor" or not action.attributes <= _ATTRIBUTES[aim.kind]:
        raise _cannot(aim)
    values = dict(action.values)
    reader = {"servo": _servo, "buzzer": _buzzer}.get(aim.kind, _switched)
    name, args = reader(action, aim, values)
    if values:
        raise _cannot(aim)
    return Step(f"{aim.kind} {name}", aim.args | args)


def _cannot(aim: Aim) -> Unplaced:
    return Unplaced(Note("phrase_cannot", device=aim.device.name) if aim.device else None)


def _take(values: dict[str, Any], **names: str) -> dict[str, Value]:
    return {argument: values.pop(slot) for argument, slot in names.items() if slot in values}


def _switched(action: Action, aim: Aim, values: dict[str, Any]) -> tuple[str, dict[str, Value]]:
    name, kind = action.name, aim.kind
    if kind == "led":
        name = {"open": "on", "close": "off"}.get(name, name)
    elif name in LIGHT_ONLY:
        raise _cannot(aim)
    if name in RELATIVE and "level" not in values and "color" not in action.attributes:
        if kind == "motor" and not values:
            return "set", {}
        if kind == "led" and name not in ("faster", "slower"):
            return "brighten" if name in _RAISES else "dim", _take(values, by="by")
    if action.vague:
        raise _cannot(aim)
    if kind == "led" and name == "blink":
        return "blink", _take(values, times="times")
    if name in _ON | OFF | {"toggle"} and not values and action.attributes <= {"power"}:
        return "toggle" if name == "toggle" else "off" if name in OFF else "on", {}
    if name == "set" or (values and (name in _ON or name in RELATIVE)):
        if kind == "motor":
            return "on" if name in _ON else "set", _take(values, speed="level")
        if kind == "led":
            args = _take(values, level="level", color="color")
            if "color" in args and not str(args["color"]).startswith("#"):
                args["color"] = webcolors.name_to_hex(str(args["color"]))
            return "set", args
    raise _cannot(aim)


def _buzzer(action: Action, aim: Aim, values: dict[str, Any]) -> tuple[str, dict[str, Value]]:
    if action.name not in ("beep", "on", "run"):
        raise _cannot(aim)
    return "beep", _take(values, times="times", tone="tone")


def _servo(action: Action, aim: Aim, values: dict[str, Any]) -> tuple[str, dict[str, Value]]:
    name, device = action.name, aim.device
    if device is None or action.vague:
        raise _cannot(aim)
    own = {fold(position): position for position in device.positions}
    said = values.pop("position", None)
    usual = _position(name, device)
    if said is None and action.position in own and own[action.position] != usual:
        said = action.position
        values.pop("level", None)
    if said is not None:
        if name in ("stop", "toggle"):
            raise _cannot(aim)
        return "move", {"position": own.get(said, said)}
    if name == "engage":
        name = "lock"
    if name in ("set", "move", "run", "open") and "angle" in values:
        return "move", _take(values, angle="angle")
    if name in ("set", "move") and "level" in values and action.unitless:
        return "move", _take(values, angle="level")
    if name == "set" and "level" in values and _position("lock", device) is None:
        name = "open"  # 窓を全開にして
    if name in ("set", "move", "run"):
        return "move", {}
    position = _position(name, device)
    if position is None:
        raise _cannot(aim)
    share = values.pop("level", 100)
    if share == 100:
        return "move", {"position": position}
    start = _position("close" if name == "open" else "open", device)
    if start is None or not 0 <= share < 100 or not (name == "open" or share == 50):
        raise _cannot(aim)
    low, high = device.positions[start], device.positions[position]
    return "move", {"angle": whole(round(low + (high - low) * share / 100, 1))}


def _position(action: str, device: Device) -> str | None:
    own = {fold(position): position for position in device.positions}
    names = position_names(action, "en")
    if not all(name.isascii() for name in own):
        names += position_names(action, "ja")
    return next((own[name] for name in names if name in own), None)
