"""How far a transcript can be trusted.

Whisper's overall confidence is a poor guide: "switch the heater on" scores well when "off" was
said in a noisy room, since only one sound differs. Its runners-up do show that. Whether a doubt
matters depends on the plan, so the interpreter decides that.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bridge.commands import fold
from bridge.commands.speech import Transcript

LEAST_MEAN_SCORE = -0.6
LEAST_LANGUAGE_ODDS = 0.5
LEAST_UNHINTED_ODDS = 0.007

_REPEAT = re.compile(r"(.+?)\1+")
_SHORTEST_ORDER = 6
_LONGEST_SYLLABLE = 0.7
_SLACK = 0.1


class Hypothesis(NamedTuple):
    text: str
    score: float
    """The logarithm of its probability."""
    tokens: int


@dataclass(frozen=True)
class Evidence:
    hypotheses: Sequence[Hypothesis]
    """The best first."""
    language_odds: float
    unhinted_odds: Sequence[float]
    """Of each token of the best one, when the model is given no names."""
    token_spans: Sequence[tuple[int, int]]
    """Where each of those tokens is in its text."""
    token_times: Sequence[float]
    """The second at which each token starts, and then that at which the last one ends."""
    phrases: Sequence[tuple[float, float]]
    """When the speech detector heard a voice."""


def weigh(evidence: Evidence) -> Transcript:
    best, *others = evidence.hypotheses
    total = sum(math.exp(each.score - best.score) for each in evidence.hypotheses)
    rivals = tuple((each.text, math.exp(each.score - best.score) / total) for each in others)
    # The hint may choose between likely words. It may not supply one that the sound rules out.
    tokens = zip(evidence.token_spans, evidence.unhinted_odds, strict=True)
    unclear = tuple(span for span, odds in tokens if odds < LEAST_UNHINTED_ODDS)
    garbled = (
        best.score / (best.tokens + 1) < LEAST_MEAN_SCORE
        # Taken for English, いいえ is a confident "Yeah."
        or evidence.language_odds < LEAST_LANGUAGE_ODDS
        or _skips(evidence.token_times, evidence.phrases)
        or _loops(best.text)
    )
    return Transcript(best.text, rivals, unclear, garbled)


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
