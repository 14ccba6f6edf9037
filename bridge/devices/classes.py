"""A class says what a device is to a person: its verbs, state words, rest and group words."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from bridge.commands import Language, fold

Words = Mapping[Language, list[str]]


@dataclass(frozen=True, eq=False)
class DeviceClass:
    """`classes.toml` declares each one, and says what its fields mean."""

    name: str
    is_input: bool = False
    harmless: bool = False
    rests_closed: bool = False
    nouns: Words = field(default_factory=dict)
    hints: Words = field(default_factory=dict)
    on_verbs: Words = field(default_factory=dict)
    off_verbs: Words = field(default_factory=dict)
    on_state: Mapping[Language, str] = field(default_factory=dict)
    off_state: Mapping[Language, str] = field(default_factory=dict)
    open_positions: list[str] = field(default_factory=list)
    closed_positions: list[str] = field(default_factory=list)


NO_CLASS = DeviceClass("")
CLASSES: Mapping[str, DeviceClass] = {
    name: DeviceClass(name, **fields)
    for name, fields in tomllib.loads(
        Path(__file__).with_suffix(".toml").read_text("utf-8")
    ).items()
}

_PREPOSITION = re.compile(r" (?:for|of|in|on|at|by|to|under|over|above|behind|near) .*")


def suggested_class(names: Iterable[str], among: Iterable[str]) -> DeviceClass | None:
    """The class that the first telling name suggests.

    In both languages the last noun says what a thing is, so `pump_light` is a light and
    ドアの鍵 a lock. Of two that end together the longer wins: a heat lamp is a heater.
    """
    classes = [CLASSES[name] for name in among]
    for name in names:
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
        text = _PREPOSITION.sub("", " ".join(re.findall(r"[a-z]+|[^\x00-\x7f]+", fold(spaced))))
        found = [(place, each) for each in classes for place in _places(each, f" {text} ")]
        if found:
            return max(found, key=lambda item: item[0])[1]
    return None


def class_by_rest(positions: Iterable[str], among: Iterable[str]) -> DeviceClass | None:
    """The only class that rests in one of these positions: a `door` that is `locked` is a lock."""
    classes = [CLASSES[name] for name in among]
    for position in map(fold, positions):
        having = [each for each in classes if position in each.closed_positions]
        if len(having) == 1 and having[0].rests_closed:
            return having[0]
    return None


def _places(device_class: DeviceClass, text: str) -> Iterable[tuple[int, int]]:
    """Where each of its words last ends in the text, and that word's length."""
    for words in (device_class.nouns, device_class.hints):
        for word in words.get("en", ()):
            if (start := text.rfind(f" {word} ")) >= 0:
                yield start + 1 + len(word), len(word)
        for word in words.get("ja", ()):
            if (start := text.rfind(word)) >= 0:
                yield start + len(word), len(word)
