"""What someone asked for, before any of it has happened."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from bridge.commands.notes import Note
from bridge.commands.text import fold

Value = str | int | float | bool | tuple[str, ...]

MAX_MESSAGE = 4000
MAX_COMMANDS = 10
MAX_BODY = 64 * 1024

SCHEDULE = ("after", "at", "date", "every")
TIMING = ("for", "until", *SCHEDULE, "only_if")
GROUP = ("kind", "class", "room", "except")


@dataclass(frozen=True)
class Person:
    """Who is asking. `Config.groups_of` turns this into groups each time it is checked."""

    source: Literal["terminal", "discord", "api", "homeassistant", "rule"]
    id: str
    name: str
    roles: frozenset[str] = frozenset()
    owner: bool = False
    """Belongs to every group."""
    place: str | None = None
    """Where they wrote, such as a Discord channel's id."""


@dataclass(frozen=True)
class Step:
    """A command with its arguments, named as in JSON.

    From a router the target may be a `device` (name or alias), a `pin` and perhaps a `board`, or
    a group (`kind`, `class`, `room`, `except`), and nothing has been checked. After the gate it is
    one configured `device`, or the `board` and `pin` of a free pin.
    """

    command: str
    args: Mapping[str, Value] = field(default_factory=dict)
    beside: bool = field(default=False, compare=False)
    """Runs side by side with the step before it, as the devices of one group do."""
    scene: str | None = field(default=None, compare=False)
    """The scene that it came from."""
    guard: str | None = field(default=None, compare=False)
    """The `only_if` of its scene or schedule, which is read once for all of their steps."""

    @property
    def scheduled(self) -> bool:
        return any(name in self.args for name in SCHEDULE if name != "date")

    @property
    def schedule(self) -> tuple[Value | None, ...]:
        """Without an `at`, a `date` is a plugin's own argument."""
        dated = "at" in self.args
        return tuple(self.args.get(name) if dated or name != "date" else None for name in SCHEDULE)

    def given(self, args: Mapping[str, Value]) -> Self:
        return self.with_args({**self.args, **args})

    def without(self, *names: str) -> Self:
        if self.args.keys().isdisjoint(names):
            return self
        return self.with_args({k: v for k, v in self.args.items() if k not in names})

    def with_args(self, args: Mapping[str, Value]) -> Self:
        """As `replace` would make it, in a third of the time."""
        return type(self)(self.command, args, self.beside, self.scene, self.guard)


STOP = Step("stop")


@dataclass(frozen=True)
class Plan:
    steps: tuple[Step, ...]
    router: str
    """Who understood it: exact, phrases, dify, openai, api, job or rule."""
    doubts: tuple[Note, ...] = ()
    """Reasons to have the person confirm it."""
    tokens: int | None = None
    """What the model call cost, where the server says."""
    text: str = ""
    """The message that it came from, for the history."""
    notes: tuple[Note, ...] = ()
    """What the reply should add about how the message was read."""

    @property
    def holds_stop(self) -> bool:
        """A plain stop, which runs whatever becomes of the other steps."""
        return not self.doubts and any(
            fold(step.command) == STOP.command and not step.args for step in self.steps
        )

    def only_stop(self, *why: Note) -> Self:
        """What is left of a message that holds a stop when the rest of it cannot run."""
        return replace(self, steps=(STOP,), doubts=(), notes=(Note("only_stop_ran"), *why))


class Question(Exception):
    """A plan that lacks one argument. Raised by the gate, or by a router that sees the gap."""

    def __init__(
        self,
        plan: Plan,
        index: int,
        argument: str,
        note: Note,
        choices: tuple[str, ...] = (),
        *,
        labels: Mapping[str, Note] | None = None,
        about: str | None = None,
    ) -> None:
        super().__init__(note)
        self.plan = plan
        self.index = index
        self.argument = argument
        self.note = note
        self.choices = choices
        self.labels = labels or {}
        """What to show for a choice that is not the name of a device, a room or a term."""
        self.about = about
        """A device whose state is told before the question."""

    def answered(self, value: Value) -> Plan:
        steps = list(self.plan.steps)
        steps[self.index] = steps[self.index].given({self.argument: value})
        return replace(self.plan, steps=tuple(steps))
