"""What to say about a sentence that was plainly an order, but could not be followed."""

from itertools import pairwise

from bridge.commands import Note
from bridge.routers.phrases.lexer import Token
from bridge.routers.phrases.roles import Role

_THINGS = frozenset({Role.DEVICE, Role.PHRASE, Role.KIND, Role.HEAD, Role.SCENE, Role.PIN})
_COURTESY = frozenset(
    {Role.PLEASE, Role.THANKS, Role.REQUEST, Role.HELPER, Role.TAG, Role.PAUSE, Role.MARK, Role.NOW}
)
_OTHER_FORMS = frozenset({Role.PAST, Role.ONGOING, Role.NEGATION, Role.CONDITION, Role.LINK})
_UNITS = frozenset(
    {Role.UNIT, Role.SCALE, Role.PIN, Role.HOUR_MARK, Role.MERIDIEM, Role.NUMBER_MARK}
)
_LONGEST = 24
"""Tokens."""


def looks_like_order(tokens: list[Token], *, verb_last: bool) -> bool:
    """It begins (or ends) with a verb that moves things, and names something of ours."""
    if len(tokens) > _LONGEST:
        return False
    present = {role for token in tokens for role in token.roles}
    asked = Role.MARK in present and present.isdisjoint({Role.REQUEST, Role.PLEASE})
    words = [token.roles for token in tokens if _COURTESY.isdisjoint(token.roles)]
    if asked or present & {Role.NEGATION, Role.QUOTE} or len(words) < 2:
        return False
    edge = words[-1] if verb_last else words[0]
    if Role.PHRASE in edge:
        return not verb_last
    verb = edge.get(Role.VERB)
    announced = Role.PLAIN in edge and Role.TAG in tokens[-1].roles
    if verb is None or verb.wants or announced or not _OTHER_FORMS.isdisjoint(edge):
        return False
    states = [roles[Role.STATE] for roles in words if Role.STATE in roles]
    moves = verb.alone not in ("", "set", "show") or any(map(verb.action, states))
    valued = bool(present & {Role.NUMBER, Role.COLOR, Role.PHRASE}) and (
        verb.shifts or not verb.idiomatic
    )
    named = any(not _THINGS.isdisjoint(roles) for roles in words if roles is not edge)
    return (moves or valued) and named


def why_not(text: str, tokens: list[Token]) -> Note:
    present = {role for token in tokens for role in token.roles}
    if any(
        Role.CONDITION in t.roles and not t.roles.keys() & {Role.OR, Role.AFTER_VALUE}
        for t in tokens
    ):
        return Note("phrase_condition")
    if Role.VAGUE in present:
        return Note("phrase_vague_time")
    if unknown := [token for token in tokens if Role.UNKNOWN in token.roles]:
        return Note("phrase_unplaced", words=text[unknown[0].start : unknown[-1].end][:60])
    for before, token in pairwise(tokens):
        counts = Role.NUMBER in token.roles and before.roles.keys().isdisjoint(
            {Role.KIND, Role.HEAD, Role.ROOM}
        )
        if counts and present.isdisjoint(_UNITS):
            return Note("phrase_no_unit", number=token.text)
    return Note("phrase_unclear")
