"""A command is declared once, as a typed function. Everything else derives from that."""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from keyword import iskeyword
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from bridge.commands import arguments
from bridge.commands.arguments import Param
from bridge.commands.devices import Trait
from bridge.commands.notes import Note, Refusal
from bridge.commands.plan import TIMING, Step, Value
from bridge.commands.text import Language, closest, fold
from bridge.commands.timing import RUN_PARAMS, SCHEDULE_PARAMS, check_timing

Effect = Literal["moves", "reads", "changes"]
"""A command moves a device, only reads, or changes something else (a brand, a job, a gadget)."""

_RESERVED = ("after", "at", "every")
_RUN = [param.name for param in RUN_PARAMS]
PIN_PARAMS = (Param("pin", arguments.PinNumber()), Param("board", arguments.Text("board")))
GROUP_PARAMS = (
    Param("kind", arguments.Text("kind")),
    Param("class", arguments.Text("class")),
    Param("room", arguments.Text("room")),
    Param("except", arguments.DeviceList()),
)


@dataclass(frozen=True)
class Command:
    name: str
    function: Callable[..., Any]
    own_params: tuple[Param, ...]
    """The function's parameters, in the order in which they may be typed without their names."""
    summary: Mapping[Language, str]
    effect: Effect
    hint: str
    """For the model, where the name and the arguments do not say enough."""
    takes_for: bool
    takes_schedule: bool
    needs_one_of: tuple[str, ...]
    needs: Trait | None
    """It is of no use to a device without this trait."""
    confirm: bool | Literal["unless typed"]
    allow: tuple[str, ...]
    sentences: Mapping[Language, str]
    """Patterns by which the offline router knows it, as in "feed the fish [{grams} grams]"."""

    @cached_property
    def target(self) -> arguments.Text | None:
        """The type of its `device` parameter, if it is about a configured device."""
        for param in self.own_params:
            if isinstance(param.type, arguments.Text) and param.type.names == "device":
                return param.type
        return None

    @property
    def kind(self) -> str | None:
        return self.target.kind if self.target else None

    @cached_property
    def params(self) -> Mapping[str, Param]:
        """Its own parameters, then those that commands share: other ways to aim it, and timing."""
        params = (
            *(PIN_PARAMS + GROUP_PARAMS if self.target else ()),
            *(RUN_PARAMS if self.takes_for else ()),
            *(SCHEDULE_PARAMS if self.takes_schedule else ()),
        )
        own = {param.name: param for param in self.own_params}
        return own | {param.name: param for param in params if param.name not in own}

    def timing(self, args: Mapping[str, Value]) -> dict[str, Value]:
        """The timing among these. A parameter of its own, such as a plugin's `date`, is not."""
        shared = set(TIMING).difference(param.name for param in self.own_params)
        return {name: value for name, value in args.items() if name in shared}

    @cached_property
    def usage(self) -> str:
        words = [self.name]
        for param in self.own_params:
            if param.required:
                words.append(f"<{param.name}>")
            else:
                words.append(
                    f"[{param.name}={param.type.hint}]" if param.type.hint else f"[{param.name}]"
                )
        if self.takes_for:
            words.append("[for=5m]")
        return " ".join(words)

    def read(self, args: Mapping[str, object]) -> Step:
        """A step whose every argument belongs to this command, has its type and is in range.

        One that is missing is not an error here: the gate asks for it.
        """
        values = {}
        for name, value in args.items():
            if value is None:
                continue
            if name in _RUN and self.effect == "moves" and not self.takes_for:
                raise Refusal(Note("takes_no_for", command=self.name))
            if name not in self.params:
                unknown = Note("unknown_argument", command=self.name, name=name[:40])
                raise Refusal(unknown, *suggest(name, self.params))
            values[name] = self.params[name].type.read(name, value)
        check_timing(self.timing(values))
        return Step(self.name, values)

    def call(self, args: Mapping[str, Value]) -> Any:
        """Call the declared function with those of the arguments that are its own."""
        own = (param.name for param in self.own_params if param.name in args)
        return self.function(**{f"{n}_" if iskeyword(n) else n: args[n] for n in own})


def suggest(name: str, known: Iterable[str]) -> tuple[Note, ...]:
    match = closest(name, known)
    return (Note("did_you_mean", name=match),) if match else ()


