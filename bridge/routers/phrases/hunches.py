"""What an order that says little must mean, and when it may be no order after all."""

from bridge.commands import Trait
from bridge.routers.phrases.actions import ENDS, OF_LIGHT, OFF, Action
from bridge.routers.phrases.clauses import Clause
from bridge.routers.phrases.roles import Flag, Role
from bridge.routers.phrases.targets import DeviceFinder, Names
from bridge.routers.phrases.timing import Timing

_BY_HAND = ("own", "open", "close", "lock", "unlock")
_TERSE = ("off", "stop", "brighter", "dimmer", "faster", "slower")


def means_lights(clause: Clause, action: Action, *, placed: bool, verb_last: bool) -> bool:
    """Whether an order that names no device is about the lights."""
    colored, flags, verb = "color" in action.values, clause.flags, clause.verb
    if Flag.LUMINOUS in flags:
        return True
    if colored and "color" in action.attributes and not placed:
        # "Change the colour to red" is, but not "I want the colour red".
        return not (verb.wants or verb.follows) if verb else Flag.POLITE in flags
    if placed:
        addressed = verb is not None or verb_last or Flag.POLITE in flags
        of_light = action.name in OF_LIGHT and "out" not in clause.states
        return (of_light or colored) and addressed
    if action.name not in OF_LIGHT:
        return False
    graded = action.name in ("brighter", "dimmer")
    if verb_last:
        emphatic = graded and (Flag.DEGREE in flags or "more" in clause.states)
        musing = Flag.WISH in flags  # 明るくしたい may be about anything
        return (bool(verb and clause.states) or emphatic) and not musing
    # "Brighten up, please" is said to people.
    polite = bool(flags & {Flag.POLITE, Flag.REQUEST, Flag.THANKS})
    return polite and graded and "up" not in clause.states


def may_mean_recent(clause: Clause, action: Action, timing: Timing, *, verb_last: bool) -> bool:
    """After a command people go on chatting: "right on" and "cut it out" are not orders."""
    verb = clause.verb
    if verb is None:
        stepped = action.name in ("up", "down") and action.values  # "down by half"
        asked = action.name in _TERSE or stepped or clause.flags & {Flag.MORE, Flag.POLITE}
        return bool(asked) and not clause.targets
    if verb_last:
        return not verb.idiomatic and not clause.flags & {Flag.PLAIN, Flag.WISH}
    if verb.idiomatic or verb.wants:
        switched = action.name == "off" or (verb.wants and not verb.idiomatic)
        specific = action.values or timing or (switched and clause.states)
        return bool(clause.targets and specific)
    if clause.targets or clause.attributes or action.values:
        return True
    switched = action.name in ("on", "off") and verb.switches
    return switched or action.name in ("stop", "brighter", "dimmer", "toggle")


def may_be_remark(
    clause: Clause, action: Action, timing: Timing, names: Names, finder: DeviceFinder
) -> bool:
    """A note to self: "I need to water the plants", 窓を開ける. A light is harmless enough."""
    if names and names <= finder.harmless:
        return False
    flags = clause.flags
    chore = (
        action.name in _BY_HAND
        or not names.isdisjoint(finder.with_trait(Trait.POSITION))
        or any(Role.PHRASE in noun.roles or Role.ACTIVITY in noun.roles for noun in clause.nouns)
    )
    # "Heater 10 minutes" may only report. A valve is always given its time so.
    terse = not (clause.verb or clause.states or chore or flags & {Flag.POLITE, Flag.MORE})
    reports = terse and Flag.BARE_TIME in flags and not names <= finder.having("class", "valve")
    return bool(
        reports
        or Flag.ABILITY in flags
        or (Flag.INTENT in flags and action.name not in OFF)
        or (Flag.PERMITS in flags and action.name not in ENDS)
        or (Flag.PLAIN in flags and (chore or timing.scheduled))
        or (Flag.WISH in flags and (chore or any(t.names_scene for t in clause.targets)))
        or (not (names and action.name in OFF) and _may_be_talk(clause, timing))
    )


def _may_be_talk(clause: Clause, timing: Timing) -> bool:
    """A scene may be called anything, and "movie at 8pm" or "start the movie" is also just talk."""
    for target in clause.targets:
        said = target.nouns[0].text.replace("_", " ") if target.names_scene else ""
        # A name of several words is no everyday one, and one in て is itself an order.
        if (
            said
            and " " not in said
            and not said.endswith("て")
            and Flag.SCENE_NOUN not in target.flags
        ):
            loose = clause.verb.wants if clause.verb else timing.scheduled
            return bool(loose or clause.flags & {Flag.DETERMINED, Flag.PLAIN})
    return False
