"""Text to tokens: the cut into known words that leaves the least unexplained."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Set
from functools import cache, lru_cache
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

from bridge.commands import Language, language_of, normalize
from bridge.config import Config
from bridge.routers.phrases.names import name_entries
from bridge.routers.phrases.numerals import KANJI_NUMERALS, spelt_number
from bridge.routers.phrases.roles import Role
from bridge.routers.phrases.vocabulary import Entry, load_vocabulary

Roles = Mapping[str, Any]

TIME_ROLES = frozenset(
    {
        Role.UNIT,
        Role.DURATION,
        Role.CLOCK,
        Role.HOUR_MARK,
        Role.MERIDIEM,
        Role.DAYPART,
        Role.DATE,
        Role.EVERY,
        Role.WEEKDAY,
    }
    | {Role.VAGUE, Role.SUN, Role.INTERVAL, Role.PER_DAY}
)

_UNSPACED = "\u3005-\u3007\u3040-\u30ff\u3400-\u9fff"
# The smallest pieces of a text. Spaces, and the marks that stand for them in names, are none.
_ATOM = re.compile(
    rf"""[^\W\d_{_UNSPACED}]+                               # a word of a spaced script
    | [0-9]{{1,2}}:[0-9]{{2}}(?![0-9])                      # a time of day
    | \#(?![0-9]{{3}}\b)(?:[0-9a-f]{{3}}){{1,2}}(?![0-9a-z])  # a colour, but not job #123
    | (?:(?<![0-9a-z])[-−])?                                # a number, with its sign
      (?: [0-9]+(?:,[0-9]{{3}}(?![0-9]))*(?:\.[0-9]+)? | (?<![a-z.])\.[0-9]+ )
    | [:;]-?[)dp](?![a-z])                                  # a smiley
    | (?<=[0-9 ][ap]m)-(?=[0-9])                            # 9am-5pm
    | \n | (?!(?<=[a-z])-[a-z0-9])[^\s_・*]                 # any other character
    """,
    re.VERBOSE,
)
_SYMBOLS = {
    Role.PAUSE: ",、;:—–―-.。!…\n",
    Role.END: ".。!…\n?❓❔🤔",
    Role.QUESTION: "?❓❔🤔",
    Role.MARK: "?❓❔🤔",
    Role.QUOTE: '"`「」『』«»',
    Role.NEGATION: "❌❎✖🚫⛔🙅👎🛑",
}
_SPOKEN_FOR = frozenset("".join(_SYMBOLS.values()) + "°")
# Faces, hands, hearts and stars show a mood. Any other picture may stand for a thing.
_MOODS = re.compile("[😀-🙏🤐-🤯🥰-🥺👆-👐💓-💟🏻-🏿☺❤✨♪☆★♡♥♀♂🎉\ufe0f\u200d]")
_UNKNOWN: Roles = {Role.UNKNOWN: True}
_UNKNOWN_COST = 100
_ROLES = attrgetter("roles")
_PREFIX: Roles = {}
_FIRST_WINS = (Role.VERB, Role.MEASURE)

_Lexicon = dict[str, Roles]
"""The roles of each word, by its atoms joined with spaces. A mere beginning of one has none."""


class Token(NamedTuple):
    text: str
    """As written, after `normalize`."""
    roles: Roles
    """Everything that it could be, each with its value."""
    start: int
    end: int


def any_has(tokens: Iterable[Token], roles: Set[str]) -> bool:
    return not all(map(roles.isdisjoint, map(_ROLES, tokens)))


class Lexer:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._lexicons: dict[Language, _Lexicon] = {}
        self._cut = lru_cache(maxsize=4)(self._tokens)  # several readers look at one message

    def tokens(self, text: str, language: Language | None = None) -> list[Token]:
        """The whole text. What is no known word has the role `unknown`."""
        if not text.isascii():
            text = normalize(text).replace("İ", "I")  # the one letter that `lower` lengthens
        return list(self._cut(text, language or language_of(text) or self._config.language))

    def _tokens(self, text: str, language: Language) -> list[Token]:
        lexicon, slips = self._lexicon(language), load_vocabulary(language).slips
        found = list(_ATOM.finditer(text.lower()))
        spans = list(map(re.Match.span, found))
        atoms = [a if a in lexicon else slips.get(a, a) for a in map(re.Match.group, found)]
        cuts = _cheapest_cuts(atoms, lexicon)
        tokens: list[Token] = []
        index = 0
        while index < len(atoms):
            stop, roles = cuts[index]
            start = spans[index][0]
            while roles is _UNKNOWN and stop < len(atoms):
                continues = cuts[stop][1] is _UNKNOWN or atoms[stop] == "ー"
                if not continues or spans[stop][0] != spans[stop - 1][1]:
                    break
                stop += 1
            end = spans[stop - 1][1]
            tokens.append(Token(text[start:end], roles, start, end))
            index = stop
        return tokens

    def _lexicon(self, language: Language) -> _Lexicon:
        if language not in self._lexicons:
            names = name_entries(self._config, language)
            self._lexicons[language] = _extended(_common_lexicon(language), names)
        return self._lexicons[language]


@cache
def _common_lexicon(language: Language) -> _Lexicon:
    symbols = ((sign, role, True) for role, signs in _SYMBOLS.items() for sign in signs)
    return _extended({}, chain(symbols, load_vocabulary(language).entries))


def _extended(base: _Lexicon, entries: Iterable[Entry]) -> _Lexicon:
    lexicon = dict(base)
    for word, role, value in entries:
        plain = word.isascii() and word.isalpha()
        key = word if plain else " ".join(_ATOM.findall(word))
        roles = lexicon.get(key) or {}
        if role not in roles or role not in _FIRST_WINS:
            lexicon[key] = {**roles, role: value}
        while (key := key.rpartition(" ")[0]) and key not in lexicon:
            lexicon[key] = _PREFIX
    return lexicon


def _cheapest_cuts(atoms: list[str], lexicon: _Lexicon) -> list[tuple[int, Roles]]:
    """For each atom, where the token that starts there ends, and its roles.

    Taking the longest word first would not do: in ライトはいらない that is はい, "yes".
    """
    count = len(atoms)
    costs = [0] * (count + 1)
    cuts: list[tuple[int, Roles]] = [(0, _UNKNOWN)] * count
    for index in range(count - 1, -1, -1):
        key, stop = atoms[index], index + 1
        best, cut = costs[stop] + _UNKNOWN_COST, (stop, _UNKNOWN)
        while (roles := lexicon.get(key)) is not None:
            if roles and costs[stop] < best:
                best, cut = costs[stop] + 1, (stop, roles)
            if stop == count:
                break
            key, stop = f"{key} {atoms[stop]}", stop + 1
        if (roles := _literal(atoms[index])) is not None:
            stop, roles = _whole_number(atoms, index, roles)
            if costs[stop] + 1 <= best and not (stop < cut[0] and Role.DEVICE in cut[1]):
                known = cut[1] if cut[0] == stop and cut[1] is not _UNKNOWN else {}
                best, cut = costs[stop] + 1, (stop, {**known, **roles})
        costs[index], cuts[index] = best, cut
    return cuts


@lru_cache(maxsize=4096)
def _literal(atom: str) -> Roles | None:
    """The roles that an atom has by its form: a number, a time of day, a colour code, an emoji."""
    if re.fullmatch(r"[-−]?[0-9,.]*[0-9]", atom):
        plain = atom.replace(",", "").replace("−", "-")
        return {Role.NUMBER: float(plain)} if len(atom) <= 12 else None
    if re.fullmatch(r"[0-9]+:[0-9]+", atom):
        hour, minute = map(int, atom.split(":"))
        return {Role.CLOCK: hour * 60 + minute} if minute < 60 else None
    if len(atom) > 1 and atom[0] in "#:;":
        return {Role.COLOR: atom} if atom[0] == "#" else {Role.EMOJI: "mood"}
    if len(atom) == 1 and not atom.isascii() and atom not in _SPOKEN_FOR:
        if _MOODS.match(atom):
            return {Role.EMOJI: "mood"}
        if unicodedata.category(atom) == "So":
            return {Role.EMOJI: "picture"}
    number = spelt_number(atom)
    return None if number is None else {Role.NUMBER: number, Role.SPELT: True}


def _whole_number(atoms: list[str], index: int, roles: Roles) -> tuple[int, Roles]:
    """Extend a number over the words that continue it: "forty five", 三十五."""
    best = (index + 1, roles)
    if Role.SPELT in roles:
        for stop, text in _continuations(atoms, index):
            if (number := spelt_number(text)) is not None:
                best = (stop, {Role.NUMBER: number, Role.SPELT: True})
            elif not text.endswith(" and"):
                break
    return best


def _continuations(atoms: list[str], index: int) -> Iterator[tuple[int, str]]:
    kanji = atoms[index] in KANJI_NUMERALS
    for stop in range(index + 2, min(index + 8, len(atoms)) + 1):
        if (atoms[stop - 1] in KANJI_NUMERALS) != kanji:
            return
        yield stop, ("" if kanji else " ").join(atoms[index:stop])
