"""Checks of a model's plan against the tolerant reader's view of the message.

A doubt never refuses: it has the person confirm. The model is there for what the grammar cannot
read, such as "it's too dark at my desk". So a guard speaks where the known words contradict the
plan, or where the plan starts something that they do not point to.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from bridge.commands import Catalog, Note, Question, Refusal, Step, fold, normalize
from bridge.commands.arguments import Text
from bridge.commands.plan import STOP
from bridge.commands.timing import CommandLines, ConditionText
from bridge.config import Config, Device
from bridge.routers.guards.effects import Effects
from bridge.routers.guards.mood import mood_doubts
from bridge.routers.guards.targets import TargetGuard
from bridge.routers.guards.times import time_doubts
from bridge.routers.phrases import Phrases
from bridge.routers.router import Context
from bridge.routers.tolerant import Message, Mood, Tolerant, read_message

_NO_CONTEXT = Context()


class Guard:
    def __init__(self, catalog: Catalog, config: Config) -> None:
        self._catalog = catalog
        self._config = config
        self._phrases = Phrases(catalog, config)
        self._tolerant = Tolerant(catalog, config, self._phrases)
        self._effects = Effects(catalog, config)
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
        names = {name: _pattern(name) for name in self._free_text(changes)}
        doubts = [Note("doubt_name", name=n) for n, said in names.items() if not said.search(text)]
        for said in names.values():  # the brand "Never Summer" is no prohibition, nor "3M" a time
            text = said.sub("_", text)
        message = read_message(self._phrases.lexer, text)
        opinion = sure or self._likely(message, context)
        # Both may have dropped a "while", so there it takes the person to agree.
        if not (doubts or message.having(Mood.LIMITS)) and self._effects.same(opinion, changes):
            return ()
        doubts += mood_doubts(message, changes)
        doubts += time_doubts(
            message, changes, self._catalog, datetime.now(self._config.zone).date()
        )
        doubts += self._targets.doubts(message, changes, valid, context.recent)
        if not doubts and self._effects.are_opposed(opinion, changes):
            doubts.append(Note("doubt_direction"))
        if not doubts and (moved := self._effects.moves(changes)):
            # A switch-off that is left out would be lost behind a tick.
            for name, ways in self._effects.moves(opinion).items():
                if name not in moved and "off" in ways[0]:
                    doubts.append(Note("doubt_left_out", device=name))
        return tuple(dict.fromkeys(doubts))

    def _wordless(self, changes: Sequence[Step]) -> Iterator[Note]:
        """An agent has quoted nobody, so nothing points to what it starts. One light may."""
        started: dict[str, Device] = {}
        for step in changes:
            devices = self._effects.devices(step)
            started |= {d.name: d for d in devices if not self._effects.switches_off(step, d)}
            if not self._catalog[step.command].target and step != STOP:
                yield Note("doubt_command", command=step.command)
        for device in started.values():
            if len(started) > 1 or not device.device_class.harmless:
                yield Note("doubt_guess", device=device.name)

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

    def _free_text(self, steps: Sequence[Step]) -> Iterator[str]:
        """A brand, a display's text, a plugin's: what no list in the config can vouch for."""
        for step in steps:
            for param in self._catalog[step.command].own_params:
                free = isinstance(param.type, Text) and param.type.names in (None, "brand")
                parsed = isinstance(param.type, ConditionText | CommandLines)
                if free and not parsed and param.name in step.args:
                    yield str(step.args[param.name])


def _pattern(name: str) -> re.Pattern[str]:
    """The name as a whole: NT is not in "add NTT"."""
    name = normalize(name)
    words = r"[\s_]+".join(map(re.escape, name.replace("_", " ").split() or [fold(name)]))
    return re.compile(rf"(?<![a-z0-9]){words}(?![a-z0-9])", re.IGNORECASE)
