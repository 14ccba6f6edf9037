"""Whether a clause is an order at all, rather than a remark that has an order's words."""

from bridge.routers.phrases.actions import Action
from bridge.routers.phrases.clauses import Clause
from bridge.routers.phrases.roles import Flag, Role

_NEVER = {
    Flag.NEGATION,
    Flag.PAST,
    Flag.CONDITION,
    Flag.ONGOING,
    Flag.STATIVE,
    Flag.REPORT,
    Flag.HISTORY,
}
_COURTESY = {Flag.POLITE, Flag.REQUEST}
_COMPARATIVES = ("more", "less", "brighter", "dimmer", "stronger", "weaker")


def is_order(clause: Clause, action: Action, *, verb_last: bool) -> bool:
    flags, verb = clause.flags, clause.verb
    if flags & _NEVER or (Flag.COPULA in flags and Flag.ENSURES not in flags):
        return False
    if Flag.MARK in flags and not flags & _COURTESY:
        return False
    if {Flag.PLAIN, Flag.TAG} <= flags:  # 消すね says that the speaker will
        return False
    if Flag.ABILITY in flags and (Flag.TOPIC in flags or not clause.nouns):
        return False  # ライトは暗くできますか asks what it can do
    if flags & {Flag.SUBJECT, Flag.PASSIVE} and not verb:
        return False
    if Flag.THERMAL in flags and not clause.nouns:  # "make it warmer in here"
        return False
    if not _describes_light(clause, action, verb_last=verb_last):
        return False
    if Flag.DATIVE in flags and not _takes_dative(clause, action):
        return False
    if verb is None:
        return _is_terse_order(clause, action, verb_last=verb_last)
    if (verb.holds and not (action.values or clause.slots.keys() & {"for", "until"})) or (
        Flag.SUBJECT in flags and not verb.any
    ):
        return False
    if verb.diffuse and action.name not in ("up", "down") and not _is_light_itself(clause):
        return False
    if verb.wants and Flag.STATE_FIRST in flags and action.name in ("on", "off"):
        return False  # "get off the pump"
    timed = clause.days or clause.slots
    if Flag.NOUN_FIRST in flags and (timed or Flag.DETERMINED in flags):
        return False  # "the lights turn off at 10" tells what they do
    if _may_be_compound(clause, action) and not verb_last:
        return False
    # "Open a window" is advice, and "I want a faster fan" a wish.
    vague = [target for target in clause.targets if Flag.INDEFINITE in target.flags]
    general = all(Role.KIND in noun.roles for target in vague for noun in target.nouns)
    return not vague or (general and not verb.idiomatic and not verb.wants)


def _takes_dative(clause: Clause, action: Action) -> bool:
    """バラに水をやって waters them, but ライトにつけて fastens something to the light."""
    activity = any(Role.ACTIVITY in noun.roles for noun in clause.nouns)
    return action.name in ("own", "engage") or activity or "choice" in action.values


def _is_light_itself(clause: Clause) -> bool:
    nouns = [noun.roles for noun in clause.nouns]
    one = Flag.DETERMINED in clause.flags and not all(Role.PLURALS in roles for roles in nouns)
    return Flag.LUMINOUS in clause.flags or (
        bool(nouns) and all(Role.MASS in roles for roles in nouns) and not one
    )


def _may_be_compound(clause: Clause, action: Action) -> bool:
    """As "flash light" and "dim light" are."""
    if clause.flags or clause.states or clause.slots or clause.days:
        return False
    noun = clause.nouns[0].roles if len(clause.nouns) == 1 else {}
    singular = Role.MASS in noun and Role.PLURALS not in noun and not clause.targets[0].placed
    return singular and action.name in ("blink", "dimmer", "open", "close", "run")


def _describes_light(clause: Clause, action: Action, *, verb_last: bool) -> bool:
    """To "give me red light" is to set a colour, but "turn on the red light" names a lamp."""
    if Flag.ADJECTIVE not in clause.flags and action.name not in _COMPARATIVES:
        return True
    nouns = [noun.roles for noun in clause.nouns]
    of_light = all(Role.MASS in roles for roles in nouns)
    weak = clause.verb is None or clause.verb.weak
    if Flag.ADJECTIVE in clause.flags:
        one = Flag.DETERMINED in clause.flags and not all(Role.PLURALS in roles for roles in nouns)
        one = one or any(Flag.PRONOUN in target.flags for target in clause.targets)
        idiom = one and not clause.flags & {Flag.THERMAL, Flag.TINT}  # "give it the green light"
        lit = (
            action.name == "on" and "color" in action.values and Flag.DETERMINED not in clause.flags
        )
        return (lit or (weak and action.name in ("set", *_COMPARATIVES))) and of_light and not idiom
    if action.name in ("more", "less"):
        counted = not verb_last and any(Role.PLURALS in roles for roles in nouns)
        wanted = clause.verb and clause.verb.wants and Flag.LUMINOUS not in clause.flags
        shopping = counted and wanted  # "I need more lights"
        return of_light and bool(nouns or Flag.LUMINOUS in clause.flags) and not shopping
    return of_light or not (
        weak and action.name in _COMPARATIVES and Flag.STATE_FIRST in clause.flags
    )


def _is_terse_order(clause: Clause, action: Action, *, verb_last: bool) -> bool:
    """One without a verb: "lights off" is, while "the lights off" and "fan down" are remarks."""
    flags, name = clause.flags, action.name
    nouns = [noun.roles for noun in clause.nouns]
    of_light = all(Role.MASS in roles for roles in nouns)
    if Flag.STATE_FIRST in flags:
        if verb_last:
            asked = clause.states[0] == "more" or (of_light and Flag.POLITE in flags)
            return name in _COMPARATIVES and asked  # もっと光を
        if name == "off":  # "off the lights", as some varieties of English have it
            return bool(nouns) and (of_light or Flag.DETERMINED in flags)
        if name in ("up", "down"):  # "up the brightness"
            return of_light and Flag.DETERMINED in flags and bool(nouns or Flag.LUMINOUS in flags)
        return name in ("more", "less") or (name in ("on", *_COMPARATIVES) and Flag.POLITE in flags)
    if flags & _COURTESY:
        return True
    whole = any(target.flags & {Flag.ALL, Flag.EVERYTHING} for target in clause.targets)
    if flags & {Flag.CHATTY, Flag.TOPIC, Flag.VERBAL} or (
        Flag.DETERMINED in flags and not (whole or verb_last)
    ):
        return False
    if any(Role.PHRASE in roles or Role.SCENE in roles for roles in nouns):
        return True
    if flags & {Flag.WISH, Flag.THERMAL}:  # "lamp cool"
        return False
    if name == "set":
        named = all(Role.DEVICE in roles or Role.PLURALS in roles for roles in nouns)
        ordered = Flag.VALUE_FIRST not in flags or (Flag.LUMINOUS in flags and not nouns)
        return ordered and ("color" not in action.values or named)
    if verb_last:
        return True
    if name in ("up", "down") and action.values and not action.unmarked:
        return True  # "fan up to 80", but "fan down 10%" may only report
    if name in ("up", "down", "unlight"):  # "lights out", but not "light up" or "pump down"
        several = all(Role.PLURALS in roles for roles in nouns)
        return of_light and several and bool(nouns or clause.attributes)
    return name in ("on", "off", "faster", "slower", *_COMPARATIVES)
