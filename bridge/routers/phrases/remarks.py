"""What people say beside an order: "I have a headache, dim the lights".

Only the remarks under `[remarks]` in the vocabulary are set aside, because any other could turn
the order into a quotation, or move it to another time or place. `patterns.py` has their notation.
"""

import re
from functools import cache
from typing import NamedTuple

from bridge.commands import Language
from bridge.routers.phrases.clauses import THINGS, has_verb
from bridge.routers.phrases.lexer import Token
from bridge.routers.phrases.patterns import Pattern
from bridge.routers.phrases.roles import Role
from bridge.routers.phrases.vocabulary import word_lists

COMPLAINT = Token("", {Role.COMPLAINT: True}, 0, 0)
_THING = "\0"
"""Stands in the text for the first thing of ours that it names."""
_MARKS = ",.!、。;-"
_GAP = f"[ {_MARKS}]*"
_CUT = re.compile(r"(?<![a-z'])(?=\w)|$")
_IN_PHRASE = THINGS | {Role.PART}
_AIMS = frozenset({Role.PRONOUN, Role.KIND, Role.DEVICE, Role.HEAD, Role.PHRASE, Role.LUMINOUS})
_TO_SELF = frozenset({Role.PLAIN, Role.INTENT})


class Remarked(NamedTuple):
    order: str
    topic: list[Token]
    """What a remark before it was about: "I left the fan on"."""
    apart: bool
    """A mark stands between it and the remark before it."""
    lights_only: bool
    """It named an occasion, "for the party", which anything else might have to wait for."""


def set_aside(text: str, tokens: list[Token], language: Language) -> Remarked | None:
    """The text less the remarks at either end, if it has any."""
    topic = _first_thing(tokens)
    masked = text.lower()
    if topic:
        left, right = topic[0].start, topic[-1].end
        masked = masked[:left] + _THING * (right - left) + masked[right:]
    cuts = sorted({found.start() for found in _CUT.finditer(masked)} | {t.start for t in topic[:1]})
    before, after, occasion = _patterns(language)
    start, stop = 0, len(masked)
    while before.match(masked, start):
        ends = [cut for cut in cuts if cut > start and before.fullmatch(masked, start, cut)]
        if not ends:
            break
        start = ends[-1]
    lights_only = False
    for pattern, most in ((after, 2), (occasion, 1)):
        for _ in range(most):
            starts = (cut for cut in cuts if start < cut < stop)
            cut = next((cut for cut in starts if pattern.fullmatch(masked, cut, stop)), None)
            if cut is None:
                break
            lights_only, stop = pattern is occasion, cut
    if (start, stop) == (0, len(masked)) or _THING in masked[stop:]:
        return None
    apart = masked[:start].rstrip().endswith(tuple(_MARKS))
    return Remarked(text[start:stop], topic if _THING in masked[:start] else [], apart, lights_only)


def stands_alone(order: list[Token], remarked: Remarked, *, verb_last: bool) -> bool:
    """Whether what is left is an order by itself, rather than the rest of the remark."""
    present = {role for token in order for role in token.roles}
    verb = has_verb(order)
    # "I'm leaving the pump on please"
    terse = remarked.apart and (
        Role.PLEASE in present or (Role.PHRASE in present and not verb_last)
    )
    if not (verb or terse) or not _TO_SELF.isdisjoint(present):
        return False
    # "I have to get up and open the window", "blink it once I'm home"
    if order[0].roles.keys() & {Role.AND, Role.THEN} or Role.COUNT in order[-1].roles:
        return False
    # "I don't want the lamp dim"
    return verb_last or not remarked.topic or not _AIMS.isdisjoint(present)


def _first_thing(tokens: list[Token]) -> list[Token]:
    phrase: list[Token] = []
    for token in tokens:
        named = any(not THINGS.isdisjoint(word.roles) for word in phrase)
        if not _IN_PHRASE.isdisjoint(token.roles) or (Role.DETERMINER in token.roles and not named):
            phrase.append(token)
        elif named:
            return phrase
        else:
            phrase = []
    return []


@cache
def _patterns(language: Language) -> list[re.Pattern[str]]:
    lists = word_lists(language)
    sources = (Pattern(lists.get(name, "\1"), lists) for name in ("before", "after", "occasion"))
    return [re.compile(pattern.source(hole=f"{_THING}+ *") + _GAP) for pattern in sources]
