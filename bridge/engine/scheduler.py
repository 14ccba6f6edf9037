"""What the engine needs from whoever keeps the jobs and rules."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Protocol

from bridge.commands import Note, Person, Plan, StepResult
from bridge.engine.gate import Action
from bridge.engine.ticket import Ticket

Batches = Sequence[tuple[Action, ...]]
Carry = Callable[[Batches], Awaitable[list[StepResult]]]
"""Runs checked actions, and gives one result for each."""


class Scheduler(Protocol):
    async def conduct(
        self, batches: Batches, plan: Plan, person: Person, ticket: Ticket, carry: Carry
    ) -> list[StepResult]:
        """See a checked plan through its waits and conditions. May raise `Refusal`."""

    async def schedule(
        self, jobs: Sequence[Sequence[Action]], person: Person, ticket: Ticket
    ) -> Sequence[tuple[Note, ...]]:
        """Store all of these jobs or none, and say of each when it will run.

        The actions of one job share their timing.
        """

    def halt(self, person: Person) -> Awaitable[tuple[Note, ...]]:
        """For `stop`: nothing more starts once this is called. The notes name what was held."""

    async def flush(self) -> None:
        """Write what a full disk has kept back. Raises `StoreError` while it is still full."""

    def standing(self) -> tuple[Note, ...]:
        """What `status` should add, such as that rules are paused."""

    def will_start(self, device: str) -> tuple[Note, ...]:
        """The one-off jobs that would start this device again, for the reply to a switch-off."""

    def will_end(self, device: str) -> tuple[Note, ...]:
        """The one-off jobs and running scenes that have a switch-off of this device to come."""
