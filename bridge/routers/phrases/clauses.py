"""What the grammar makes of a sentence: who is to do what, and when."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Any

from bridge.commands import Note
from bridge.routers.phrases.lexer import Token
from bridge.routers.phrases.roles import Flag, Role
from bridge.routers.phrases.vocabulary import Verb

NAMES = frozenset({Role.DEVICE, Role.PHRASE, Role.ACTIVITY, Role.SCENE, Role.ROOM})
THINGS = NAMES | {Role.KIND, Role.HEAD, Role.ENTRANCE, Role.PIN, Role.MEASURE, Role.EVERYTHING}
NOUNS = THINGS | {
    Role.PART,
    Role.HERE,
    Role.EVERYWHERE,
    Role.ALL,
    Role.ATTRIBUTE,
    Role.REPORT,
    Role.HISTORY,
    Role.BOARD,
    Role.SCENE_NOUN,
}
VALUES = frozenset(
    {"level", "share", "bare", "by", "color", "shade", "position", "choice", "times", "tone"}
    | {"angle", "degrees", "turn", "target"}
)
"""The slots that say how much or which way. The others say when."""
_OBJECT = frozenset({Role.DETERMINER, Role.PRONOUN, Role.ALL})


class Unplaced(Exception):
    """Some of the sentence cannot be accounted for.

    A `Note` is told to the person. Plain text is for `resolve --explain`.
    """

    def __init__(self, reason: Note | str = "") -> None:
        super().__init__(reason)
        self.reason = reason
        self.note = reason if isinstance(reason, Note) else None


@dataclass
class Target:
    """One noun phrase: "all the kitchen lights"."""

    nouns: list[Token] = field(default_factory=list)
    parts: list[frozenset[str]] = field(default_factory=list)
    """For each word such as the "shelf" of "shelf light", the devices whose names hold it."""
    within: frozenset[str] | None = None
    """The devices that "everything" is."""
    room: str | None = None
    pin: float | None = None
    board: str | None = None
    board_part: frozenset[str] = frozenset()
    """The one of its `parts` whose word is also the name of its `board`."""
    measure: tuple[str, ...] = ()
    flags: set[Flag] = field(default_factory=set)

    @property
    def named(self) -> bool:
        """Whether it says what sort of thing is meant, not only where."""
        return bool(self.nouns or self.measure) or self.pin is not None

    @property
    def names_scene(self) -> bool:
        return any(Role.SCENE in noun.roles for noun in self.nouns)

    @property
    def placed(self) -> bool:
        return bool(self.room or self.flags & {Flag.HERE, Flag.EVERYWHERE})

    def __bool__(self) -> bool:
        return self.named or bool(self.parts or self.room or self.flags or self.board)


@dataclass
class Clause:
    verb: Verb | None = None
    senses: Mapping[str, bool] = field(default_factory=dict)
    """For each class that has its verb, whether that means on."""
    states: list[str] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)
    excepted: list[Target] = field(default_factory=list)
    slots: dict[str, Any] = field(default_factory=dict)
    days: list[str] = field(default_factory=list)
    attributes: set[str] = field(default_factory=set)
    position: str | None = None
    """A word that is some servo's position, whatever else it was taken for."""
    flags: set[Flag] = field(default_factory=set)

    @property
    def valued(self) -> bool:
        return not VALUES.isdisjoint(self.slots)

    @property
    def nouns(self) -> list[Token]:
        return [noun for target in self.targets for noun in target.nouns]

    @property
    def has_outcome(self) -> bool:
        """Whether it says what is to happen."""
        implied = any(noun.roles.keys() & {Role.PHRASE, Role.SCENE} for noun in self.nouns)
        if self.verb and not implied:  # バラに水やりして
            implied = any(Role.ACTIVITY in noun.roles for noun in self.nouns)
        strong = self.verb is not None and not self.verb.weak
        return bool(self.states) or self.valued or implied or strong

    def fill(self, slot: str, value: object) -> None:
        if self.slots.setdefault(slot, value) != value:
            raise Unplaced(f"it has two values for {slot!r}")


def has_verb(tokens: list[Token]) -> bool:
    """One that can be no noun, as the "lock" of "lock the door" cannot."""
    return any(
        Role.VERB in token.roles
        and (THINGS.isdisjoint(token.roles) or (after and not _OBJECT.isdisjoint(after.roles)))
        for token, after in zip_longest(tokens, tokens[1:])
    )
