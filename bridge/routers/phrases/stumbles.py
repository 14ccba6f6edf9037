"""What to say about a sentence that was plainly an order, but could not be followed."""

from itertools import pairwise

from bridge.commands import Note
from bridge.routers.phrases.lexer import Token

_THINGS = frozenset({"device", "phrase", "kind", "head", "scene", "pin"})
_COURTESY = frozenset({"please", "thanks", "request", "helper", "tag", "pause", "mark", "now"})
_OTHER_FORMS = frozenset({"past", "ongoing", "negation", "condition", "link"})
_UNITS = frozenset({"unit", "scale", "pin", "hour_mark", "meridiem", "number_mark"})
_LONGEST = 24
"""Tokens."""


def looks_like_order(tokens: list[Token], *, verb_last: bool) -> bool:
    """It begins (or ends) with a verb that moves things, and names something of ours."""
    if len(tokens) > _LONGEST:
        return False
    present = {role for token in tokens for role in token.roles}
    asked = "mark" in present and present.isdisjoint({"request", "please"})
    words = [token.roles for token in tokens if _COURTESY.isdisjoint(token.roles)]
    if asked or present & {"negation", "quote"} or len(words) < 2:
        return False
    edge = words[-1] if verb_last else words[0]
    if "phrase" in edge:
        return not verb_last
    verb = edge.get("verb")
    announced = "plain" in edge and "tag" in tokens[-1].roles
    if verb is None or verb.wants or announced or not _OTHER_FORMS.isdisjoint(edge):
        return False
    states = [roles["state"] for roles in words if "state" in roles]
    moves = verb.alone not in ("", "set", "show") or any(map(verb.action, states))
    valued = bool(present & {"number", "color", "phrase"}) and not verb.idiomatic
    named = any(not _THINGS.isdisjoint(roles) for roles in words if roles is not edge)
    return (moves or valued) and named


def explain(text: str, tokens: list[Token]) -> Note:
    present = {role for token in tokens for role in token.roles}
    if any("condition" in t.roles and not t.roles.keys() & {"or", "after_value"} for t in tokens):
        return Note("phrase_condition")
    if "vague" in present:
        return Note("phrase_vague_time")
    if unknown := [token for token in tokens if "unknown" in token.roles]:
        return Note("phrase_unplaced", words=text[unknown[0].start : unknown[-1].end][:60])
    for before, token in pairwise(tokens):
        counts = "number" in token.roles and before.roles.keys().isdisjoint(
            {"kind", "head", "room"}
        )
        if counts and present.isdisjoint(_UNITS):
            return Note("phrase_no_unit", number=token.text)
    return Note("phrase_unclear")
