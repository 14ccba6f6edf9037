"""A language's words, read from `words/LANGUAGE.toml`.

A list of words is one string: `a | b` are alternatives, `(a | b)` groups them and `[a]` is
optional. Under `[words]` a list gives its words a role, and under `[words.ROLE]` a role with a
value. A word may have several roles; the grammar picks by position.

A verb is `stem-class`, and `[endings]` lists the forms of each class. Its entry says which action
it is `alone`, and which `with` a word of the role `state`: "shut" closes, "shut off" switches off.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from itertools import repeat
from typing import Any, get_args

import webcolors

from bridge.commands import Language
from bridge.routers.phrases.roles import Role

Entry = tuple[str, Role, Any]

_SYNTAX = re.compile(r"([()\[\]|])")
_CLASS = re.compile(r"-([a-z]{1,4})(?= |$)")


@dataclass(frozen=True, eq=False)
class Verb:
    alone: str = ""
    combined: Mapping[str, str] = field(default_factory=dict)
    any: bool = False
    """Leaves the action to whatever state is named: "turn", "make", する."""
    idiomatic: bool = False
    """Too common in chat to act without a named target: "put it on", "cut it out"."""
    switches: bool = False
    """Plain enough to need no object: "turn off"."""
    wants: bool = False
    """Asks to have something, which need not be an order: "I want a fan"."""
    diffuse: bool = False
    """Means this only of light itself: "drop the brightness", but not "drop the lamp"."""
    takes_statement: bool = False
    """As in "make sure it is off"."""
    follows: bool = False
    """Comes after its noun, and is less than a command: "the lights need to be off"."""
    holds: bool = False
    """No order without a length or a value: "keep it on" only asks not to switch it off."""
    gives: bool = False
    """Switches on when it has a length and no state: "give the roses 5 minutes"."""
    takes_value: bool = False
    """Sets a value when it has no state: "crank it to 80%"."""
    fades: bool = False
    does: bool = False
    """Makes a verb of the noun before it: 足し水して."""
    level: int | None = None
    """The level that it implies: "maximise"."""

    @property
    def shifts(self) -> bool:
        """Whether a bare figure after it may be an amount: "nudge it 5 degrees"."""
        return self.takes_value and not self.holds

    @property
    def weak(self) -> bool:
        """Whether it needs a state or a value to mean anything."""
        return self.alone in ("", "set")

    def action(self, state: str | None) -> str:
        """What it does together with that state. Empty if the two mean nothing together."""
        if state is None or state == self.alone:
            return self.alone
        return self.combined.get(state, state if self.any else "")


@dataclass(frozen=True)
class Vocabulary:
    verb_last: bool
    plural: str
    digits: list[list[str]]
    entries: list[Entry]
    """Each word with one of its roles and that role's value."""
    slips: Mapping[str, str]
    """The common word that each misspelling stands for."""
    shapes: Mapping[str, list[list[str]]]
    synonyms: Mapping[Role, list[list[str]]]
    optional_heads: frozenset[str]
    """The last words of names that people leave off: a garage door *opener*."""
    activities: Mapping[str, list[str]]
    """What the devices of a class do."""


def expand(pattern: str) -> list[str]:
    """Every spelling that a pattern allows."""
    if "(" not in pattern and "[" not in pattern:
        return [" ".join(text.split()) for text in pattern.split("|")]

    def alternatives(pieces: Iterator[str]) -> list[str]:
        done: list[str] = []
        current = [""]
        for piece in pieces:
            if piece in (")", "]"):
                break
            if piece == "|":
                done, current = done + current, [""]
            else:
                tails = alternatives(pieces) if piece in ("(", "[") else [piece]
                tails += [""] if piece == "[" else []
                current = [head + tail for head in current for tail in tails]
        return done + current

    return [" ".join(text.split()) for text in alternatives(iter(_SYNTAX.split(pattern)))]


@cache
def _data(language: Language) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "words" / f"{language}.toml").read_text("utf-8"))


@cache
def choice_names(action: str) -> tuple[str, ...]:
    """What a position or a code may be called that an action such as `open` picks, best first."""
    tables = (_data(language)["choices"] for language in get_args(Language))
    return tuple(name for table in tables for name in table.get(action, ()))


