"""Whether a clause is an order at all, rather than a remark that has an order's words."""

from bridge.routers.phrases.actions import Action
from bridge.routers.phrases.clauses import Clause

_NEVER = {"negation", "past", "condition", "ongoing", "stative", "report", "history"}
_COURTESY = {"polite", "request"}


def is_order(clause: Clause, action: Action, *, verb_last: bool) -> bool:
    flags, verb = clause.flags, clause.verb
    if flags & _NEVER or ("copula" in flags and "ensures" not in flags):
        return False
    if "mark" in flags and not flags & _COURTESY:
        return False
    if {"plain", "tag"} <= flags:  # 消すね says that the speaker will
        return False
    if "subject" in flags and not (verb and verb.any):
        return False
    if "passive" in flags and verb is None:
        return False
    if not _describes_light(clause, action):
        return False
    if verb is None:
        return _is_terse_order(clause, action, verb_last=verb_last)
    if verb.needs and verb.needs not in clause.slots:
        return False
    if verb.idiomatic or verb.wants:  # "run a pump", "I want a faster fan"
        return not any("one" in target.flags for target in clause.targets)
    return True


def _describes_light(clause: Clause, action: Action) -> bool:
    """ "Give me red light" asks for a colour, but "turn on the red light" names a lamp."""
    nouns = [noun.roles for target in clause.targets for noun in target.nouns]
    comparative = action.name in ("more", "less", "brighter", "dimmer") and not (
        clause.verb and clause.verb.alone not in ("", "set", "light")
    )
    if "adjective" in clause.flags:
        idiom = "determined" in clause.flags and not any("plurals" in roles for roles in nouns)
        return action.name == "set" and all("mass" in roles for roles in nouns) and not idiom
    if action.name in ("more", "less") or (comparative and "state_first" in clause.flags):
        return bool(nouns or "luminous" in clause.flags or clause.targets) and all(
            "mass" in roles for roles in nouns
        )
    return True


def _is_terse_order(clause: Clause, action: Action, *, verb_last: bool) -> bool:
    """One without a verb: "lights off" is, while "the lights off" and "fan down" are remarks."""
    flags, name = clause.flags, action.name
    nouns = [noun.roles for target in clause.targets for noun in target.nouns]
    if "state_first" in flags and not verb_last:
        allowed = {"more", "less"} | ({"brighter", "dimmer", "off"} if flags & _COURTESY else set())
        return name in allowed or (name == "off" and bool(nouns) and "determined" in flags)
    if flags & _COURTESY:
        return True
    whole = any(target.flags & {"all", "everything"} for target in clause.targets)
    if flags & {"chatty", "topic", "verbal", "wish"}:
        return False
    if "determined" in flags and not (whole or verb_last):
        return False
    if any("phrase" in roles or "scene" in roles for roles in nouns):
        return True
    if name == "set":
        named = all("device" in roles or "plurals" in roles for roles in nouns)
        return "value_first" not in flags and ("color" not in action.values or named)
    if verb_last:
        return True
    if name in ("up", "down"):
        return bool(nouns or clause.attributes) and all("mass" in roles for roles in nouns)
    return name in ("on", "off", "unlight", "brighter", "dimmer", "faster", "slower")
