"""The typed form of a command: `<command> [positional ...] [key=value ...]`."""

import re
from bisect import bisect_right
from dataclasses import dataclass

from bridge.commands.arguments import Param, Text
from bridge.commands.declare import Catalog, Command
from bridge.commands.notes import Note, Refusal
from bridge.commands.plan import Step
from bridge.commands.text import normalize

# A quote opens only at the start of a value, so McDonald's needs none.
_WORD = re.compile(
    r"""(?:(?P<key>[A-Za-z_][A-Za-z0-9_]*)\s*=\s*)?
        (?: "(?P<double>[^"]*)"(?!\S) | '(?P<single>.*?)'(?!\S) | 「(?P<corner>[^」]*)」(?!\S)
          | (?P<bare>\S+) )""",
    re.VERBOSE,
)
_NEEDS_QUOTES = re.compile(r"""[\s=]|^["'「]""")
_HEAD = re.compile(r"\s*[!/]?\s*(?P<first>\w+)(?:\s+(?P<second>\w+))?")
_END_OF_WORD = re.compile(r"[.!。\s]*$|\s")


@dataclass(frozen=True)
class TypedLine:
    """A line that begins with a command's name. Whether the rest fits is not yet known."""

    command: Command
    rest: str
    """Normalized."""
    written: str = ""
    """The same as it was typed, where that differs."""

    @property
    def has_keys(self) -> bool:
        """Nobody writes `key=value` in a sentence."""
        return any(word["key"] for word in _WORD.finditer(self.rest))

    @property
    def too_wordy(self) -> bool:
        """Whether it has more bare words than the command has places for."""
        bare = sum(not word["key"] for word in _WORD.finditer(self.rest))
        return bare > len(self._places)

    @property
    def _places(self) -> list[Param]:
        """The parameters that a bare word may fill."""
        return [p for p in self.command.own_params if not getattr(p.type, "by_name", False)]

    def read(self) -> Step:
        try:
            return self.command.read(self._arguments())
        except Refusal as refusal:
            raise Refusal(*refusal.notes, Note("usage", usage=self.command.usage)) from None

    def _arguments(self) -> dict[str, str]:
        if self.command.name == "help":  # its one argument may be two words
            return {"command": re.sub(r"^command\s*=|[\"']", "", self.rest)} if self.rest else {}
        named: dict[str, str] = {}
        bare: list[re.Match[str]] = []
        for word in _WORD.finditer(self.rest):
            value = word[word.lastgroup or "bare"]
            if word["bare"] and value[0] in '"「':
                raise Refusal(Note("open_quote"))
            if word["key"] is None and word["bare"] and re.fullmatch(r"\w+=", value, re.ASCII):
                raise Refusal(Note("not_text", name=value[:-1][:40]))
            if word["key"] is None:
                bare.append(word)
            elif (key := word["key"].lower()) in named:
                raise Refusal(Note("argument_twice", name=key[:40]))
            else:
                named[key] = self._value(word, self.command.params.get(key))
        places = [param for param in self._places if param.name not in named]
        if (
            self.command.target
            and named.keys() & {"pin", "kind", "class", "room"}
            and len(bare) < len(places)
        ):
            places = [param for param in places if param.name != "device"]  # `led set pin=5 40`
        place = None
        for word in bare:
            value = word[word.lastgroup or "bare"]
            if not places and place and getattr(place.type, "takes_the_rest", False):
                named[place.name] += f" {self._value(word, place)}"
                continue
            if not places:
                raise Refusal(Note("extra_word", value=value[:40]))
            place = self._place(value, places)
            places.remove(place)
            named[place.name] = self._value(word, place)
        return named

    def _value(self, word: re.Match[str], param: Param | None) -> str:
        start, end = word.span(word.lastgroup or "bare")
        if self.written and param and getattr(param.type, "verbatim", False):
            return self.written[_before(self.written, start) : _before(self.written, end)]
        return self.rest[start:end]

    def _place(self, value: str, places: list[Param]) -> Param:
        """The next place; among alternatives, the one that fits: `led set strip red`."""
        if places[0].name in self.command.needs_one_of:
            numeric = re.match(r"[-+]?[0-9]", value) is not None
            for param in places:
                if (param.type.schema()["type"] != "string") == numeric:
                    return param
        return places[0]


def split_typed(catalog: Catalog, text: str) -> TypedLine | None:
    written, text = text, normalize(text)
    if head := _HEAD.match(text):
        names = [(head["first"], head.end("first"))]
        if head["second"]:
            names.insert(0, (f"{head['first']} {head['second']}", head.end("second")))
        for name, end in names:
            if (found := catalog.get(name)) and (gap := _END_OF_WORD.match(text, end)):
                rest = text[gap.end() :].lstrip()
                start = len(written) if written == text else _before(written, len(text) - len(rest))
                return TypedLine(found, rest.rstrip(), written[start:])
    return None


def _before(written: str, place: int) -> int:
    """Where a place in the normalized text was before it was normalized."""
    ends = range(len(written) + 1)
    return bisect_right(ends, place, key=lambda end: len(normalize(written[:end]))) - 1


def parse_typed(catalog: Catalog, text: str) -> Step:
    """Read text that has to be a command, such as a line of a scene."""
    line = split_typed(catalog, text)
    if line is None:
        line = TypedLine(catalog[" ".join(text.split()[:2])], "")
    return line.read()


def format_typed(catalog: Catalog, step: Step) -> str:
    """A step as one would type it."""
    declared = catalog.get(step.command)
    words = [step.command]
    first = declared.own_params[0].name if declared and declared.own_params else None
    for name, value in sorted(step.args.items(), key=lambda item: item[0] != first):
        param = declared.params.get(name) if declared else None
        text = param.type.write(value) if param else str(value)
        if _NEEDS_QUOTES.search(text):
            text = f"'{text}'" if '"' in text else f'"{text}"'
        bare = name == first and param is not None and isinstance(param.type, Text)
        words.append(text if bare else f"{name}={text}")
    return " ".join(words)
