"""The shapes that a key's value can have. A form reads a `Node`, and describes itself to editors.

A model's field is a key of the file if it is annotated with a `Key`. Reading never stops at a
problem: the form notes it, and leaves that value out.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, Self

from pydantic import BaseModel, ConfigDict

from bridge.commands import closest, normalize
from bridge.forms.errors import USE_ENV, KeyPath, Node, Source, hint
from bridge.forms.unsupported import ELSEWHERE
from bridge.forms.values import Invalid, name

Schema = dict[str, Any]

_SECRET_KEY = re.compile(
    r"token|passw|secret|api.?key|ssid|^(key|pass|psk|username|wifi|dify|openai)$|^(dify|openai)_",
    re.IGNORECASE,
)
_NOT_A_COMMENT = re.compile(r"[0-9]|([0-9a-fA-F]{3}){1,2}\b")


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """A copy without the cached properties, which `update` would leave out of date."""
        copy = super().model_copy(update=update, deep=deep)
        for cached in vars(copy).keys() - type(self).model_fields.keys():
            del vars(copy)[cached]
        return copy


class Form(ABC):
    @abstractmethod
    def read(self, node: Node, path: KeyPath, source: Source) -> Any: ...

    @abstractmethod
    def schema(self) -> Schema: ...

    def attempt(self, node: Node, path: KeyPath, source: Source) -> Any:
        """The value, or None once the problem has been noted."""
        try:
            return None if path in source.faulty else self.read(node, path, source)
        except Invalid as problem:
            return source.error(path, str(problem))


@dataclass(frozen=True)
class Key:
    form: Form
    about: str
    guards: bool = False
    """A safety setting. Left blank, it is a mistake and not the default."""


@dataclass(frozen=True, eq=False)
class Scalar(Form):
    convert: Callable[[str], Any]
    shape: Schema = field(default_factory=lambda: {"type": ["string", "number"]})
    verbatim: bool = False
    """Keep its full-width and other special characters, as in a path or the unit m³."""
    wordy: bool = False
    """Free text, of which a `#` may be meant as a part."""

    def read(self, node: Node, path: KeyPath, source: Source) -> Any:
        if node.cut and (node.blank or (self.wordy and _NOT_A_COMMENT.match(node.cut))):
            raise Invalid(
                "A `#` starts a comment, so the rest of this line was dropped. Put the value in"
                " quotes, or a space after the `#` if it is a comment."
            )
        if node.value is None:
            raise Invalid("This has no value. Write one, or remove it.")
        if not isinstance(node.value, str):
            raise Invalid("This takes one value. Remove the brackets, or quote text that has `: `.")
        return self.convert((node.value if self.verbatim else normalize(node.value)).strip())

    def schema(self) -> Schema:
        return self.shape


@dataclass(frozen=True)
class ListOf(Form):
    """A list, for which one item alone may stand."""

    item: Scalar
    commas: bool = False
    """Whether an unquoted item may hold a comma."""

    def read(self, node: Node, path: KeyPath, source: Source) -> tuple[Any, ...]:
        if isinstance(node.value, dict):
            raise Invalid("This takes a list. Write it like [first, second].")
        if node.value is None and not node.cut:
            return ()
        values, items = [], node.value if isinstance(node.value, list) else [node]
        for index, item in enumerate(items):
            unquoted = normalize(item.value) if item.plain and isinstance(item.value, str) else ""
            if not self.commas and re.search(r"[,、]|^\[|^-\S*\s-", unquoted):
                fix = "Write [first, second] with ordinary commas, or put one item in quotes."
                source.error((*path, index), f"This reads as a single item. {fix}")
            values.append(self.item.attempt(item, (*path, index), source))
        if None in values:
            source.faulty.add(path)
            # Later checks find an item's line by its place among the good ones.
            items[:] = [
                item for item, value in zip(items, values, strict=True) if value is not None
            ]
        return tuple(value for value in values if value is not None)

    def schema(self) -> Schema:
        return {"anyOf": [{"type": ["array", "null"], "items": self.item.shape}, self.item.shape]}


@dataclass(frozen=True)
class PinList(ListOf):
    roles: tuple[str, ...] = ()
    optional: int = 0
    """How many of the last may be left out."""

    @property
    def example(self) -> str:
        counts = range(len(self.roles) - self.optional, len(self.roles) + 1)
        return " or ".join(f"[{', '.join(self.roles[:count])}]" for count in counts)

    def read(self, node: Node, path: KeyPath, source: Source) -> tuple[Any, ...]:
        pins = super().read(node, path, source)
        if source.sound(path) and not 0 <= len(self.roles) - len(pins) <= self.optional:
            raise Invalid(f"This takes the GPIOs that are wired to {self.example}.")
        return pins


@dataclass(frozen=True)
class OneOrNamed(Form):
    """One value, or several under their names."""

    entry: Form

    def read(self, node: Node, path: KeyPath, source: Source) -> Any:
        form = Named(self.entry) if isinstance(node.value, dict) else self.entry
        return form.read(node, path, source)

    def schema(self) -> Schema:
        return {"anyOf": [self.entry.schema(), Named(self.entry).schema()]}


@dataclass(frozen=True)
class TwoPoints(Form):
    """Two pairs of numbers through which a sloping line can be drawn."""

    item: Scalar
    example: str

    def read(self, node: Node, path: KeyPath, source: Source) -> tuple[Any, ...]:
        points = [point.value for point in node.value] if isinstance(node.value, list) else []
        pairs = [point for point in points if isinstance(point, list) and len(point) == 2]
        if not len(points) == len(pairs) == 2:
            raise Invalid(f"This takes two pairs of numbers. Write it like {self.example}.")
        first, second = (tuple(self.item.read(n, path, source) for n in pair) for pair in pairs)
        if first[0] == second[0] or first[1] == second[1]:
            raise Invalid("The two points must differ in both numbers. Take them further apart.")
        return first, second

    def schema(self) -> Schema:
        pair = {"type": "array", "minItems": 2, "maxItems": 2}
        return {**pair, "items": {**pair, "items": self.item.shape}}


@dataclass(frozen=True)
class Pair(Form):
    item: Scalar
    example: str

    def read(self, node: Node, path: KeyPath, source: Source) -> tuple[Any, ...]:
        if isinstance(node.value, list) and len(node.value) == 2:
            first, second = (self.item.read(item, path, source) for item in node.value)
            if first != second:
                return first, second
        raise Invalid(f"This takes two different numbers. Write it like {self.example}.")

    def schema(self) -> Schema:
        return {"type": "array", "items": self.item.shape, "minItems": 2, "maxItems": 2}


@dataclass(frozen=True)
class Named(Form):
    """Entries under names of the user's choosing."""

    entry: Form
    check_name: Callable[[str], str] = name

    def read(self, node: Node, path: KeyPath, source: Source) -> dict[str, Any]:
        entries = {}
        for key, child in _entries(node, "name").items():
            if isinstance(self.entry, Keys) and self.entry.owns(key, child):
                fix = "Indent it further, under the name that it belongs to."
                source.error((*path, key), f"This setting stands where a name belongs. {fix}")
                continue
            if (value := self.entry.attempt(child, (*path, key), source)) is not None:
                entries[key] = value
            elif isinstance(self.entry, Keys):
                entries[key] = {}  # still a name that others may refer to
            try:
                self.check_name(key)
            except Invalid as problem:
                source.error((*path, key), str(problem))
        return entries

    def schema(self) -> Schema:
        return {"type": ["object", "null"], "additionalProperties": self.entry.schema()}


