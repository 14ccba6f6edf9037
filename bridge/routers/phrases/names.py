"""The words that one set-up adds to a language: its devices, rooms, scenes and positions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import jaconv

from bridge.commands import fold
from bridge.config import Config
from bridge.routers.phrases.roles import Role
from bridge.routers.phrases.vocabulary import Vocabulary

Entry = tuple[str, Role, Any]

_PARTS = re.compile(r"[0-9]+|[a-z']+|[^\sa-z0-9の・-]+")
_NUMBERED = re.compile(r"(.*[^\x00-\x7f]) ?([0-9])")


def name_entries(config: Config, vocabulary: Vocabulary) -> Iterator[Entry]:
    """Each name with its role. Exact names come last, since a later entry overrides."""
    exact = {
        Role.DEVICE: config.device_names,
        Role.ROOM: config.room_names,
        Role.SCENE: config.scene_names,
        Role.PHRASE: {fold(p): d.name for d in config.devices.values() for p in d.on_phrases},
    }
    taken = {name for names in exact.values() for name in names}
    synonyms = {Role.DEVICE: vocabulary.thing_synonyms, Role.ROOM: vocabulary.room_synonyms}
    for role, names in exact.items():
        others = _synonyms(names, synonyms.get(role, []))
        spelt: dict[str, set[str]] = defaultdict(set)
        for name, value in (*names.items(), *others.items()):
            for spelling in _spellings(name, vocabulary, plural=role == Role.ROOM):
                spelt[spelling].add(value)
        for spelling, values in spelt.items():
            if len(values) == 1 and spelling not in taken:
                yield spelling, role, next(iter(values))
    yield from _parts(config, vocabulary)
    yield from _properties(config)
    for role, names in exact.items():
        yield from ((name, role, value) for name, value in names.items())
    for phrase, device in exact[Role.PHRASE].items():
        verb, _, rest = phrase.partition(" ")
        if rest and verb.isascii():  # "stop watering the plants"
            for activity in (f"{verb.removesuffix('e')}ing", f"{verb}{verb[-1]}ing"):
                yield f"{activity} {rest}", Role.ACTIVITY, device
                yield activity, Role.ACTIVITY, device


def _synonyms(names: Mapping[str, Any], groups: Iterable[list[str]]) -> dict[str, Any]:
    """The other words for each name, unless the set-up uses two of them for different things."""
    others: dict[str, Any] = {}
    for group in groups:
        meant = {names[word] for word in group if word in names}
        if len(meant) == 1:
            others |= dict.fromkeys(group, meant.pop())
    return others


def _spellings(name: str, vocabulary: Vocabulary, *, plural: bool) -> Iterator[str]:
    yield name
    if name.isascii():
        if name.replace(" ", "").isalpha():
            yield name.replace(" ", "")
        if plural:
            yield name + vocabulary.plural
    elif len(name) > 2:  # anything shorter could be a particle in the other script
        yield jaconv.kata2hira(name)
        yield jaconv.hira2kata(name)
        yield name.removesuffix("ー") if name.endswith("ー") else name + "ー"
    if vocabulary.digits and (numbered := _NUMBERED.fullmatch(name)):
        yield from (numbered[1] + digit for digit in vocabulary.digits[int(numbered[2])])


def _parts(config: Config, vocabulary: Vocabulary) -> Iterator[Entry]:
    """The words inside names. The last, the `head`, says what the thing is: a desk *lamp*."""
    nouns = [
        word for word, role, _ in vocabulary.entries if role == Role.KIND and not word.isascii()
    ]
    compound = re.compile(f"(.+?)({'|'.join(nouns)})" if nouns else "(?!)")
    found: dict[Role, dict[str, set[str]]] = {
        Role.PART: defaultdict(set),
        Role.HEAD: defaultdict(set),
    }
    for name, device in config.device_names.items():
        words = _PARTS.findall(name)
        if words and words[-1] not in nouns and (pieces := compound.fullmatch(words[-1])):
            words[-1:] = pieces.groups()
        for word in words:
            found[Role.PART][word].add(device)
        for word in [word for word in words if not word.isdigit()][-1:]:
            found[Role.HEAD][word].add(device)
    for role, devices in found.items():
        frozen = {word: frozenset(names) for word, names in devices.items()}
        for word, names in (_synonyms(frozen, vocabulary.thing_synonyms) | frozen).items():
            yield word, role, names
            if role == Role.HEAD and vocabulary.plural and word + vocabulary.plural not in frozen:
                yield word + vocabulary.plural, role, names
                yield word + vocabulary.plural, Role.PLURALS, True


def _properties(config: Config) -> Iterator[Entry]:
    yield from ((fold(board), Role.BOARD, board) for board in config.boards)
    positions = {position for device in config.devices.values() for position in device.positions}
    yield from ((fold(position), Role.POSITION, fold(position)) for position in positions)
    measures = {measure for device in config.devices.values() for measure in device.measures}
    yield from ((fold(measure), Role.MEASURE, (measure,)) for measure in measures)
