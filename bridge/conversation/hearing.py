"""Doubts about a plan that was spoken. Only what would change the plan counts."""

from collections.abc import Callable

from bridge.commands import Plan
from bridge.commands.speech import Transcript

_LEAST_ODDS = 0.05
"""Of a runner-up that is offered in place of words that made no sense."""


def may_be_misheard(speech: Transcript, meaning: Callable[[str], object]) -> bool:
    """`meaning` gives what some words would do, or None if they make no sense."""
    if speech.garbled or speech.contested(meaning):
        return True
    text, best = speech.text, meaning(speech.text)
    return any(meaning(text[:start] + text[end:]) != best for start, end in speech.unclear)


def runner_up(speech: Transcript, read: Callable[[str], Plan | None]) -> Plan | None:
    """The plan of the likeliest other thing that may have been said."""
    plans = (read(text) for text, odds in speech.rivals if odds >= _LEAST_ODDS)
    return next(filter(None, plans), None)
