"""The name that an unknown word was meant to be: misspelt, or spelt by its sound."""

import re
from collections import defaultdict
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property, lru_cache
from typing import NamedTuple

from bridge.config import Config
from bridge.routers.phrases.lexer import Token
from bridge.routers.phrases.pronunciation import KANJI, read_aloud
from bridge.routers.phrases.roles import Role
from bridge.routers.phrases.vocabulary import load_vocabulary

_REACH = 3
"""How many known tokens on either side may be pieces of the name."""
_LONGEST = 16
_SURE_READING = 4
"""Kana. A shorter reading has too many homophones to act on."""


@dataclass(frozen=True)
class Repair:
    text: str
    """The sentence with the name put right."""
    said: str
    meant: str
    sure: bool


class _Homophone(NamedTuple):
    name: str
    long: bool
    is_word: bool


class Repairer:
    def __init__(self, config: Config) -> None:
        self._config = config
        self._nearest = lru_cache(maxsize=512)(self._find_nearest)
        self._sounds_like = lru_cache(maxsize=512)(self._find_sounds_like)

    @cached_property
    def _names(self) -> list[str]:
        config = self._config
        phrases = [phrase for device in config.devices.values() for phrase in device.on_phrases]
        return [*config.device_names, *config.room_names, *config.scene_names, *phrases]

    @cached_property
    def _words(self) -> dict[str, list[str]]:
        """The words of all names, by their first letter, which a slip seldom changes."""
        words = {word for name in self._names for word in re.findall(r"[^\s0-9]{3,}", name)}
        buckets = defaultdict(list)
        for word in sorted(words | {"light", "lights"}):
            buckets[word[0]].append(word)
        return buckets

    @cached_property
    def _japanese(self) -> set[str]:
        """The Japanese words for this set-up's things, configured or common."""
        entries = load_vocabulary("ja").entries
        nouns = [word for word, role, _ in entries if role in (Role.KIND, Role.MEASURE)]
        return {word for name in (*self._names, *nouns) for word in re.findall("[^ -~]+", name)}

    @cached_property
    def _kanji(self) -> set[str]:
        return set(KANJI.findall("".join(self._japanese)))

    @cached_property
    def _by_sound(self) -> dict[str, set[str]]:
        sounds = defaultdict(set)
        for word, reading in read_aloud(self._japanese).items():
            sounds[reading.usual].add(word)
        known = set(self._names)
        # Where a name and a common noun, or two spellings of a noun, sound alike, one will do.
        return {sound: (said & known) or {min(said)} for sound, said in sounds.items()}

    def by_spelling(self, text: str, tokens: list[Token]) -> Repair | None:
        for start, end in _spans(text, tokens):
            if meant := self._nearest(text[start:end].lower()):
                return Repair(text[:start] + meant + text[end:], text[start:end], meant, sure=False)
        return None

    def may_be_homophone(self, tokens: list[Token]) -> bool:
        """Spares the dictionary for small talk: one unknown word, in an order or much like ours."""
        unknown = [token for token in tokens if Role.UNKNOWN in token.roles]
        if not unknown or unknown[-1].end - unknown[0].start > _LONGEST:
            return False
        between = [t for t in tokens if unknown[0].start < t.start < unknown[-1].start]
        if any(t.text in ("を", "は") or (len(t.text) > 2 and t not in unknown) for t in between):
            return False
        verbs = [token.roles[Role.VERB] for token in tokens if Role.VERB in token.roles]
        acts = any(verb.alone not in ("", "set", "show") for verb in verbs)
        aimed = any(
            token.roles.keys() & {Role.STATE, Role.KIND, Role.COLOR, Role.SCALE} for token in tokens
        )
        alike = len(unknown) == 1 and not self._kanji.isdisjoint(unknown[0].text)
        return (
            acts
            or aimed
            or alike
            or any(len(t.text) > 2 and Role.STATIVE in t.roles for t in tokens)
        )

    def by_sound(self, text: str, tokens: list[Token]) -> list[Repair]:
        """Blocks while it consults the dictionary."""
        spans = [span for span in _spans(text, tokens) if not text[slice(*span)].isascii()]
        found = self._sounds_like(tuple(text[start:end] for start, end in spans)) if spans else {}
        repairs = []
        for start, end in spans:
            if match := found.get(said := text[start:end]):
                # A real word is taken for a name only beside another: 音質の電気, but not 証明.
                others = (token for token in tokens if not start <= token.start < end)
                beside = any(
                    token.roles.keys() & {Role.KIND, Role.DEVICE, Role.ROOM} for token in others
                )
                sure = not KANJI.search(said) or (match.long and (beside or not match.is_word))
                repairs.append(
                    Repair(text[:start] + match.name + text[end:], said, match.name, sure)
                )
        return repairs

    def _find_nearest(self, said: str) -> str | None:
        alike = [word for word in self._words.get(said[0], ()) if abs(len(word) - len(said)) <= 2]
        near = get_close_matches(said, alike, n=1, cutoff=0.75)
        return near[0] if near and near[0] != said else None

    def _find_sounds_like(self, spans: tuple[str, ...]) -> dict[str, _Homophone]:
        found = {}
        for said, reading in read_aloud(spans).items():
            sounds = self._by_sound.keys() & reading.possible
            meant = {word for sound in sounds for word in self._by_sound[sound]}
            if len(meant) == 1 and said not in meant:
                long = min(map(len, sounds)) >= _SURE_READING
                found[said] = _Homophone(meant.pop(), long, reading.is_word)
        return found


def _spans(text: str, tokens: list[Token]) -> list[tuple[int, int]]:
    """The stretches that hold every unknown token, and could be one word. Longest first."""
    unknown = [at for at, token in enumerate(tokens) if Role.UNKNOWN in token.roles]
    if not unknown:
        return []
    first, last = unknown[0], unknown[-1]
    if tokens[first].text.isascii():
        return [(tokens[first].start, tokens[first].end)] if first == last else []
    if (
        "を" in text[tokens[first].start : tokens[last].end + 1]
        and first
        and tokens[first - 1].text == "に"
    ):
        return []  # ヒーターに気をつけて
    spans = [
        (left.start, right.end)
        for left in tokens[max(first - _REACH, 0) : first + 1]
        for right in tokens[last : last + _REACH + 1]
        if right.end - left.start <= _LONGEST and "を" not in text[left.start : right.end]
    ]
    return sorted(spans, key=lambda span: span[0] - span[1])