def command(
    name: str | None = None,
    *,
    ja: str | None = None,
    hint: str = "",
    effect: Effect = "changes",
    takes_for: bool = False,
    takes_schedule: bool | None = None,
    needs_one_of: tuple[str, ...] = (),
    needs: Trait | None = None,
    confirm: bool | Literal["unless typed"] = False,
    allow: Iterable[str] = (),
    sentences: Mapping[Language, str] = {},
) -> Callable[[Callable[..., Any]], Command]:
    """Declare a command from a function's name, annotations and docstring.

        @command(confirm=True, allow=["members"])
        def feed(grams: Annotated[int, Range(5, 50)] = 20) -> str:
            '''Feed the fish.'''

    `ja` is the summary in Japanese. `takes_schedule` defaults to whether it moves a device.
    """
    if callable(name):
        raise TypeError("write @command() with the parentheses")

    def declare(function: Callable[..., Any]) -> Command:
        title = name or function.__name__
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,31}( [a-z][a-z0-9_]{0,31})?", title):
            raise TypeError(f"{title!r}: a command's name is one or two lower-case ASCII words")
        summary = (inspect.getdoc(function) or title).splitlines()[0]
        hints = get_type_hints(function, include_extras=True)
        params = inspect.signature(function).parameters.values()
        return Command(
            name=title,
            function=function,
            own_params=tuple(_param(title, param, hints.get(param.name)) for param in params),
            summary={"en": summary, "ja": ja or summary},
            effect=effect,
            hint=hint,
            takes_for=takes_for,
            takes_schedule=effect == "moves" if takes_schedule is None else takes_schedule,
            needs_one_of=needs_one_of,
            needs=needs,
            confirm=confirm,
            allow=(allow,) if isinstance(allow, str) else tuple(allow),
            sentences=sentences,
        )

    return declare


def _param(title: str, param: inspect.Parameter, annotation: Any) -> Param:
    where = f"{title}: the parameter {param.name!r}"
    if param.kind not in (param.POSITIONAL_OR_KEYWORD, param.KEYWORD_ONLY):
        raise TypeError(f"{where} must be an ordinary named one")
    if param.name in _RESERVED or not re.fullmatch(r"[a-z][a-z0-9_]{0,31}", param.name):
        raise TypeError(f"{where} needs a lower-case ASCII name other than after, at and every")
    type_ = _type(annotation)
    if type_ is None:
        raise TypeError(f"{where} must be annotated str, int, float, bool or a Literal of strings")
    required = param.default is param.empty
    default = None if required else param.default
    name = param.name[:-1] if iskeyword(param.name.removesuffix("_")) else param.name  # `for_`
    return Param(name, type_, required, default, _trait(annotation))


def _trait(annotation: Any) -> Trait | None:
    """As in `Annotated[Percent, Trait.LEVEL] | None`."""
    if isinstance(annotation, Trait):
        return annotation
    return next(filter(None, map(_trait, get_args(annotation))), None)


def _type(annotation: Any) -> arguments.Type | None:
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        others = [part for part in parts if part is not NoneType]
        return _type(others[0]) if len(others) == 1 else None
    if origin is Annotated:
        for extra in parts[1:]:
            if isinstance(extra, arguments.Range):
                return replace(extra, integer=parts[0] is int)
            if isinstance(extra, arguments.Type):
                return extra
        return _type(parts[0])
    if origin is Literal and all(isinstance(part, str) for part in parts):
        return arguments.Choice(parts)
    return _PLAIN.get(annotation)


_PLAIN: dict[object, arguments.Type] = {
    str: arguments.Text(longest=500),
    int: arguments.Range(integer=True),
    float: arguments.Range(),
    bool: arguments.Flag(),
}


class Catalog:
    """Every command that this bridge knows."""

    def __init__(self, commands: Iterable[Command]) -> None:
        self._commands: dict[str, Command] = {}
        for declared in commands:
            if self._commands.setdefault(fold(declared.name), declared) is not declared:
                raise ValueError(f"the command {declared.name!r} is declared twice")
        self._by_name = {declared.name: declared for declared in self._commands.values()}

    def __iter__(self) -> Iterator[Command]:
        return iter(self._commands.values())

    def __getitem__(self, name: str) -> Command:
        found = self.get(name)
        if found is None:
            unknown = Note("unknown_command", name=name[:40])
            raise Refusal(unknown, *suggest(name, self._by_name))
        return found

    def get(self, name: str) -> Command | None:
        """By its name in any case or width; `led_on` is `led on`."""
        return self._by_name.get(name) or self._commands.get(fold(name))

    def read(self, name: str, args: Mapping[str, object]) -> Step:
        return self[name].read(args)
