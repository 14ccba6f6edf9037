"""Checks of a model's plan against the message that it came from.

A doubt never refuses: it has the person confirm. The model is there for what the grammar cannot
read, such as "it's too dark at my desk". So a guard speaks only where the words that are known
contradict the plan, never because some words are unknown.
"""

import re
from collections.abc import Iterator, Sequence

from bridge.commands import Catalog, Note, Refusal, Step, fold, normalize
from bridge.commands.arguments import Text
from bridge.config import Config
from bridge.routers.guards.message import read_message
from bridge.routers.guards.mood import mood_doubts
from bridge.routers.guards.targets import Targets
from bridge.routers.guards.times import time_doubts
from bridge.routers.phrases.lexer import Lexer


class Guard:
    def __init__(self, catalog: Catalog, config: Config) -> None:
        self._catalog = catalog
        self._lexer = Lexer(config)
        self._targets = Targets(catalog, config)

    def doubts(self, text: str, steps: Sequence[Step]) -> tuple[Note, ...]:
        """Why the person has to confirm these steps. Reads never need it."""
        try:
            valid = [self._catalog.read(step.command, step.args) for step in steps]
        except Refusal:
            return ()  # so does the gate
        changes = [step for step in valid if self._catalog[step.command].effect != "reads"]
        if not changes:
            return ()
        text = normalize(text)
        names = {name: _pattern(name) for name in self._free_text(changes)}
        doubts = [Note("doubt_name", name=n) for n, said in names.items() if not said.search(text)]
        if not any(self._catalog[step.command].takes_schedule for step in changes):
            # The brand "Never Summer" is no prohibition, and "3M" is no time.
            for said in names.values():
                text = said.sub("_", text)
        message = read_message(self._lexer, text)
        doubts += mood_doubts(message)
        doubts += time_doubts(message, changes)
        doubts += self._targets.doubts(message, changes, valid)
        return tuple(dict.fromkeys(doubts))

    def _free_text(self, steps: Sequence[Step]) -> Iterator[str]:
        """Brand names, and a plugin's text: what no list in the config can vouch for."""
        for step in steps:
            for param in self._catalog[step.command].own_params:
                free = isinstance(param.type, Text) and param.type.names in (None, "brand")
                if free and param.name in step.args:
                    yield str(step.args[param.name])


def _pattern(name: str) -> re.Pattern[str]:
    """The name as a whole: NT is not in "add NTT"."""
    words = r"[\s_]+".join(map(re.escape, name.replace("_", " ").split() or [fold(name)]))
    return re.compile(rf"(?<![a-z0-9]){words}(?![a-z0-9])", re.IGNORECASE)
