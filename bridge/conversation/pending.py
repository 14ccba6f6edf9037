"""Questions and confirmations that are waiting for their answer."""

import secrets
from dataclasses import dataclass, field

from bridge.commands import Language, Person, Plan, Question
from bridge.engine import Ticket

ANSWER_WITHIN = 60
_KEPT = 1000

Seat = tuple[str, str, str | None]


def seat(person: Person) -> Seat:
    """One person in one place: a "yes" in another channel answers nothing."""
    return person.source, person.id, person.place


@dataclass(frozen=True)
class Pending:
    person: Person
    plan: Plan
    question: Question | None
    """None when the plan is whole and wants a yes or a no."""
    language: Language
    ticket: Ticket
    asked_at: float
    token: str = field(default_factory=lambda: secrets.token_urlsafe(12))


class OpenQuestions:
    def __init__(self) -> None:
        self._by_token: dict[str, Pending] = {}
        self._latest: dict[Seat, str] = {}

    def add(self, pending: Pending) -> None:
        self._by_token[pending.token] = pending
        self._latest[seat(pending.person)] = pending.token
        if len(self._by_token) > _KEPT:
            self.close(next(iter(self._by_token.values())))

    def get(self, token: str) -> Pending | None:
        return self._by_token.get(token)

    def latest(self, person: Person) -> Pending | None:
        return self._by_token.get(self._latest.get(seat(person), ""))

    def take_latest(self, person: Person, ticket: Ticket) -> Pending | None:
        """Only a person's very next message can answer in words. A button lasts the minute."""
        pending = self.latest(person)
        if pending is None or pending.ticket.number > ticket.number:  # which overtook this message
            return None
        del self._latest[seat(person)]
        return pending

    def dismiss(self, person: Person) -> None:
        for pending in [p for p in self._by_token.values() if seat(p.person) == seat(person)]:
            self.close(pending)

    def close(self, pending: Pending) -> bool:
        """False if it was closed already."""
        if self._latest.get(seat(pending.person)) == pending.token:
            del self._latest[seat(pending.person)]
        return self._by_token.pop(pending.token, None) is not None
