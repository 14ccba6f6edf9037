"""A language's cues, read from `words/LANGUAGE.toml`.

A cue is a regular expression over a clause in lower case, in which `§` stands for a phrase that
names something of ours, `¶` for a room and `¤` for a quantity. Line breaks and the spaces around
a `|` are only layout, and `{name}` stands for the cue of that name.
"""

import re
import tomllib
from collections.abc import Mapping
from functools import cache, cached_property
from importlib.resources import files

from bridge.commands import Language

THING, PLACE, QUANTITY = "§", "¶", "¤"


class Cues:
    def __init__(self, language: Language) -> None:
        source = files(__package__) / "words" / f"{language}.toml"
        data = tomllib.loads(source.read_text("utf-8"))
        self._sources: Mapping[str, str] = data["cues"]
        self._compiled: dict[str, re.Pattern[str]] = {}
        self.actions = {action: self._compile(cue) for action, cue in data["actions"].items()}
        """Loose ways to ask for each action, in the order in which they are tried."""
        self._topics = data["topics"]
        self.verbs: Mapping[str, str] = data["verbs"]
        """The plain verb for each action."""
        self.forms: Mapping[str, str] = data["forms"]
        """How a plain sentence is put together."""

    @cached_property
    def topics(self) -> list[tuple[re.Pattern[str], str]]:
        """The cue of each sort of question, with its plain sentence."""
        return [(self._compile(topic["cue"]), topic["say"]) for topic in self._topics]

    def __getitem__(self, name: str) -> re.Pattern[str]:
        if name not in self._compiled:
            self._compiled[name] = self._compile(self._sources[name])
        return self._compiled[name]

    def _compile(self, cue: str) -> re.Pattern[str]:
        # A mask is as long as the words that it hides. Possessive, or its length would multiply
        # the ways to fail.
        return re.compile(re.sub(r"\[.*?\]|[§¶¤]", _whole_mask, self._expand(cue)))

    def _expand(self, cue: str) -> str:
        joined = re.sub(r" +\| +", "|", re.sub(r"\s*\n\s*(\| *)?", _line_break, cue.strip("\n")))
        return re.sub(
            r"\{([a-z_]+)\}", lambda name: f"(?:{self._expand(self._sources[name[1]])})", joined
        )


def _line_break(found: re.Match[str]) -> str:
    return "|" if found[1] else ""


def _whole_mask(found: re.Match[str]) -> str:
    return found[0] if found[0][0] == "[" else f"(?:{found[0]}++)"


load_cues = cache(Cues)
