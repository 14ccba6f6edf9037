"""The sentences about brands.

A shape in the vocabulary is a row of roles with `{holes}`. A hole takes the text as it was
typed, since a company can be called anything, but only text that could be a name.
"""

import re
from collections.abc import Iterator, Mapping

from bridge.commands import Note, Plan, Step, Value
from bridge.routers.phrases.lexer import TIME_ROLES, Token, any_has
from bridge.routers.phrases.plans import ROUTER
from bridge.routers.phrases.roles import Role

_TOPICS = frozenset({Role.BRAND, Role.STOCK, Role.BRANDS, Role.ALIAS, Role.ALIASES})
_COURTESY = frozenset(
    {Role.PLEASE, Role.THANKS, Role.REQUEST, Role.HELPER, Role.WISH, Role.PAUSE, Role.NOW}
)
_READS = ("findbrand", "listbrands")
_LONGEST = 40
"""Tokens."""
_NEVER_IN_NAME = frozenset(
    {Role.MARK, Role.QUOTE, Role.BRAND, Role.BRANDS, Role.ALIAS, Role.ALIASES, Role.STOCK}
)
_NOT_A_NAME = TIME_ROLES | {
    Role.NEGATION,
    Role.CONDITION,
    Role.QUESTION,
    Role.PAST,
    Role.PRONOUN,
    Role.ALL,
}
_SMALL_WORDS = {"of", "and", "the", "de", "for"}
_HIRAGANA = "\u3041-\u309f"
# A particle that parts two words, as in NTTとソニー or 田中さんがNTT, but not はごろもフーズ.
_TWO_WORDS = re.compile(
    f"[を、。]|.[がと][^{_HIRAGANA}ー]|[^{_HIRAGANA}]([はもやにでか]|から|または)[^{_HIRAGANA}]"
)


def match_brand(
    text: str, tokens: list[Token], shapes: Mapping[str, list[list[str]]]
) -> Plan | None:
    if len(tokens) > _LONGEST or not any_has(tokens, _TOPICS):
        return None
    around: set[str] = set()
    while tokens and not _COURTESY.isdisjoint(tokens[0].roles):
        around, tokens = around | tokens[0].roles.keys(), tokens[1:]
    while tokens and not (_COURTESY | {Role.TAG, Role.MARK, Role.ASKER, Role.DOES}).isdisjoint(
        tokens[-1].roles
    ):
        around, tokens = around | tokens[-1].roles.keys(), tokens[:-1]
    asked = bool(around & {Role.MARK, Role.ASKER}) and not around & {Role.REQUEST, Role.PLEASE}
    announced = bool(tokens) and {Role.TAG, Role.ANNOUNCES} <= around | tokens[-1].roles.keys()
    present = {role for token in tokens for role in token.roles}
    for command, rows in shapes.items():
        for row in rows if command in _READS or not (asked or announced) else ():
            if all(role in present or role[0] == "{" for role in row):
                # "Add the stock slowly" is about soup.
                labelled = Role.STOCK not in row or Role.CALLED in row
                for args in _fill(text, row, tokens, labelled=labelled):
                    return Plan((Step(command, args),), ROUTER, _doubts(args))
    return None


def _doubts(args: Mapping[str, Value]) -> tuple[Note, ...]:
    """Nothing tells "Sony and Toyota" from "Procter and Gamble"."""
    names = [str(name) for name in args.values() if re.fullmatch(r"\S+ and \S+", str(name))]
    return tuple(Note("phrase_one_name", name=name) for name in names)


def _fill(
    text: str, row: list[str], tokens: list[Token], *, labelled: bool
) -> Iterator[dict[str, Value]]:
    if not row or not tokens:
        if not row and not tokens:
            yield {}
    elif row[0][0] != "{":
        if row[0] in tokens[0].roles:
            yield from _fill(text, row[1:], tokens[1:], labelled=labelled)
    else:
        hole = row[0][1:-1]
        for stop in range(1, len(tokens) + 1):
            for rest in _fill(text, row[1:], tokens[stop:], labelled=labelled):
                said = tokens[:stop]
                value = _name(text, said, labelled=labelled)
                if value is not None:
                    yield {hole: value} | rest


def _name(text: str, tokens: list[Token], *, labelled: bool) -> str | None:
    if len(tokens) > 2 and Role.QUOTE in tokens[0].roles and Role.QUOTE in tokens[-1].roles:
        plain = not any(Role.QUOTE in token.roles for token in tokens[1:-1])
        return text[tokens[0].end : tokens[-1].start].strip() if plain else None
    name = text[tokens[0].start : tokens[-1].end]
    if any(not _NEVER_IN_NAME.isdisjoint(token.roles) for token in tokens) or "\n" in name:
        return None
    if len(name) > 2 and name[0] == name[-1] == "'":
        return name[1:-1]
    if re.search("[\u3041-\u9fff]", name):
        return name if _is_japanese_name(name, tokens) else None
    return name if _is_latin_name(name, tokens, labelled=labelled) else None


def _is_japanese_name(name: str, tokens: list[Token]) -> bool:
    """Not if it begins or ends with a word of grammar: 明日NTT, この会社."""
    grammar = _NOT_A_NAME | {
        Role.DETERMINER,
        Role.GREETING,
        Role.NOW,
        Role.THEN,
        Role.AND,
        Role.FILLER,
    }
    katakana = re.compile("[\u30a1-\u30ff]+")
    for token in tokens:
        word = len(token.text) > 1 and not katakana.fullmatch(token.text)
        edge = token in (tokens[0], tokens[-1]) or token.roles.keys() & {
            Role.CONDITION,
            Role.NEGATION,
        }
        if word and edge and not grammar.isdisjoint(token.roles):
            return False
    english = [t for t in tokens if t.text.isascii() and t.text.islower() and " " in name]
    return not _TWO_WORDS.search(name) and not english


def _is_latin_name(name: str, tokens: list[Token], *, labelled: bool) -> bool:
    """Capitals tell "Bank of America" from "NTT if it rises"."""
    words = name.split()
    if re.search(r",(?! (Inc|Ltd))|(?<!Co)[.!;] ", name):
        return False
    if len(words) == 1:
        small = _NOT_A_NAME | {
            Role.EVERYTHING,
            Role.NEW,
            Role.DETERMINER,
            Role.OF,
            Role.STATE,
            Role.FILLER,
        }
        ordinary = len(tokens) == 1 and not small.isdisjoint(tokens[0].roles)
        return name.isupper() or (not ordinary and (labelled or not name.islower()))
    lower = [word for word in words if word.islower() and word[0].isalpha()]
    if len(lower) == len(words):
        return labelled and all(
            t.roles.keys() <= {Role.UNKNOWN, Role.PART, Role.HEAD} for t in tokens
        )
    blocked = {Role.NEGATION, Role.CONDITION, Role.DATE, Role.VAGUE}
    inside = words[0] not in lower and words[-1] not in lower
    return (
        inside and set(lower) <= _SMALL_WORDS and all(blocked.isdisjoint(t.roles) for t in tokens)
    )
