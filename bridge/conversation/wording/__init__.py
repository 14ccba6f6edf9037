"""Notes and results as sentences. The TOML files beside this one hold them, in each language.

A fact is put in as it is, unless it has a format: `{x:duration}`, `{x:time}`, `{x:device}`,
`{x:room}`, `{x:scene}`, `{x:name}` (any other of the user's names), `{x:condition}`, `{x:step}` (as
it is typed), `{x:plain}` (a step as it is said), `{x:clause}` (the same, within a sentence), or
`{x:word}` for one of our own terms that `terms.toml` may translate.
"""

import tomllib
from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

from bridge.commands import (
    Catalog,
    Language,
    Note,
    Question,
    Result,
    StepResult,
    format_typed,
    language_of,
)
from bridge.commands.durations import format_duration, split_duration
from bridge.commands.sentences import DECLARED
from bridge.config import Config
from bridge.conversation.wording.conditions import condition_in_words
from bridge.conversation.wording.plain import Plain

_MARKS = {"done": "✓", "refused": "✗", "unknown": "?", "scheduled": "◷", "skipped": "–", None: "•"}
_COMMAS = {"en": ", ", "ja": "、"}
_JAPANESE_UNITS = {"d": "日", "h": "時間", "m": "分", "s": "秒"}


_FILES = [file.read_text("utf-8") for file in Path(__file__).parent.glob("*.toml")]
_parse = cache(tomllib.loads)


def sentences(code: str) -> Mapping[str, str]:
    return DECLARED.get(code) or _filed(code)


@cache
def _filed(code: str) -> Mapping[str, str]:
    """Only the file that holds it is parsed, or the first reply would wait for them all."""
    for text in _FILES:
        if f"[{code}]\n" in text:
            return dict(_parse(text)[code])
    raise KeyError(code)


@cache
def _parts(sentence: str) -> tuple[tuple[str, str | None, str | None, str | None], ...]:
    return tuple(Formatter().parse(sentence))


def _name_in(language: Language, name: str, aliases: Iterable[str]) -> str:
    """The first of its names that is in that language, as one would write it in a sentence."""
    fitting = (said for said in (name, *aliases) if language_of(said) == language)
    return next(fitting, name).replace("_", " ")


class Wording:
    def __init__(self, catalog: Catalog, config: Config) -> None:
        self.reconfigure(catalog, config)

    def reconfigure(self, catalog: Catalog, config: Config) -> None:
        self._catalog = catalog
        self._config = config

    def note(self, note: Note, language: Language) -> str:
        return self.sentence(note.code, language, **note.facts)

    def sentence(self, code: str, language: Language, /, **facts: Any) -> str:
        parts = _parts(sentences(code)[language])
        return "".join(
            text + (self._fact(facts[name], style or "", language) if name else "")
            for text, name, style, _ in parts
        )

    def notes(self, notes: Iterable[Note], language: Language) -> str:
        return "\n".join(self.note(note, language) for note in notes)

    def result(self, result: Result, language: Language) -> str:
        lines = [self._step(step, language) for step in result.steps]
        lines += [self.note(note, language) for note in result.notes]
        if result.outcome == "refused" and not result.steps:
            lines[0] = f"{_MARKS['refused']} {lines[0]}"
        if result.outcome == "confirm":
            question = self.headline(result, language)
            lines.append(self.note(Note("yes_or_no", question=question), language))
        return "\n".join(lines)

    def headline(self, result: Result, language: Language) -> str:
        """What a confirmation asks, such as "Unlock the door?"."""
        if result.outcome != "confirm":
            return ""
        return Plain(self, self._config, language).question([ran.step for ran in result.steps])

    def device(self, name: str, language: Language) -> str:
        device = self._config.targets.get(name)
        if device and device.free:
            return self.note(Note("free_pin", pin=device.pin, board=device.board), language)
        return _name_in(language, name, device.aliases) if device else name

    def room(self, name: str, language: Language) -> str:
        return _name_in(language, name, self._config.rooms.get(name, ()))

    def scene(self, name: str, language: Language) -> str:
        scene = self._config.scenes.get(name)
        return _name_in(language, name, scene.aliases if scene else ())

    def label(self, question: Question, choice: str, language: Language) -> str:
        """What a button for one of a question's choices says."""
        if choice in question.labels:
            return self.note(question.labels[choice], language)
        if question.about and (steps := question.answered(choice).steps):  # what it can do
            return Plain(self, self._config, language).step(steps[0])
        named = question.argument in ("device", "room", "scene")
        return self._fact(choice, question.argument if named else "word", language)

    def _step(self, result: StepResult, language: Language) -> str:
        """The command as it was understood, then what came of it."""
        head = f"{_MARKS[result.status]} {format_typed(self._catalog, result.step)}"
        said = [self.note(note, language) for note in result.notes]
        return f"{head} → {said[0]}" if len(said) == 1 else "\n  ".join([head, *said])

    def _fact(self, fact: Any, style: str, language: Language) -> str:
        if isinstance(fact, tuple | list):
            *items, last = [self._fact(item, style, language) for item in fact] or [""]
            # Some are whole sentences, such as a device's state, and need no comma.
            after = {".": " ", "。": ""}
            return "".join(x + after.get(x[-1:], _COMMAS[language]) for x in items) + last
        if isinstance(fact, Note):
            return self.note(fact, language)
        if isinstance(fact, Mapping):  # already in each language, as a command's summary is
            return str(fact[language])
        match style:
            case "duration" if language == "ja":
                return "".join(f"{n}{_JAPANESE_UNITS[unit]}" for n, unit in split_duration(fact))
            case "duration":
                return format_duration(fact)
            case "time":
                return self._time(fact, language)
            case "device":
                return self.device(fact, language)
            case "plain":
                return Plain(self, self._config, language).step(fact)
            case "clause":
                return Plain(self, self._config, language).clause(fact)
            case "condition":
                return self.note(condition_in_words(fact, self._config), language)
            case "room":
                return self.room(fact, language)
            case "scene":
                return self.scene(fact, language)
            case "name":
                return _name_in(language, fact, ())
            case "step":
                return format_typed(self._catalog, fact)
            case "word":
                return sentences(f"terms_{language}").get(fact, str(fact))
        return format(fact, style)

    def _time(self, moment: float, language: Language) -> str:
        time = datetime.fromtimestamp(moment, self._config.zone)
        day = self._fact(f"day{time.weekday()}", "word", language)
        clock = f"{time:%H:%M:%S}" if time.second else f"{time:%H:%M}"
        if language == "ja":
            return f"{time:%Y-%m-%d}({day}) {clock} {time:%Z}"
        return f"{day} {time:%Y-%m-%d} {clock} {time:%Z}"
