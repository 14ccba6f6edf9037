"""What the grammar makes of a sentence: who is to do what, and when."""

from dataclasses import dataclass, field
from typing import Any

from bridge.commands import Note
from bridge.routers.phrases.lexer import Token
from bridge.routers.phrases.vocabulary import Verb

NAMES = frozenset({"device", "phrase", "activity", "scene", "room"})
THINGS = NAMES | {"kind", "head", "pin", "measure", "everything"}
NOUNS = THINGS | {
    "part",
    "here",
    "everywhere",
    "all",
    "attribute",
    "report",
    "history",
    "board",
    "scene_noun",
}
VALUES = frozenset(
    {"level", "share", "bare", "by", "color", "shade", "angle", "position", "times", "tone"}
)
"""The slots that say how much or which way. The others say when."""


class Unplaced(Exception):
    """Some of the sentence cannot be accounted for. A note says why, if a person would ask."""

    def __init__(self, note: Note | None = None) -> None:
        super().__init__(note)
        self.note = note


@dataclass
class Target:
    """One noun phrase: "all the kitchen lights"."""

    nouns: list[Token] = field(default_factory=list)
    parts: list[frozenset[str]] = field(default_factory=list)
    """For each word such as the "shelf" of "shelf light", the devices whose names hold it."""
    room: str | None = None
    pin: float | None = None
    board: str | None = None
    measure: tuple[str, ...] = ()
    flags: set[str] = field(default_factory=set)
    """The roles of its small words (all, everything, everywhere, here, one, indefinite, pronoun,
    them, pointing, scene_noun), and `room_last` if the room followed the noun."""

    @property
    def named(self) -> bool:
        """Whether it says what sort of thing is meant, not only where."""
        return bool(self.nouns or self.measure) or self.pin is not None

    @property
    def placed(self) -> bool:
        return bool(self.room or self.flags & {"here", "everywhere"})

    def __bool__(self) -> bool:
        return self.named or bool(self.parts or self.room or self.flags or self.board)


@dataclass
class Clause:
    """Most `flags` are the role of a word or the form of the verb. These tell of word order:

    | Flag | Meaning |
    |---|---|
    | adjective | A colour, level or state stands before a noun: "the red light" |
    | borrowed | Its targets are those of the clause before |
    | chatty | It has a word such as "again" or "too" |
    | determined | Its noun has an article |
    | end, pause, then | A full stop, a comma or "then" comes before it |
    | ensures | Its verb takes a statement: "make sure it is off" |
    | excepting | Its list of exceptions may go on after an "and" |
    | noun_first | Its noun comes before its verb: "lights turn off" |
    | fronted, value_first, state_first | A time, a value or a state comes before its noun |
    | verbal | Its state could be a verb or a remark: "lights dim", "lights very bright" |
    """

    verb: Verb | None = None
    states: list[str] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)
    excepted: list[Target] = field(default_factory=list)
    slots: dict[str, Any] = field(default_factory=dict)
    days: list[str] = field(default_factory=list)
    attributes: set[str] = field(default_factory=set)
    position: str | None = None
    """A word that is some servo's position, whatever else it was taken for."""
    flags: set[str] = field(default_factory=set)

    @property
    def valued(self) -> bool:
        return not VALUES.isdisjoint(self.slots)

    @property
    def nouns(self) -> list[Token]:
        return [noun for target in self.targets for noun in target.nouns]

    @property
    def has_outcome(self) -> bool:
        """Whether it says what is to happen."""
        implied = any(noun.roles.keys() & {"phrase", "scene"} for noun in self.nouns)
        strong = self.verb is not None and not self.verb.weak
        return bool(self.states) or self.valued or implied or strong

    def fill(self, slot: str, value: object) -> None:
        if self.slots.setdefault(slot, value) != value:
            raise Unplaced
