"""Whether a transcript is sure enough to act on.

Whisper's overall confidence is a poor guide: "switch the heater on" scores well when "off" was
said in a noisy room, since only one sound differs. Its runners-up do show that.
"""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from text_to_num import alpha2digit

from bridge.commands import fold

LEAST_MEAN_SCORE = -0.6
LEAST_LANGUAGE_ODDS = 0.5
LEAST_UNHINTED_ODDS = 0.007
MOST_RIVALRY = 0.08

# Words that decide what happens, each pattern being the spellings of one.
_DECISIVE = [
    *(
        rf"\b(?:{word})\b"
        for word in (
            "on", "off", "up", "down", "open", "close|shut", "lock", "unlock", "start", "stop",
            "yes|yeah", r"no|not|never|dont|\w+n't", "for", "in|after", "at", "except",
            "seconds?", "minutes?", "hours?", r"a\.?m", r"p\.?m",
            "turned|switched|opened|closed|locked|unlocked",
        )
    ),
    "[つ付点着]け|オン", "[消け]し|切っ|切り|[止停と]め|オフ", "[開空あ]け|開い", "[閉締し]め",
    "[上あ]げ|明る", "[下さ]げ|暗", "秒", r"\d分", "時間", r"\d時(?!間)", "後", "以外",
    "^はい", "ない|ません|るな|すな|いいえ", r"た\W*$",
]  # fmt: skip
_NUMBER = re.compile(r"\d+(?:[.:]\d+)?")
_REPEAT = re.compile(r"(.+?)\1+")
_SHORTEST_ORDER = 6
_LONGEST_SYLLABLE = 0.7
_SLACK = 0.1


class Reading(NamedTuple):
    text: str
    score: float
    """The logarithm of its probability."""
    tokens: int


@dataclass(frozen=True)
class Evidence:
    readings: Sequence[Reading]
    """The best first."""
    language_odds: float
    unhinted_odds: Sequence[float]
    """Of each token of the best reading, when the model is given no names."""
    token_times: Sequence[float]
    """The second at which each token starts, and then that at which the last one ends."""
    phrases: Sequence[tuple[float, float]]
    """When the speech detector heard a voice."""


def doubtful(evidence: Evidence, names: Iterable[str]) -> bool:
    best = evidence.readings[0]
    return (
        best.score / (best.tokens + 1) < LEAST_MEAN_SCORE
        # Taken for English, いいえ is a confident "Yeah."
        or evidence.language_odds < LEAST_LANGUAGE_ODDS
        # The hint may choose between likely words. It may not supply one that the sound rules out.
        or min(evidence.unhinted_odds) < LEAST_UNHINTED_ODDS
        or _rivalry(evidence.readings, names) > MOST_RIVALRY
        or _skips(evidence.token_times, evidence.phrases)
        or _loops(best.text)
    )


def _rivalry(readings: Sequence[Reading], names: Iterable[str]) -> float:
    """The share of the odds that goes to readings with a decisive word that the best one lacks.

    A reading that merely loses one ("rad" for "red") is the same order, misspelt.
    """
    # "door" is in "door lock", so a name counts wherever it occurs.
    patterns = [*_DECISIVE, *(re.escape(fold(name)) for name in names)]

    def decisive(reading: Reading) -> set[str]:
        text = alpha2digit(fold(reading.text), "en", threshold=0)
        return {*_NUMBER.findall(text), *(word for word in patterns if re.search(word, text))}

    best = decisive(readings[0])
    odds = {reading: math.exp(reading.score - readings[0].score) for reading in readings}
    rivals = sum(share for reading, share in odds.items() if decisive(reading) - best)
    return rivals / sum(odds.values())


def _skips(times: Sequence[float], phrases: Sequence[tuple[float, float]]) -> bool:
    """Whisper leaves out what it cannot follow, and that may be "no, wait"."""
    left_over = sum(max(0, end - max(start, times[-1])) for start, end in phrases)
    return left_over > _LONGEST_SYLLABLE or not all(
        any(start - _SLACK <= time <= end + _SLACK for time in times[1:]) for start, end in phrases
    )


def _loops(text: str) -> bool:
    """Whisper sometimes writes a sentence twice, which would double it. "Stop, stop!" is fine."""
    letters = re.sub(r"\W", "", fold(text))
    return any(len(repeat[1]) >= _SHORTEST_ORDER for repeat in _REPEAT.finditer(letters))
