"""What the server needs from rooms that it may not import."""

import sqlite3
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from bridge.commands import Note
from bridge.conversation import Conversation

T = TypeVar("T")


class Store(Protocol):
    def transact(self, work: Callable[[sqlite3.Connection], T]) -> Awaitable[T]:
        """Queued by the call itself, in order. When it ends, the work is on the disk."""


@dataclass(frozen=True)
class WaitingJob:
    id: int
    due: float
    repeats: bool
    description: Note


class Schedule(Protocol):
    @property
    def paused(self) -> bool: ...

    def jobs(self) -> Sequence[WaitingJob]: ...

    def watch(self, changed: Callable[[], None]) -> Callable[[], None]:
        """Returns the function that ends the watch."""


class Simulation(Protocol):
    """A bad name or value is a `ValueError` that is fit to show."""

    def pins(self) -> Mapping[str, Mapping[str, float]]: ...

    def span(self, device: str, measure: str) -> tuple[float, float]: ...

    def is_cut(self, board: str) -> bool: ...

    async def set(self, device: str, measure: str | None, value: float | None) -> None: ...

    async def cut(self, board: str) -> None: ...

    async def mend(self, board: str) -> None: ...

    async def reboot(self, board: str) -> None: ...


@dataclass(frozen=True)
class Backend:
    conversation: Conversation
    schedule: Schedule
    store: Store
    """A database with the layout of `retries.MIGRATIONS`."""
    simulation: Simulation | None
