"""Whole sentences with holes: jobs, rules, boards, questions about the past, and a plugin's own.

`words/sentences.LANGUAGE.toml` lists the built-in ones. A hole is read by the type of the
parameter that it is named after, or is one of those in `holes.py`.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files
from itertools import islice
from typing import Any

from bridge.commands import Catalog, Language, Value, normalize
from bridge.routers.phrases.patterns import Pattern
from bridge.routers.phrases.vocabulary import word_lists

LONGEST = 200
"""Bytes of UTF-8, which is about 40 words in either language."""
_MARKS = " ,.!?、。〜~…"


@dataclass(frozen=True)
class Form:
    """The ways to say one thing."""

    pattern: Pattern
    command: str = ""
    """Empty for the order in its `{run}`."""
    args: Mapping[str, Value] = field(default_factory=dict)
    otherwise: Mapping[str, Value] | None = None
    """With no `{device}` it is about the last one. If there is none, it takes these."""
    doubt: str = ""
    """A reason to confirm it, among those in `holes.py`."""
    everyday: bool = False
    """People also say it to each other, so overheard out of the blue it waits for a yes."""
    just_made: bool = False
    """It is about the job that the person has just made, and means nothing without one."""
    any_remark: bool = False
    """Nothing but a mark parts its reason from its order."""
    lights_only: bool = False
    """Anything but a light might have to wait for what it names: "for the party"."""


class FormList:
    def __init__(self, forms: Iterable[Form]) -> None:
        self._forms = list(forms)

    def __bool__(self) -> bool:
        return bool(self._forms)

    @cached_property
    def _any(self) -> re.Pattern[str]:
        """Most texts fit no form, and one match shows that."""
        return re.compile("|".join(f"({form.pattern.source()})" for form in self._forms))

    def fitting(self, text: str, most: int = 60) -> Iterator[tuple[Form, dict[str, str]]]:
        """Each form that fits, with its holes' texts as they were typed.

        No more than the first `most` ways are tried, which bounds the time that any text takes.
        """
        lower = text.lower()
        short = len(lower) == len(text) and len(text.encode(errors="replace")) <= LONGEST
        first = self._any.fullmatch(lower) if short else None
        ways = (
            (form, holes)
            for form in (self._forms[first.lastindex - 1 :] if first and first.lastindex else ())
            for holes in form.pattern.matches(lower)
        )
        for form, holes in islice(ways, most):
            yield form, {name: text[start:stop] for name, (start, stop) in holes.items()}


@dataclass(frozen=True)
class Forms:
    commands: FormList
    conditions: FormList
    reasons: FormList
    periods: Mapping[str, tuple[float, float]]
    """Hours from last midnight."""
    lead: re.Pattern[str]
    tail: re.Pattern[str]
    request: re.Pattern[str]
    question: re.Pattern[str]

    def bare(self, text: str) -> list[str]:
        """Without its courtesy. What opens it may also be words to show, so both are tried."""
        text = " ".join(text.split()).rstrip(_MARKS)
        while ending := self.tail.search(text.lower()):
            text = text[: ending.start()].rstrip(_MARKS)
        opening = self.lead.match(text.lower())
        return [text[opening.end() :], text] if opening and opening.end() else [text]

    def only_asks(self, text: str) -> bool:
        return bool(self.question.search(text)) and not self.request.search(text.lower())


@cache
def load_forms(language: Language) -> Forms:
    path = files(__package__) / "words" / f"sentences.{language}.toml"
    data = tomllib.loads(path.read_text("utf-8"))
    lists = {**word_lists(language), **data["lists"]}

    def forms(entries: list[dict[str, Any]]) -> FormList:
        return FormList(Form(Pattern(entry.pop("say"), lists), **entry) for entry in entries)

    def source(name: str) -> str:
        return Pattern(lists[name], lists).source()

    edge = "" if language == "ja" else r"\b"
    return Forms(
        commands=forms(data["command"]),
        conditions=forms(data["condition"]),
        reasons=forms(data["reason"]),
        periods={word: (start, end) for word, (start, end) in data["periods"].items()},
        lead=re.compile(f"(?:{source('lead')}{edge}[{_MARKS}]*)*"),
        tail=re.compile(f"(?<=.){edge}{source('tail')}$"),
        request=re.compile(source("asks_to")),
        question=re.compile(f"(?:\\?|{source('asks_if')})[{_MARKS}]*$"),
    )


def declared_forms(catalog: Catalog, language: Language) -> FormList:
    """Those that commands declare as their `sentences`. A time may stand beside any."""
    forms = []
    for command in catalog:
        if source := command.sentences.get(language):
            source = f"({normalize(source)})"
            if command.takes_schedule or command.takes_for:
                source = f"{source} | {source} {{time}} | {{time}} [,] {source}"
            forms.append(Form(Pattern(source), command.name))
    return FormList(forms)
