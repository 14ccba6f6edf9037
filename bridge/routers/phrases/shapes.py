"""The commands that name no device: brands, jobs, help.

A shape in the vocabulary is a row of roles with `{holes}`. A hole takes the text as it was
typed, since a company can be called anything, but only text that could be a name.
"""

import re
from collections.abc import Iterator, Mapping

from bridge.commands import Step, Value
from bridge.routers.phrases.lexer import TIME_ROLES, Token

_TOPICS = frozenset(
    {"brand", "stock", "brands", "alias", "aliases", "job", "jobs", "agenda", "resume"}
    | {"emergency", "help", "commands", "devices", "overview"}
)
_COURTESY = frozenset({"please", "request", "helper", "tag", "wish", "pause"})
_READS = ("findbrand", "listbrands", "jobs", "help", "status")
_LONGEST = 40
"""Tokens."""
_NEVER_IN_NAME = frozenset({"mark", "quote", "brand", "brands", "alias", "aliases", "stock"})
_NOT_A_NAME = TIME_ROLES | {"negation", "condition", "question", "past", "vague", "pronoun"}
_SMALL_WORDS = {"of", "and", "the", "&", "de", "for"}
_HIRAGANA = re.compile("[\u3041-\u309f]")
# A particle between two words of other scripts: NTTとソニー, 田中さんがNTT.
_TWO_WORDS = re.compile("[をがはもとやにで、。](?![\u3041-\u309fー]|$)(?<!^.)|を")


def match_shape(
    text: str, tokens: list[Token], shapes: Mapping[str, list[list[str]]]
) -> Step | None:
    if len(tokens) > _LONGEST or all(_TOPICS.isdisjoint(token.roles) for token in tokens):
        return None
    asked = any("mark" in token.roles for token in tokens)
    requested = any(not {"request", "please"}.isdisjoint(token.roles) for token in tokens)
    while tokens and _is_courtesy(tokens[0]) and "tag" not in tokens[0].roles:
        tokens = tokens[1:]
    while tokens and (_is_courtesy(tokens[-1]) or {"mark", "asker"} & tokens[-1].roles.keys()):
        asked = asked or "asker" in tokens[-1].roles
        if "tag" in tokens[-1].roles and len(tokens) > 1 and tokens[-2].text.endswith(("る", "す")):
            return None  # 追加するね says that the speaker will
        tokens = tokens[:-1]
    present = {role for token in tokens for role in token.roles}
    for command, rows in shapes.items():
        if asked and not requested and command not in _READS:
            continue
        for row in rows:
            if all(role in present or role[0] == "{" for role in row):
                for args in _fill(text, row, tokens):
                    return Step(command, args)
    return None


def _is_courtesy(token: Token) -> bool:
    return not _COURTESY.isdisjoint(token.roles) and _TOPICS.isdisjoint(token.roles)


def _fill(text: str, row: list[str], tokens: list[Token]) -> Iterator[dict[str, Value]]:
    if not row or not tokens:
        if not row and not tokens:
            yield {}
    elif row[0][0] != "{":
        if row[0] in tokens[0].roles:
            yield from _fill(text, row[1:], tokens[1:])
    else:
        hole = row[0][1:-1]
        for stop in range(1, len(tokens) + 1):
            for rest in _fill(text, row[1:], tokens[stop:]):
                value = _job(tokens[:stop]) if hole == "job" else _name(text, tokens[:stop], row)
                if value is not None:
                    yield {hole: value} | rest


def _job(tokens: list[Token]) -> int | None:
    number = tokens[0].roles.get("number")
    return int(number) if len(tokens) == 1 and number and number == int(number) else None


def _name(text: str, tokens: list[Token], row: list[str]) -> str | None:
    if len(tokens) > 2 and all(("quote" in tokens[at].roles) for at in (0, -1)):
        inner = tokens[1:-1]
        plain = not any("quote" in token.roles for token in inner)
        return text[tokens[0].end : tokens[-1].start].strip() if plain else None
    name = text[tokens[0].start : tokens[-1].end]
    if any(not _NEVER_IN_NAME.isdisjoint(token.roles) for token in tokens) or "\n" in name:
        return None
    if len(name) > 2 and name[0] == name[-1] == "'":
        return name[1:-1]
    if _HIRAGANA.search(name) or not name.isascii():
        return name if _is_japanese_name(name, tokens) else None
    return (
        name
        if _is_latin_name(name, tokens, labelled="stock" not in row or "called" in row)
        else None
    )


def _is_japanese_name(name: str, tokens: list[Token]) -> bool:
    for token in tokens:
        word = len(token.text) > 1 and not token.text.isascii()
        grammar = _NOT_A_NAME | {"determiner", "all", "greeting", "now", "then", "and"}
        if word and not grammar.isdisjoint(token.roles) and token.text != "スマート":
            if token is tokens[0] or token is tokens[-1] or "condition" in token.roles:
                return False
    latin = [token for token in tokens if token.text.isascii() and token.text.islower()]
    return not _TWO_WORDS.search(name) and all("unknown" in token.roles for token in latin)


def _is_latin_name(name: str, tokens: list[Token], *, labelled: bool) -> bool:
    """Capitals tell "Bank of America" from "NTT if it rises" and "the stock slowly"."""
    words = name.split()
    if "," in name.replace(", Inc", "").replace(", Ltd", "") or ". " in name.replace("Co. ", ""):
        return False
    if len(words) == 1:
        ordinary = len(tokens) == 1 and not (
            _NOT_A_NAME | {"all", "everything", "new", "determiner", "of"}
        ).isdisjoint(tokens[0].roles)
        return name.isupper() or (not ordinary and (labelled or not name.islower()))
    lower = [word for word in words if word.islower() and word[0].isalpha()]
    if len(lower) == len(words):
        return labelled and all(
            token.roles.keys() <= {"unknown", "part", "head"} for token in tokens
        )
    if "and" in words and all(word.isupper() or word == "and" for word in words):
        return False  # two brands
    inside = words[0] not in lower and words[-1] not in lower
    blocked = any(not {"negation", "condition"}.isdisjoint(token.roles) for token in tokens)
    return inside and not blocked and set(lower) <= _SMALL_WORDS
