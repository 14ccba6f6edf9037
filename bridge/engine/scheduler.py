"""What the engine needs from whoever keeps the jobs and rules."""

from collections.abc import Awaitable, Callable, Sequence
from inspect import signature
from typing import Any, Protocol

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


class _Adapted:
    def __init__(self, old: Any) -> None:
        self._old = old
        self.standing = old.standing

    async def schedule(self, jobs: Any, person: Person, ticket: Ticket) -> Any:
        if "ticket" in signature(self._old.schedule).parameters:
            return await self._old.schedule(jobs, person, ticket)
        return [await self._old.schedule(job, person) for job in jobs]

    def halt(self, person: Person) -> Any:
        halt = self._old.halt
        return halt(person) if signature(halt).parameters else halt()

    async def flush(self) -> None:
        if hasattr(self._old, "flush"):
            await self._old.flush()

    def will_start(self, device: str) -> Any:
        return self._old.will_start(device) if hasattr(self._old, "will_start") else ()


def adapted(scheduler: Any) -> Any:
    return _Adapted(scheduler) if scheduler else None
