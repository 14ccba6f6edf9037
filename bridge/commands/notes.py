"""Things to tell a person, as facts. `bridge/conversation/wording` has the sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


class Note:
    """One sentence-to-be: a wording code and the facts that fill it in."""

    __slots__ = ("code", "facts")

    def __init__(self, code: str, /, **facts: Any) -> None:
        self.code = code
        self.facts = facts

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Note) and (self.code, self.facts) == (other.code, other.facts)

    def __hash__(self) -> int:
        return hash(self.code)

    def __repr__(self) -> str:
        return f"Note({self.code!r}, **{self.facts!r})"


def some(items: Sequence[Any], most: int = 25) -> tuple[Any, ...]:
    """A list for a note. One that is cut short says by how many."""
    return (*items[:most], f"+{len(items) - most}") if len(items) > most else tuple(items)


class Refusal(Exception):
    """Certainly nothing happened, and the notes say why."""

    def __init__(self, *notes: Note) -> None:
        super().__init__(*notes)
        self.notes = notes


@dataclass(frozen=True)
class Notice:
    """News that answers no message: a cut-off, a reboot, a job that fired.

    `place` is the `Person.place` it belongs in, or None for wherever the bot posts news. Notices
    about one board's presence share a `topic`, so that a chat can thin them out when it flaps.
    """

    notes: tuple[Note, ...]
    place: str | None = None
    topic: str | None = None
    ping: tuple[str, ...] = ()
    """The groups whose members should be alerted."""