def word_lists(language: Language) -> dict[str, str]:
    """The lists that a pattern may name."""
    data = _data(language)
    plain = {name: words for name, words in data["words"].items() if isinstance(words, str)}
    return plain | dict(data["remarks"])


def conjugate(verb: str, language: Language) -> Iterator[tuple[str, Role | None]]:
    """The forms of a class's verb, given as in a dictionary. An order's form has no role."""
    data = _data(language)
    for ending, marked in data["inflections"]:
        stem, count = re.subn(f"{ending}(?= |$)", marked, verb, count=1)
        if count:
            forms = _verbs([{"words": stem}], data["endings"])
            roles = {word: None if role == Role.VERB else role for word, role, _ in forms}
            yield from roles.items()
            return


@cache
def load_vocabulary(language: Language) -> Vocabulary:
    data = _data(language)
    return Vocabulary(
        verb_last=data["verb_last"],
        plural=data.get("plural", ""),
        digits=[expand(spellings) for spellings in data.get("digits", ())],
        entries=[*_colors(), *_words(data["words"]), *_verbs(data["verbs"], data["endings"])],
        slips={slip: word for word in data.get("slips", "").split() for slip in _slips(word)},
        shapes={
            command: sorted((shape.split() for shape in expand(pattern)), key=len, reverse=True)
            for command, pattern in data["shapes"].items()
        },
        synonyms={
            role: [list(map(_unspaced, expand(words))) for words in data["synonyms"].get(role, ())]
            for role in (Role.DEVICE, Role.ROOM, Role.SCENE, Role.PHRASE, Role.CHOICE)
        },
        optional_heads=frozenset(expand(data["optional_heads"])),
        activities={name: expand(words) for name, words in data["activities"].items()},
    )


def _unspaced(word: str) -> str:
    return word if word.isascii() else word.replace(" ", "")


def _slips(word: str) -> Iterator[str]:
    """Two letters swapped, one doubled or, inside a longer word, one left out."""
    for at, letter in enumerate(word):
        yield word[:at] + letter + word[at:]
        yield word[:at] + word[at + 1 : at + 2] + letter + word[at + 2 :]
        if len(word) > 4 and 0 < at < len(word) - 1:
            yield word[:at] + word[at + 1 :]


def _colors() -> Iterator[tuple[str, Role, str]]:
    names = set(webcolors.names()) - {"black"}
    for name in names:
        yield name, Role.COLOR, name
        for cut in range(3, len(name) - 2):
            # "hot pink", but not "light blue": there the grammar tells a shade from a lamp.
            if name[cut:] in names and name[:cut] != "light":
                yield f"{name[:cut]} {name[cut:]}", Role.COLOR, name


def _words(roles: Mapping[str, str | Mapping[str, str]]) -> Iterator[Entry]:
    for role, listed in roles.items():
        for key, pattern in {"": listed}.items() if isinstance(listed, str) else listed.items():
            value: object = key or True
            if re.fullmatch(r"-?[0-9.]+", key):
                value = float(key)
            elif role == Role.MEASURE:
                value = tuple(key.split())
            yield from zip(expand(pattern), repeat(Role(role)), repeat(value))


def _verbs(
    entries: list[dict[str, Any]], endings: Mapping[str, Mapping[str, str]]
) -> Iterator[Entry]:
    forms = {
        name: [(form, ending) for form, pattern in table.items() for ending in expand(pattern)]
        for name, table in endings.items()
    }
    for entry in entries:
        traits = {key: value for key, value in entry.items() if key not in ("words", "with")}
        verb = Verb(combined=entry.get("with", {}), **traits)
        for word in expand(entry["words"]):
            marked = _CLASS.search(word)
            stem, rest = (word[: marked.start()], word[marked.end() :]) if marked else (word, "")
            for form, ending in forms[marked[1] if marked else ""]:
                if " " in word and not marked and form != "order":
                    continue
                yield stem + ending + rest, Role.VERB, verb
                if form != "order":
                    yield stem + ending + rest, Role(form), True
