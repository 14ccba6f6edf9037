"""What "it" means to each person."""

from dataclasses import dataclass, replace

from bridge.commands import Catalog, Person, Result, Step
from bridge.conversation.pending import Seat, seat

IT_LASTS = 120


@dataclass(frozen=True)
class Subject:
    devices: tuple[str, ...] = ()
    said_at: float = 0
    job: int | None = None
    """The job that it made, if it did nothing else."""
    clouded: bool = False
    """They have since said something that we did not understand, and "it" may be in there."""


class Subjects:
    def __init__(self) -> None:
        self._by_seat: dict[Seat, Subject] = {}

    def of(self, person: Person, now: float) -> Subject:
        subject = self._by_seat.get(seat(person))
        return subject if subject and now - subject.said_at <= IT_LASTS else Subject()

    def name(self, person: Person, device: str, now: float) -> None:
        self._by_seat[seat(person)] = Subject((device,), now)

    def follow(self, catalog: Catalog, person: Person, result: Result, now: float) -> None:
        """After an order that did not run, "it" is unclear, and must not mean an older device."""
        before = self._by_seat.pop(seat(person), None)
        steps = (ran.step for ran in result.steps if ran.status)
        # A plugin may have a `device` of its own, which is none of ours.
        named = (s.args.get("device") for s in steps if _aims(catalog, s))
        devices = tuple(dict.fromkeys(name for name in named if isinstance(name, str)))
        job = _job_made(result)
        if devices or job:
            self._by_seat[seat(person)] = Subject(devices, now, job)
        elif before and result.small_talk:
            self._by_seat[seat(person)] = replace(before, clouded=True)


def _aims(catalog: Catalog, step: Step) -> bool:
    command = catalog.get(step.command)
    return bool(command and command.target)


def _job_made(result: Result) -> int | None:
    if any(step.status != "scheduled" for step in result.steps):
        return None
    facts = (note.facts for step in result.steps for note in step.notes)
    numbers = (each.get("job") for each in facts)
    return next((number for number in numbers if isinstance(number, int)), None)
