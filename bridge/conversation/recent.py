"""What "it" means to each person."""

from dataclasses import dataclass, replace

from bridge.commands import Catalog, Person, Result
from bridge.conversation.pending import Seat, seat

IT_LASTS = 120


@dataclass(frozen=True)
class Subject:
    devices: tuple[str, ...] = ()
    said_at: float = 0
    clouded: bool = False
    """They have since said something that we did not understand, and "it" may be in there."""


class Subjects:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._by_seat: dict[Seat, Subject] = {}

    def of(self, person: Person, now: float) -> Subject:
        subject = self._by_seat.get(seat(person))
        return subject if subject and now - subject.said_at <= IT_LASTS else Subject()

    def follow(self, person: Person, result: Result, now: float) -> None:
        """After an order that did not run, "it" is unclear, and must not mean an older device."""
        before = self._by_seat.pop(seat(person), None)
        steps = (ran.step for ran in result.steps if ran.status)
        # A plugin may have a `device` of its own, which is none of ours.
        named = (s.args.get("device") for s in steps if self._catalog[s.command].target)
        if devices := tuple(dict.fromkeys(name for name in named if isinstance(name, str))):
            self._by_seat[seat(person)] = Subject(devices, now)
        elif before and result.small_talk:
            self._by_seat[seat(person)] = replace(before, clouded=True)
