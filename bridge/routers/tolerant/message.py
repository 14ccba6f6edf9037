"""A whole message, as the tolerant reader and the guards see it."""

import re
from dataclasses import dataclass
from functools import cache
from typing import get_args

from bridge.commands import Language, language_of, normalize
from bridge.routers.phrases import Lexer, Role, Token
from bridge.routers.phrases.quantities import join_quantities
from bridge.routers.phrases.vocabulary import load_vocabulary
from bridge.routers.tolerant.clauses import Clause, Mood, mask, split
from bridge.routers.tolerant.cues import Cues, load_cues
from bridge.routers.tolerant.mood import read_moods
from bridge.routers.tolerant.spans import Span, find_mentions, find_quantities, whole_words


@dataclass
class Message(Span):
    text: str
    language: Language
    clauses: list[Clause]

    @property
    def cues(self) -> Cues:
        return load_cues(self.language)

    @property
    def devices(self) -> set[str]:
        return {name for clause in self.clauses for name in clause.devices}

    def having(self, *moods: Mood) -> list[Clause]:
        return [clause for clause in self.clauses if clause.mood in moods]

    @property
    def is_no_order(self) -> bool:
        """Whether it forbids, asks, supposes or tells, as against making no sense."""
        return len(self.having(Mood.ORDER, Mood.REMARK)) < len(self.clauses)

    def quote(self, span: Span | Token) -> str:
        return self.text[span.start : span.end]

    def refers_back(self, clause: Clause) -> bool:
        """Whether a clause names no thing, and means one that was spoken of: "switch it off"."""
        body = clause.masked_from(clause.body)
        return not clause.things and bool(self.cues["refers"].search(body))

    def missing_room(self) -> str | None:
        """A room in an order that this set-up lacks: its garage light is not the desk lamp."""
        for clause in self.having(Mood.ORDER):
            for rooms in (_room_words(), self.cues["other_room"]) if clause.things else ():
                if found := rooms.search(clause.masked):
                    return found[0]
        return None


def read_message(lexer: Lexer, text: str) -> Message:
    text = normalize(text).replace("İ", "I")  # the one letter that `lower` lengthens
    text = re.sub(r"(?<=[0-9])-(?=[A-Za-z])", " ", text)  # "a 30-second drink"
    # "don't touch 机のライト" is English: it is read in the language that explains more of it.
    first = language_of(text) or "en"
    text = load_cues(first)["hedge"].sub("", text)
    mixed = not text.isascii() and re.search("[A-Za-z]{2}", text)
    languages: list[Language] = [first, "en", "ja"] if mixed else [first]
    readings = {language: lexer.tokens(text, language) for language in dict.fromkeys(languages)}
    language = min(readings, key=lambda name: _unexplained(readings[name])) if mixed else first
    verb_last, cues = load_vocabulary(language).verb_last, load_cues(language)

    words = whole_words(readings[language]) if verb_last else readings[language]
    for idiom in cues["no_quantity"].finditer(text.lower()):
        words = [
            word._replace(roles={Role.UNKNOWN: True})
            if idiom.start() <= word.start and word.end <= idiom.end()
            else word
            for word in words
        ]
    tokens = join_quantities(words)
    mentions = list(find_mentions(tokens, verb_last=verb_last))
    quantities = list(find_quantities(tokens, mentions))
    for span in quantities:
        said = text[span.start : span.end]
        span.start += len(said) - len(said.lstrip())
    clauses = list(split(mask(text, mentions, quantities), tokens, mentions, quantities, cues))
    read_moods(clauses, cues, verb_last=verb_last)
    return Message(tokens, 0, len(text), text, language, clauses)


def _unexplained(tokens: list[Token]) -> int:
    unknown = (token for token in tokens if Role.UNKNOWN in token.roles)
    return sum(len(token.text.encode(errors="replace")) for token in unknown)


@cache
def _room_words() -> re.Pattern[str]:
    groups = (
        g for language in get_args(Language) for g in load_vocabulary(language).synonyms[Role.ROOM]
    )
    words = "|".join(re.escape(word) for group in groups for word in group)
    return re.compile(rf"(?<![a-z])(?:{words})(?![a-z])")
