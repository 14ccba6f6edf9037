"""What the server needs from packages that it may not import."""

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


class AgendaItem(Protocol):
    """A job, a running scene, an owed switch-off or a rule. With no `id` it cannot be ended."""

    @property
    def kind(self) -> str: ...
    @property
    def id(self) -> int | None: ...
    @property
    def name(self) -> str | None: ...
    @property
    def description(self) -> Note: ...
    @property
    def due(self) -> float | None: ...
    @property
    def repeats(self) -> bool: ...
    @property
    def paused(self) -> bool: ...


class Health(Protocol):
    @property
    def signal(self) -> int | None: ...
    @property
    def booted_at(self) -> float: ...
    @property
    def firmware(self) -> str: ...
    @property
    def reset_cause(self) -> Note: ...
    @property
    def update_waiting(self) -> bool: ...


class Schedule(Protocol):
    @property
    def paused(self) -> bool: ...

    @property
    def paused_until(self) -> float | None: ...

    @property
    def agenda(self) -> Callable[[], Sequence[AgendaItem]]: ...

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
    """A database with the layout of `idempotency.MIGRATIONS`."""
    simulation: Simulation | None
    health: Callable[[str], Health | None]
