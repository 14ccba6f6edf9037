"""Checks of a model's plan against the tolerant reader's view of the message.

A doubt never refuses: it has the person confirm. The model is there for what the grammar cannot
read, such as "it's too dark at my desk". So a switch-off or one light runs unless the known words
contradict it. Anything else that moves needs evidence in the message.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from bridge.commands import Catalog, Note, Question, Refusal, Step, normalize
from bridge.commands.plan import STOP
from bridge.config import Config
from bridge.routers.guards.effects import Effects
from bridge.routers.guards.evidence import Evidence
from bridge.routers.guards.mood import mood_doubts
from bridge.routers.guards.names import name_doubts, without_names
from bridge.routers.guards.targets import TargetGuard
from bridge.routers.guards.times import time_doubts
from bridge.routers.guards.values import ValueGuard
from bridge.routers.phrases import Phrases
from bridge.routers.router import Context
from bridge.routers.tolerant import Message, Mood, Tolerant, read_message

_NO_CONTEXT = Context()


class Guard:
    def __init__(
        self, catalog: Catalog, config: Config, now: Callable[[], datetime] | None = None
    ) -> None:
        self._catalog = catalog
        self._config = config
        self._now = now or config.now
        self._phrases = Phrases(catalog, config, self._now)
        self._tolerant = Tolerant(catalog, config, self._phrases)
        self._effects = Effects(catalog, config)
        self._values = ValueGuard(catalog, self._effects)
        self._targets = TargetGuard(catalog, config, self._effects)

    def doubts(
        self, text: str, steps: Sequence[Step], context: Context = _NO_CONTEXT
    ) -> tuple[Note, ...]:
        """Why the person has to confirm these steps. Reads never need it."""
        try:
            valid = [self._catalog.read(step.command, step.args) for step in steps]
        except Refusal:
            return ()  # so does the gate
        changes = [step for step in valid if self._catalog[step.command].effect != "reads"]
        if not changes:
            return ()
        if context.speech:
            return (Note("doubt_speech"),)
        if not text.strip():
            return tuple(self._wordless(changes))[:1]
        text = normalize(text)
        sure = self._sure(text, context)
        if self._effects.same(sure, changes):
            return ()
        doubts = list(name_doubts(text, changes, self._catalog))
        message = read_message(self._phrases.lexer, without_names(text, changes, self._catalog))
        opinion = sure or self._likely(message, context)
        agreed = self._effects.same(opinion, changes)
        # Both may have dropped a "while" or a time, so there it takes the person to agree.
        if not agreed or message.having(Mood.LIMITS):
            doubts += mood_doubts(message, changes)
        doubts += time_doubts(message, changes, self._catalog, self._now())
        if not agreed:
            doubts += self._targets.doubts(message, changes, valid)
            doubts = doubts or list(self._disagreements(opinion, changes))
        evidence = Evidence(
            self._config, self._effects, self._values, message, changes, context.recent, agreed
        )
        return tuple(dict.fromkeys(doubts or evidence.doubts()))

    def _disagreements(self, opinion: Sequence[Step], changes: Sequence[Step]) -> Iterator[Note]:
        if self._effects.are_opposed(opinion, changes):
            yield Note("doubt_direction")
        elif moved := self._effects.moves(changes):
            # A switch-off that is left out would be lost behind a tick.
            for name, ways in self._effects.moves(opinion).items():
                if name not in moved and "off" in ways[0]:
                    yield Note("doubt_left_out", device=name)

    def _wordless(self, changes: Sequence[Step]) -> Iterator[Note]:
        """An agent has quoted nobody, so nothing points to what it starts. One light may."""
        for step in changes:
            if not self._catalog[step.command].target and step != STOP:
                yield Note("doubt_command", command=step.command)
        for start in self._effects.starts(changes):
            yield Note("doubt_guess", device=start.device.name)

    def _sure(self, text: str, context: Context) -> tuple[Step, ...]:
        with suppress(Question, Refusal):
            if (plan := self._phrases.read(text, context)) and not plan.doubts:
                return plan.steps
        return ()

    def _likely(self, message: Message, context: Context) -> tuple[Step, ...]:
        with suppress(Question, Refusal):
            if plan := self._tolerant.likely(message, context):
                return plan.steps
        return ()
