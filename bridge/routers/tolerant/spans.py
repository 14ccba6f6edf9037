"""The stretches of a message that name something of ours, or say how much or when."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bridge.routers.phrases import Role, Token

DEVICE_ROLES = frozenset({Role.DEVICE, Role.PHRASE, Role.ACTIVITY})
NAME_ROLES = DEVICE_ROLES | {Role.SCENE, Role.ROOM}
SORT_ROLES = frozenset({Role.KIND, Role.CLASS, Role.HEAD, Role.ENTRANCE})
THING_ROLES = DEVICE_ROLES | SORT_ROLES | {Role.SCENE, Role.PIN, Role.EVERYTHING}
_NOUN_ROLES = THING_ROLES | {
    *(Role.PART, Role.ROOM, Role.ALL, Role.EVERYWHERE),
    *(Role.ATTRIBUTE, Role.SCENE_NOUN, Role.EXCEPTED),
}
_LINKS = frozenset({Role.DETERMINER, Role.OF, Role.AND, Role.WITH, Role.EXCEPT, Role.BUT})
# A word of a name that is also one of these, as the "off" of `top_off` is, is the small word.
_SMALL = _LINKS | {
    *(Role.STATE, Role.NEGATION, Role.COPULA, Role.PLEASE, Role.SLOT, Role.NUMBER),
    *(Role.BACK, Role.HERE, Role.UNDERWAY, Role.FILLER, Role.GREETING, Role.NOW),
}
_VALUE_ROLES = frozenset(
    {
        *(Role.SLOT, Role.NUMBER, Role.CLOCK, Role.MERIDIEM, Role.POSITION, Role.UTTERLY),
        *(Role.EVERY, Role.WEEKDAY, Role.DATE, Role.DAYPART, Role.VAGUE),
        *(Role.SUN, Role.PER_DAY, Role.INTERVAL, Role.CHOICE, Role.GRADUAL, Role.IN_TURN),
    }
)
_OBJECT_STARTS = frozenset({Role.DETERMINER, Role.PRONOUN, Role.PIN, Role.DEVICE, Role.ALL})
_KANJI, _KATAKANA = re.compile("[\u3400-\u9fff]"), re.compile("[\u30a1-\u30fa\u30fc]")
_UNKNOWN: dict[str, Any] = {Role.UNKNOWN: True}
NO_WORD = Token("", {}, 0, 0)


def has(token: Token, roles: Collection[str]) -> bool:
    if isinstance(roles, frozenset):  # which is the quicker way round
        return not roles.isdisjoint(token.roles)
    return not token.roles.keys().isdisjoint(roles)


@dataclass
class Span:
    tokens: list[Token]
    start: int
    end: int

    @cached_property
    def _by_role(self) -> dict[str, list[Any]]:
        found: dict[str, list[Any]] = {}
        for token in self.tokens:
            for role, value in token.roles.items():
                found.setdefault(role, []).append(value)
        return found

    def has(self, *roles: str) -> bool:
        return not self._by_role.keys().isdisjoint(roles)

    def says(self, *roles: str) -> bool:
        """Like `has`, but a device called "alone" or "later" is just that device."""
        return self.has(*roles) and any(
            has(token, roles) and not has(token, NAME_ROLES) for token in self.tokens
        )

    def values(self, *roles: str) -> list[Any]:
        return [value for role in roles for value in self._by_role.get(role, ())]

    @property
    def devices(self) -> set[str]:
        """Those that it calls by a name of theirs."""
        return set(self.values(Role.DEVICE, Role.PHRASE)).union(*self.values(Role.ACTIVITY))


class Mention(Span):
    """One noun phrase, or a list of them: "all the kitchen lights and the fan"."""

    @cached_property
    def partly_named(self) -> str | None:
        """The one device whose name has these words: "the extractor", for `extractor_fan`."""
        if self.has(*THING_ROLES, Role.ROOM, Role.ATTRIBUTE, Role.MEASURE, Role.VERB):
            return None
        parts = self.values(Role.PART)
        fitting = frozenset.intersection(*parts) if parts else ()
        return next(iter(fitting)) if len(fitting) == 1 else None

    @property
    def devices(self) -> set[str]:
        heads = (
            t.roles.get(Role.HEAD, ()) for t in self.tokens if not has(t, (Role.KIND, Role.CLASS))
        )
        called = {name for fitting in heads if len(fitting) == 1 for name in fitting}
        return {self.partly_named} if self.partly_named else super().devices or called

    @property
    def is_thing(self) -> bool:
        return self.has(*THING_ROLES) or self.partly_named is not None

    @property
    def is_exact(self) -> bool:
        return self.has(*DEVICE_ROLES, Role.SCENE, Role.PIN)


def whole_words(tokens: list[Token]) -> list[Token]:
    """With no spaces, a known word turns up inside unknown ones: 窓口, 半田, トランプ."""
    kept = list(tokens)
    for index, token in enumerate(tokens):
        if Role.UNKNOWN in token.roles or token.text.isascii() or Role.VERB in token.roles:
            continue
        before, after = _at(tokens, index - 1), _at(tokens, index + 1)
        if Role.NUMBER in token.roles and Role.UNIT in after.roles:  # 小一時間 is still a time
            continue
        edges = [(token.text[-1], after.text[:1])] if _touches(token, after, after) else []
        named = has(token, NAME_ROLES - {Role.ACTIVITY})  # the 水 of 噴水 is no watering
        if _touches(before, token, before) and (len(token.text) > 1 or not named):
            edges.append((token.text[0], before.text[-1:]))
        scripts = (_KATAKANA, _KANJI) if len(token.text) == 1 else (_KATAKANA,)
        if any(script.match(a) and script.match(b) for a, b in edges for script in scripts):
            kept[index] = token._replace(roles=_UNKNOWN)
    return kept


def _touches(left: Token, right: Token, other: Token) -> bool:
    return Role.UNKNOWN in other.roles and left.end == right.start


def _at(tokens: Sequence[Token], index: int) -> Token:
    return tokens[index] if 0 <= index < len(tokens) else NO_WORD


def find_mentions(tokens: list[Token], *, verb_last: bool) -> Iterator[Mention]:
    nouns: list[int] = []
    for index in range(len(tokens)):
        follows_noun = bool(nouns) and nouns[-1] == index - 1
        if _is_noun(tokens, index, follows_noun=follows_noun, verb_last=verb_last):
            nouns.append(index)
    runs: list[list[int]] = []
    for index in nouns:
        if runs and _links(tokens, runs[-1][-1], index, verb_last=verb_last):
            runs[-1].append(index)
        else:
            runs.append([index])
    for run in runs:
        first = run[0] - (Role.DETERMINER in _at(tokens, run[0] - 1).roles)
        yield Mention(tokens[first : run[-1] + 1], tokens[first].start, tokens[run[-1]].end)


def _is_noun(tokens: list[Token], index: int, *, follows_noun: bool, verb_last: bool) -> bool:
    token = tokens[index]
    if Role.NUMBER in token.roles and not has(token, NAME_ROLES):
        before, after = _at(tokens, index - 1), _at(tokens, index + 1)
        return Role.PIN in after.roles or (follows_noun and has(before, (*SORT_ROLES, Role.PIN)))
    if not has(token, _NOUN_ROLES):
        return False
    if has(token, _SMALL) and not has(token, (*NAME_ROLES, Role.KIND, Role.CLASS)):
        return False
    if Role.MEASURE in token.roles and not has(token, NAME_ROLES):
        return False
    if verb_last or Role.VERB not in token.roles:
        return True
    if follows_noun or Role.DETERMINER in _at(tokens, index - 1).roles:
        return True
    # "Light the lamp" and "pump up the fan", but "light off".
    after = _at(tokens, index + 1)
    state = after.roles.get(Role.STATE)
    if state and token.roles[Role.VERB].action(state):
        after = _at(tokens, index + 2)
    return has(token, THING_ROLES) and not has(after, _OBJECT_STARTS)


def _links(tokens: list[Token], left: int, right: int, *, verb_last: bool) -> bool:
    """Whether only small words part two nouns, as in "the light in the hall and the fan"."""
    between = tokens[left + 1 : right]
    if between and between[0].text in ",、":  # a list, if it goes on
        between = between[1:]
        if not verb_last and Role.AND not in _at(tokens, right + 1).roles:
            return False
    for token in between:
        # "The lamp on the desk", but "fan on the lamp off".
        switches = Role.STATE in token.roles and (
            has(tokens[right], (*DEVICE_ROLES, Role.KIND))
            or any(Role.AND in t.roles for t in between)
        )
        if switches or not has(token, _LINKS) or token.text.lower() in ("for", "to"):
            return False
        if Role.BUT in token.roles and not any(
            has(t, (Role.ALL, Role.EVERYTHING)) for t in tokens[max(0, left - 3) : left + 1]
        ):
            return False
    return len(between) <= 3


def find_quantities(tokens: list[Token], mentions: Sequence[Mention]) -> Iterator[Span]:
    """Each with the prepositions and particles that belong to it."""
    named = {token.start for mention in mentions for token in mention.tokens}
    free = 0
    for index, token in enumerate(tokens):
        if index < free or token.start in named or not _is_value(tokens, index):
            continue
        first, last = index, index
        while first > free and tokens[first - 1].start not in named and _leads(tokens[first - 1]):
            first -= 1
        while _trails(_at(tokens, last + 1)) and tokens[last + 1].start not in named:
            last += 1
        free = last + 1
        # A marker that was joined into the token lies in the gap before it.
        yield Span(tokens[first:free], _at(tokens, first - 1).end, tokens[last].end)


def _is_value(tokens: list[Token], index: int) -> bool:
    token = tokens[index]
    if not has(token, _VALUE_ROLES) or has(token, (Role.GREETING, Role.STATE, Role.VERB)):
        return False
    if Role.PAST in token.roles or Role.PRONOUN in token.roles:
        return False
    # "The afternoon heat", "a red flag", "the left one"
    plain = token.text.isalpha() and token.text.isascii()
    described = has(_at(tokens, index - 1), (Role.DETERMINER,))
    return not (plain and described and Role.UNKNOWN in _at(tokens, index + 1).roles)


def _leads(token: Token) -> bool:
    marker = any(role.startswith("before_") for role in token.roles)
    return (marker and Role.STATE not in token.roles) or Role.EACH in token.roles


def _trails(token: Token) -> bool:
    marker = any(role.startswith("after_") for role in token.roles)
    return marker or has(token, (Role.UNIT, Role.SCALE, Role.NUMBER_MARK))
