"""What a clause asks for, whichever device is to do it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from bridge.commands import Note
from bridge.commands.durations import whole
from bridge.routers.phrases.clauses import Clause, Unplaced
from bridge.routers.phrases.quantities import Fraction, Named, Unitless, as_hour
from bridge.routers.phrases.roles import Flag, Role

LOWEST = 5
FADE = 3
"""Seconds, for a fade that is given no time."""
RAISES = {"up": 1, "brighter": 1, "more": 1, "faster": 1, "stronger": 1, "hotter": 1}
RELATIVE = RAISES | dict.fromkeys(
    ("down", "dimmer", "less", "slower", "weaker", "drop", "colder"), -1
)
LIGHT_ONLY = frozenset({"brighter", "dimmer", "more", "less", "light", "unlight", "blink"})
ON = frozenset({"on", "run", "resume", "engage", "light"})
OFF = frozenset({"off", "stop", "unlight"})
ENDS = OFF | {"close", "lock"}
OF_LIGHT = frozenset({"brighter", "dimmer", "light", "unlight"})
"""These need no noun to be about the lights."""
_LASTING = ON | OFF | {"blink", "beep", "set", "own", "open", "unlock", "press", "heat"}
_VALUES = ("level", "by", "color", "angle", "turn", "target", "position", "choice", "times", "tone")


@dataclass
class Action:
    name: str
    values: dict[str, Any] = field(default_factory=dict)
    """By the slots in `_VALUES`, and `fade`."""
    attributes: set[str] = field(default_factory=set)
    position: str | None = None
    senses: Mapping[str, bool] = field(default_factory=dict)
    """For each class that has this verb, whether it means on."""
    unitless: bool = False
    unmarked: bool = False
    """Its level or angle has no "to", so it may be an amount."""
    timed: bool = False
    proportional: bool = False
    """Its `by` is a share of the present level: "by half"."""
    vague: bool = False
    """"A bit"."""


def read_action(clause: Clause, *, verb_last: bool) -> Action:
    """Settles the slots whose meaning depends on the action, and takes the values out."""
    action = Action(_name(clause), {}, clause.attributes, clause.position, clause.senses)
    verb, slots, values = clause.verb, clause.slots, action.values
    if action.name == "drop" and "power" in clause.attributes:
        action.name = "off"
    if action.name == "set" and _asks_for_light(clause):
        return Action("light")
    if slots:
        _settle_times(clause, action.name, verb_last=verb_last)
        _take_values(clause, action)
    relative = action.name in RELATIVE
    if verb and verb.level is not None:
        values.setdefault("level", verb.level)
    if relative and Flag.UTTERLY in clause.flags:
        values.setdefault("level", 100 if action.name in RAISES else LOWEST)
    elif action.name in ON and Flag.UTTERLY in clause.flags:
        values.setdefault("level", 100)
    if values and action.name == "toggle":
        action.name = "set"
    if action.unitless and action.name in ON and values.get("level", 100) <= 24:
        raise Unplaced(Note("phrase_no_unit", number=values["level"]))  # 7につけて may be a time
    if action.name == "set" and not (values or action.attributes or action.position):
        timed = "for" in slots or "until" in slots
        # バラの水やりして has its verb in its noun.
        active = any(Role.ACTIVITY in n.roles and not n.text.isascii() for n in clause.nouns)
        if (timed and (verb is None or verb.gives)) or (
            active and (verb or Flag.POLITE in clause.flags)
        ):  # "roses for 5 minutes"
            action.name = "on"
        elif (
            verb
            and verb.does
            and not clause.states
            and any(Role.DEVICE in n.roles for n in clause.nouns)
        ):
            action.name = "do"
    action.timed = "for" in slots
    if "fade" in slots:
        values["fade"] = whole(slots.pop("fade"))
    elif verb and verb.fades and (values.keys() & {"level", "color"} or not relative):
        values["fade"] = FADE
    if Flag.GRADUAL in clause.flags and "fade" not in values:
        raise Unplaced(Note("phrase_how_slowly"))
    # The ちょっと of ちょっと止めて only softens the request.
    softened = Flag.SOFTENER in clause.flags and (action.name in OFF or "for" in slots)
    action.vague = Flag.DEGREE in clause.flags and not softened
    return action


def _take_values(clause: Clause, action: Action) -> None:
    slots, relative = clause.slots, action.name in RELATIVE
    if "bare" in slots and not (relative or (action.name == "set" and clause.verb)):
        raise Unplaced(Note("phrase_no_unit", number=whole(slots["bare"])))
    if relative and _goes_against(action.name, slots.get("level", slots.get("share"))):
        raise Unplaced("its level goes against its verb")
    for slot in ("share", "bare", "shade", "degrees"):
        if slot in slots:
            value = slots.pop(slot)
            amount = relative and not isinstance(value, Named)
            plain = {"shade": "color", "degrees": "turn" if amount else "angle"}
            clause.fill(plain.get(slot, "by" if amount else "level"), value)
            sets = action.name == "set" and not (clause.verb and clause.verb.switches)
            figure = slot != "shade" and not isinstance(value, Named)
            if figure and (sets or action.name == "heat") and clause.verb and clause.verb.shifts:
                raise Unplaced(Note("phrase_to_or_by", number=whole(float(value))))
            action.unmarked |= figure and not sets
    for slot in _VALUES:
        if slot in slots:
            value = slots.pop(slot)
            action.unitless |= isinstance(value, Unitless)
            action.proportional |= slot == "by" and isinstance(value, Fraction)
            action.values[slot] = whole(float(value)) if isinstance(value, float | int) else value
    if relative and "amount" in slots:
        action.values.setdefault("by", whole(slots.pop("amount")))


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
    return action == "less" or (level >= 100 if RELATIVE[action] < 0 else level <= LOWEST)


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
        raise Unplaced("it names two states")
    state = states[0] if states else None
    if verb is None:
        return {"out": "unlight"}.get(state or "", state or "set")
    name = verb.action(state)
    if "more" in clause.states and verb.alone == "light" and name:
        name = "brighter"
    if state == "more" and verb.alone in (*RELATIVE, "light"):
        name = verb.alone if verb.alone in RELATIVE else "brighter"
    if state == "more" and verb.alone in ("open", "close"):
        name = verb.alone
        clause.flags.add(Flag.DEGREE)
    if state in ("stronger", "weaker") and RELATIVE.get(verb.alone) == RELATIVE[state]:
        name = verb.alone
    if state in ("up", "down") and verb.idiomatic and verb.weak and Flag.LUMINOUS in clause.flags:
        name = state  # "put the brightness up", though "put the lights up" is to hang them
    if not clause.slots.keys().isdisjoint(("level", "angle", "target", "turn")):
        if verb.diffuse and name in RELATIVE:  # "drop the heater to 24"
            name = "down" if RELATIVE[name] < 0 else "up"
        elif not name and state in ("up", "down") and verb.weak:  # "put it up to 80%"
            name = state
    if name == "off" and state is None and "by" in clause.slots:  # "cut it by half"
        name = "down"
    if not name and state is None:
        name = (
            "own"
            if clause.senses
            else "set"
            if verb.takes_value and (clause.valued or "hour_or_level" in clause.slots)
            else ""
        )
    if not name or name == "out":
        raise Unplaced("its verb and its state mean nothing together")
    return name


def _settle_times(clause: Clause, action: str, *, verb_last: bool) -> None:
    slots = clause.slots
    if "hour_or_level" in slots:
        number = slots.pop("hour_or_level")
        timed = clause.days or slots.keys() & {"daypart", "date", "interval", "until"}
        leveled = slots.keys() & {"level", "share", "color", "shade", "position", "angle"}
        setting = action == "set" and clause.verb and not (timed or leveled)
        if number == int(number) and 0 <= number <= 24 and not setting:
            if number > 12 and action in ON and not (timed or leveled):  # an hour, or a level?
                raise Unplaced(Note("phrase_no_unit", number=int(number)))
            clause.fill("at", as_hour(number))
        else:
            clause.fill("level", number)
    if "within" in slots and clause.verb and clause.verb.fades:  # 5秒でフェードアウト
        clause.fill("fade", slots.pop("within"))
    elif "within" in slots and action in OFF:  # 5分で消して
        clause.fill("after", slots.pop("within"))
    elif "within" in slots and not clause.verb and Flag.POLITE in clause.flags:  # 5分でお願い
        clause.fill("span", slots.pop("within"))
    if "span" in slots and action in _LASTING:
        # A bare "heater off 10 minutes" may be either, but ヒーターを10分止めて is for how long.
        if action in OFF and not (verb_last and clause.verb):
            raise Unplaced("its time may be a delay or a duration")
        clause.fill("for", slots.pop("span"))
        clause.flags.add(Flag.BARE_TIME)