@dataclass(frozen=True)
class Keys(Form):
    """A model's keys, read into a dict of the values that are good."""

    model: type[BaseModel]
    required: tuple[str, ...] = ()
    also: Mapping[str, Key] = field(default_factory=dict)
    """Keys that are not fields of the model."""

    @cached_property
    def keys(self) -> Mapping[str, Key]:
        return {**keys_of(self.model), **self.also}

    def read(self, node: Node, path: KeyPath, source: Source) -> dict[str, Any]:
        keys, values = self.keys, {}
        written = _entries(node, next(iter(keys)))
        for key, child in written.items():
            at = (*path, key)
            if key not in keys:
                if (path or not key.startswith("x-")) and at not in source.faulty:
                    source.error(at, self._unknown(key, child, path, source))
            elif child.blank and keys[key].guards:
                source.error(at, "This safety setting has no value. Write one, or remove the key.")
            elif child.value is not None or (child.cut and isinstance(keys[key].form, ListOf)):
                values[key] = keys[key].form.attempt(child, at, source)
        for key in self.required:
            if key not in values and source.sound(path, key):
                source.error((*path, key), f"This key is missing. Add it: {keys[key].about}")
        return {key: value for key, value in values.items() if value is not None}

    def owns(self, key: str, node: Node) -> bool:
        return key in self.keys and not isinstance(node.value, dict)

    def _unknown(self, key: str, node: Node, path: KeyPath, source: Source) -> str:
        keys = self.keys
        if _SECRET_KEY.search(key):
            return f"This is a setting for .env. {USE_ENV}."
        if re.match(r"\w+:", key):
            source.faulty.add((*path, key.partition(":")[0]))
            return "Put a space after the colon."
        if key == "name" and "name" in self.model.model_fields:
            return "Its name is the key that it stands under. Remove this line."
        if key.lower() in ELSEWHERE and not path[2:] and path[:1] in (("devices",), ("boards",)):
            return ELSEWHERE[key.lower()]
        homes = [home for home, known in source.sections.items() if key in known]
        if homes and f"{key}s" not in keys:
            return f"This key belongs {' or '.join(homes)}. Move it, or check its indentation."
        if near := closest(key, keys):
            source.faulty.add((*path, near))
            return f"Unknown key. Did you mean `{near}`?"
        for mark, home in (("kind", "devices"), ("model", "boards"), ("when", "rules")):
            if isinstance(node.value, dict) and mark in node.value:
                return f"This belongs directly under `{home}`. Check its indentation."
        return f"Unknown key. {hint(key, keys)}"

    def sections(self) -> Iterator[tuple[str, Mapping[str, Key]]]:
        """For the form of a whole file: each place in it that has keys of its own."""
        yield "at the top level", self.keys
        for section, key in self.keys.items():
            if isinstance(key.form, Keys):
                yield f"under `{section}`", key.form.keys
            elif isinstance(key.form, Named) and isinstance(key.form.entry, Keys):
                yield f"under a {section.removesuffix('s')}", key.form.entry.keys

    def schema(self) -> Schema:
        properties = {
            name: {"description": key.about, **key.form.schema()} for name, key in self.keys.items()
        }
        shape: Schema = {"type": "object", "required": list(self.required)}
        shape = shape if self.required else {"type": ["object", "null"]}
        return {**shape, "properties": properties, "additionalProperties": False}


@cache
def keys_of(model: type[BaseModel]) -> dict[str, Key]:
    """By their names in the file: a field's alias, if it has one."""
    fields = ((info.alias or name, info) for name, info in model.model_fields.items())
    return {name: key for name, info in fields for key in info.metadata if isinstance(key, Key)}


def _entries(node: Node, example: str) -> dict[str, Node]:
    if isinstance(node.value, dict):
        return node.value
    if node.value is None or node.value == []:
        return {}
    if isinstance(node.value, list):
        raise Invalid(f"This takes lines like `{example}: ...`, not a list. Remove `-` or `[ ]`.")
    cause = ", with an ordinary colon and a space" if re.search("[:：=]", node.value) else ""
    raise Invalid(f"This takes lines like `{example}: ...`{cause}, not a single value.")
