"""The words that one set-up adds to a language: its names, and those of its classes and kinds."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, get_args

import jaconv
from kanjize import number2kanji

from bridge.commands import Language, fold, language_of
from bridge.config import Config
from bridge.routers.phrases.choices import choices_of
from bridge.routers.phrases.roles import Role
from bridge.routers.phrases.vocabulary import Entry, Verb, Vocabulary, conjugate, load_vocabulary

_PARTS = re.compile(r"[0-9]+|[a-z']+|[^\sa-z0-9の・-]+")
_ENDS_IN_DIGIT = re.compile(r"(.*[^\x00-\x7f]) ?([0-9])")
_NUMBERED = re.compile(r"(.*[^0-9 #-])[ #-]*([0-9]{1,3})(?:番|号機?)?")
_OWN_VERB = Verb(alone="own")
"""A verb that means only what a class says it does."""


def name_entries(config: Config, language: Language) -> Iterator[Entry]:
    """Each word with its role. Exact names come last, since a later entry overrides."""
    vocabulary = load_vocabulary(language)
    exact = {
        Role.DEVICE: config.device_names,
        Role.ROOM: config.room_names,
        Role.SCENE: config.scene_names,
        Role.PHRASE: {fold(p): d.name for d in config.devices.values() for p in d.on_phrases},
    }
    yield from _kinds(config, language)
    yield from _classes(config, language)
    taken = {name for names in exact.values() for name in names}
    for role, names in exact.items():
        spelt: dict[str, set[str]] = defaultdict(set)
        for name, value in (*names.items(), *_synonyms(names, vocabulary.synonyms[role]).items()):
            for spelling in _spellings(name, role, vocabulary):
                spelt[spelling].add(value)
        for spelling, values in spelt.items():
            if len(values) == 1 and spelling not in taken:
                yield spelling, role, next(iter(values))
    yield from _parts(config, vocabulary)
    yield from _numbered(config, vocabulary)
    yield from _properties(config, vocabulary)
    yield from _activities(config, exact[Role.PHRASE], vocabulary)
    for role, names in exact.items():
        yield from ((name, role, value) for name, value in names.items())


def _kinds(config: Config, language: Language) -> Iterator[Entry]:
    """A kind's own name and noun, so that a plugin's kind is a group too."""
    known = {value for _, role, value in load_vocabulary(language).entries if role == Role.KIND}
    for kind in {device.declared_kind for device in config.devices.values()}:
        nouns = {fold(kind.name), re.sub("^an? ", "", fold(kind.noun.get(language, kind.name)))}
        for noun in nouns if kind.name not in known else ():
            for word in (noun, *_plurals(noun)):
                yield word, Role.KIND, kind.name
                yield word, Role.SPECIFIC, True
            yield from ((word, Role.PLURALS, True) for word in _plurals(noun))


def _classes(config: Config, language: Language) -> Iterator[Entry]:
    """The group words and the verbs of the classes that the set-up has."""
    kinds = {
        word
        for word, role, _ in load_vocabulary(language).entries
        if role in (Role.KIND, Role.ATTRIBUTE)
    }
    senses: dict[tuple[str, Role | None], dict[str, bool]] = defaultdict(dict)
    nominal = {word for word, role, _ in load_vocabulary(language).entries if role == Role.STATE}
    nominal.update(*load_vocabulary(language).activities.values())
    for each in dict.fromkeys(device.device_class for device in config.devices.values()):
        nouns = each.nouns.get(language, [])
        for noun in nouns:
            yield noun, Role.CLASS, each.name
            if noun not in kinds:
                yield noun, Role.HEAD, frozenset()
            if any(noun in _plurals(other) for other in nouns):
                yield noun, Role.PLURALS, True
        for on, verbs in ((True, each.on_verbs), (False, each.off_verbs)):
            for verb in verbs.get(language, ()):
                # 解錠する is a noun of the grammar with する.
                known = verb.endswith("する") and verb.removesuffix("する") in nominal
                for form in () if known else conjugate(verb, language):
                    senses[form][each.name] = on
    for (word, form_role), sense in senses.items():
        yield word, Role.VERB, _OWN_VERB
        yield word, Role.CLASS_VERB, sense
        if form_role:
            yield word, form_role, True


def _activities(
    config: Config, phrases: Mapping[str, str], vocabulary: Vocabulary
) -> Iterator[Entry]:
    """What devices do, as in "stop watering". One word may fit several devices."""
    doing: dict[str, set[str]] = defaultdict(set)
    for phrase, device in phrases.items():
        verb, _, rest = phrase.partition(" ")
        if rest and verb.isascii():
            for activity in (f"{verb.removesuffix('e')}ing", f"{verb}{verb[-1]}ing"):
                doing[f"{activity} {rest}"].add(device)
                doing[activity].add(device)
        elif found := re.fullmatch(r".+[のにへ](.{2,}?)(?:を?して|を?する)?", phrase):
            doing[found[1]].add(device)  # バラの水やり
    for name, words in vocabulary.activities.items():
        members = {d.name for d in config.devices.values() if d.device_class.name == name}
        members.update(*(doing.get(word, ()) for word in words))
        members.update(phrases[word] for word in words if word in phrases)
        doing |= dict.fromkeys(words if members else (), members)
    yield from ((word, Role.ACTIVITY, frozenset(devices)) for word, devices in doing.items())


def _synonyms(names: Mapping[str, Any], groups: Iterable[list[str]]) -> dict[str, Any]:
    """The other words for each name, unless the set-up uses two of them for different things."""
    others: dict[str, Any] = {}
    for group in groups:
        meant = {names[word] for word in group if word in names}
        if len(meant) == 1:
            others |= dict.fromkeys(group, meant.pop())
    return others


def _plurals(word: str) -> list[str]:
    if not (word.isascii() and word[-1:].isalpha()) or len(word) < 3:
        return []
    if re.search("(s|x|z|ch|sh)$", word):
        return [word + "es"]
    if re.search("[^aeiou]y$", word):
        return [word[:-1] + "ies"]
    return [word + "s", word + "es"] if word.endswith("o") else [word + "s"]


def _singulars(word: str) -> list[str]:
    stems = (word[:-1], word[:-2], word[:-3] + "y")
    return [stem for stem in stems if word in _plurals(stem) and not word.endswith(("ss", "us"))]


def _spellings(name: str, role: Role, vocabulary: Vocabulary) -> Iterator[str]:
    yield name
    if name.isascii():
        if name.replace(" ", "").isalpha():
            yield name.replace(" ", "")
        if "'" in name:
            yield name.replace("'", "")
        elif "s " in name:  # toms_lamp
            yield name.replace("s ", "'s ", 1)
        if role == Role.ROOM:
            yield from _plurals(name)
        if role in (Role.PHRASE, Role.SCENE):
            yield from _with_articles(name)
    elif len(name) > 2:  # anything shorter could be a particle in the other script
        yield jaconv.kata2hira(name)
        yield jaconv.hira2kata(name)
        yield name.removesuffix("ー") if name.endswith("ー") else name + "ー"
    if vocabulary.verb_last and not name.isascii():
        yield re.sub("[0-9]{1,3}", lambda digits: number2kanji(int(digits[0])), name)
        if role in (Role.PHRASE, Role.SCENE):
            for said in dict.fromkeys((name, name.replace("を", ""))):
                yield from _with_endings(said)
        if numbered := _ENDS_IN_DIGIT.fullmatch(name):
            yield from (numbered[1] + digit for digit in vocabulary.digits[int(numbered[2])])


def _with_endings(phrase: str) -> Iterator[str]:
    """A phrase that is an order takes an order's endings: お風呂沸かして, 風呂沸かしといて."""
    yield phrase
    if phrase.endswith("て"):
        for said in dict.fromkeys((phrase, re.sub("^お(?=[\u3400-\u9fff])", "", phrase))):
            yield from (said[:-1] + ending for ending in ("て", "といて", "ちゃって"))


