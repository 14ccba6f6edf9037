"""What to say about a sentence that was plainly an order, but could not be followed."""

from bridge.commands import Note
from bridge.routers.phrases.lexer import Token

_THINGS = frozenset({"device", "phrase", "kind", "scene", "pin"})
_COURTESY = frozenset({"please", "request", "helper", "tag", "pause", "mark", "now"})
_OTHER_FORMS = frozenset({"past", "ongoing", "negation", "condition", "link"})
_LONGEST = 24
"""Tokens."""


def looks_like_order(tokens: list[Token], *, verb_last: bool) -> bool:
    """It begins (or ends) with a verb that moves things, and names something of ours."""
    if len(tokens) > _LONGEST or any({"negation", "quote"} & t.roles.keys() for t in tokens):
        return False
    present = {role for token in tokens for role in token.roles}
    if "mark" in present and present.isdisjoint({"request", "please"}):
        return False
    words = [token.roles for token in tokens if _COURTESY.isdisjoint(token.roles)]
    if len(words) < 2:
        return False
    edge = words[-1] if verb_last else words[0]
    if "phrase" in edge:
        return True
    verb = edge.get("verb")
    if verb is None or verb.wants or not _OTHER_FORMS.isdisjoint(edge):
        return False
    states = [roles["state"] for roles in words if "state" in roles]
    moves = verb.alone not in ("", "set", "show") or any(map(verb.action, states))
    valued = not present.isdisjoint({"number", "color"}) and not verb.idiomatic
    others = [roles for roles in words if roles is not edge]
    return (moves or valued) and any(not _THINGS.isdisjoint(roles) for roles in others)


def explain(text: str, tokens: list[Token]) -> Note:
    present = {role for token in tokens for role in token.roles}
    if any("condition" in token.roles and len(token.roles) == 1 for token in tokens):
        return Note("phrase_condition")
    if "vague" in present:
        return Note("phrase_vague_time")
    if unknown := [token for token in tokens if "unknown" in token.roles]:
        return Note("phrase_unplaced", words=text[unknown[0].start : unknown[-1].end][:60])
    for at, token in enumerate(tokens):
        if "number" in token.roles and present.isdisjoint({"unit", "scale", "pin", "hour_mark"}):
            if not any("part" in token.roles and "kind" in t.roles for t in tokens[at - 1 : at]):
                return Note("phrase_no_unit", number=token.text)
    return Note("phrase_unclear")
