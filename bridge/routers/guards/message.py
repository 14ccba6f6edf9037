"""A message as rough clauses. Unlike the grammar's reading, it leaves unknown words be."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bridge.commands import Language, language_of
from bridge.routers.phrases.lexer import Lexer, Token
from bridge.routers.phrases.quantities import join_quantities
from bridge.routers.phrases.vocabulary import Verb, load_vocabulary

DEVICE_ROLES = ("device", "phrase", "activity")
NAME_ROLES = (*DEVICE_ROLES, "room", "scene")
_BREAKS = ("and", "then", "pause", "but", "aside")
_STATEMENT = ("copula", "stative", "past", "ongoing", "complaint")


def has(token: Token, *roles: str) -> bool:
    return not token.roles.keys().isdisjoint(roles)


@dataclass
class Span:
    tokens: list[Token]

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
        return any(has(token, *roles) and not has(token, *NAME_ROLES) for token in self.tokens)

    def values(self, *roles: str) -> list[Any]:
        return [value for role in roles for value in self._by_role.get(role, ())]


@dataclass
class Clause(Span):
    verb_last: bool

    @cached_property
    def words(self) -> list[Token]:
        return [token for token in self.tokens if not has(token, "pause", "mark", "tag", "emoji")]

    @cached_property
    def verb(self) -> Token | None:
        """The word that acts: not the "light" of "that light hurts"."""
        if self.verb_last:
            verbs = [t for t in self.tokens if has(t, "verb") and not has(t, "link", "kind")]
            return verbs[-1] if verbs else None
        for index, token in enumerate(self.tokens):
            before, after = self.tokens[index - 1 : index], self.tokens[index + 1 : index + 2]
            if not has(token, "verb") or any(has(t, "determiner") for t in before):
                continue
            takes_object = any(has(t, "determiner", "pronoun", "pin") for t in after)
            if takes_object or not has(token, "kind", "head", "attribute", *NAME_ROLES):
                return token
        return None

    @cached_property
    def orders(self) -> bool:
        """Whether it tells what to do, as "kill the fan" and "fan off" do."""
        if self.verb and not has(self.verb, *_STATEMENT):
            before = self.tokens[: self.tokens.index(self.verb)]
            rest = self.tokens[len(before) + 1 :]
            return not any(
                has(t, "copula", "stative") for t in (rest if self.verb_last else before)
            )
        if self.says(*_STATEMENT):
            return self.verb is not None and self.has("request")
        ends_off = any(token.roles.get("state") == "off" for token in self.words[-1:])
        return ends_off or (self.has("state", "phrase", "slot", "no") and not self.has("unknown"))

    @cached_property
    def action(self) -> str:
        """What an order asks for, in the vocabulary's words: on, stop, brighter, open."""
        if not self.orders:
            return ""
        states = [t.roles["state"] for t in self.tokens if has(t, "state") and t is not self.verb]
        # In "the light on the shelf off", that "on" is a place.
        state = next((state for state in states if state != "on"), states[0] if states else None)
        if self.verb is None:
            return "stop" if self.has("no") else state or ("on" if self.has("phrase") else "")
        verb: Verb = self.verb.roles["verb"]
        if state == "on" and verb.alone not in ("", "set"):
            state = None
        return verb.action(state) or verb.alone or state or ""


@dataclass
class Message(Span):
    text: str
    clauses: list[Clause]

    @cached_property
    def one_order(self) -> bool:
        """Whether it asks for one thing, so that a time in it holds for the whole plan."""
        actions = sum(bool(clause.action) for clause in self.clauses)
        aimed = sum(c.has("slot") and c.has("kind", *DEVICE_ROLES) for c in self.clauses)
        return actions <= 1 and aimed <= 1 and not self.has("then")

    def quote(self, token: Token) -> str:
        return self.text[token.start : token.end][:40]


def read_message(lexer: Lexer, text: str) -> Message:
    # "don't touch 机のライト" is English: it is read in the language that explains more of it.
    first = language_of(text) or "en"
    text = re.sub(r"(?<=[0-9])-(?=[A-Za-z])", " ", text)  # "a 30-second drink"
    languages: list[Language] = [first] if text.isascii() else [first, "en", "ja"]
    readings = {language: lexer.tokens(text, language) for language in dict.fromkeys(languages)}
    language = min(readings, key=lambda language: _unexplained(readings[language]))
    verb_last = load_vocabulary(language).verb_last
    tokens = join_quantities(readings[language])
    clauses = [Clause(part, verb_last) for part in _split(tokens, verb_last) if part]
    return Message(tokens, text, clauses)


def _unexplained(tokens: list[Token]) -> int:
    return sum(
        len(token.text.encode(errors="replace")) for token in tokens if has(token, "unknown")
    )


def _split(tokens: list[Token], verb_last: bool) -> Iterator[list[Token]]:
    part: list[Token] = []
    for token in tokens:
        if part and _starts_order(part, token, verb_last):
            yield part
            part = []
        part.append(token)
        if has(token, "mark", *_BREAKS) and not has(token, *NAME_ROLES):
            yield part
            part = []
    yield part


def _starts_order(part: list[Token], token: Token, verb_last: bool) -> bool:
    """Orders that no conjunction parts: 窓を閉めてヒーターをつけて, or dictated English."""
    if verb_last:
        return has(part[-1], "verb") and has(token, "kind", "slot", *NAME_ROLES)
    aimed = has(part[0], "verb") and has(part[-1], "kind", "state", *DEVICE_ROLES)
    return aimed and len(part) > 2 and token.roles.keys() == {"verb"}