def _with_articles(phrase: str) -> Iterator[str]:
    """People drop or swap the article of a phrase: "feed fish", "feed my fish"."""
    if found := re.fullmatch(r"(\w+) (?:the|my|our) (.+)", phrase):
        yield from (f"{found[1]} {article} {found[2]}" for article in ("the", "my", "our", ""))


def _parts(config: Config, vocabulary: Vocabulary) -> Iterator[Entry]:
    """The words inside names. The last, the `head`, says what the thing is: a desk *lamp*.

    A last word such as "opener" may be left off, and then the rest is a head too.
    """
    nouns = {word for word, role, _ in vocabulary.entries if role == Role.KIND}
    nouns.update(*(d.device_class.nouns.get("ja", ()) for d in config.devices.values()))
    nouns = {noun for noun in nouns | vocabulary.optional_heads if not noun.isascii()}
    compound = re.compile(f"(.+?)({'|'.join(map(re.escape, sorted(nouns))) or '(?!)'})")
    busy = {word for word, role, _ in vocabulary.entries if role not in (Role.VERB, Role.MEASURE)}
    colors = {word for word, role, _ in vocabulary.entries if role == Role.COLOR}
    parts: dict[str, set[str]] = defaultdict(set)
    heads: dict[str, set[str]] = defaultdict(set)
    for name, device in config.device_names.items():
        words = _PARTS.findall(name)
        if words and words[-1] not in nouns and (pieces := compound.fullmatch(words[-1])):
            words[-1:] = pieces.groups()
        for word in words:
            parts[word].add(device)
        words = [word for word in words if not word.isdigit()]
        for word in words[-1:]:
            heads[word].add(device)
        if len(words) > 1 and words[-1] in vocabulary.optional_heads:
            short = words[-2]
            if short not in busy and short not in config.room_names:
                heads[short].add(device)
            elif short in colors:  # tomato is a colour, but "the tomatoes" are `tomato_valve`
                for plural in _plurals(short):
                    heads[plural].add(device)
    for name in config.device_names:
        if " " in name and len(like := heads.get(name.split()[-1], ())) > 1:
            yield name, Role.LIKE, like
    for role, devices in ((Role.PART, parts), (Role.HEAD, heads)):
        found = {word: frozenset(names) for word, names in devices.items()}
        found = _synonyms(found, vocabulary.synonyms[Role.DEVICE]) | found
        for word, names in found.items():
            others = [found.get(other, ()) for other in (*_plurals(word), *_singulars(word))]
            yield word, role, names.union(*others)
            if role == Role.HEAD and _singulars(word) and len(names.union(*others)) > 1:
                yield word, Role.PLURALS, True
            for singular in _singulars(word)[:1]:
                if singular not in found:
                    yield singular, role, names
            for plural in _plurals(word):
                if plural not in found and (role == Role.HEAD or plural not in busy):
                    yield plural, role, names
                    if role == Role.HEAD:
                        yield plural, Role.PLURALS, True


def _numbered(config: Config, vocabulary: Vocabulary) -> Iterator[Entry]:
    """The devices of a numbered row, such as the zones, on its noun and on each of its names."""
    rows: dict[str, dict[float, str]] = defaultdict(dict)
    for name, device in config.device_names.items():
        if found := _NUMBERED.fullmatch(name):
            rows[found[1]][int(found[2])] = device
            yield name, Role.NUMBERED, rows[found[1]]
    for noun, row in list(rows.items()):
        last = noun.split()[-1]
        if sum(other.split()[-1] == last for other in rows) == 1:
            rows.setdefault(last, row)  # "lamp 2" for `desk_lamp_2`
    for group in vocabulary.synonyms[Role.DEVICE]:
        if len(known := [word for word in group if word in rows]) == 1:
            rows |= dict.fromkeys(group, rows[known[0]])
    for noun, row in rows.items():
        yield from ((word, Role.NUMBERED, row) for word in (noun, *_plurals(noun)))


def _properties(config: Config, vocabulary: Vocabulary) -> Iterator[Entry]:
    yield from ((fold(board), Role.BOARD, board) for board in config.boards)
    devices = config.devices.values()
    positions = {fold(position) for device in devices for position in device.choices("position")}
    yield from ((position, Role.POSITION, position) for position in positions)
    measures: dict[str, tuple[str, ...]] = {
        word: value for word, role, value in vocabulary.entries if role == Role.MEASURE
    }
    for measure in {measure for device in devices for measure in device.measures}:
        yield fold(measure), Role.MEASURE, (measure, *measures.get(fold(measure), ()))
    choices = {word for device in devices for word in choices_of(device)}
    meant: dict[str, set[str]] = {word: {word} for word in choices}
    tongues = (
        map(load_vocabulary, get_args(Language)) if not "".join(choices).isascii() else [vocabulary]
    )
    for group in (group for each in tongues for group in each.synonyms[Role.CHOICE]):
        for word in group if (known := choices.intersection(group)) else ():
            meant.setdefault(word, set()).update(known)
    for word, names in meant.items():
        if language_of(word):  # a code named 1 is not every 1
            yield word, Role.CHOICE, (word, *sorted(names))
