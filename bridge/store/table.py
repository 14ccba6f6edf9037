"""Rows in memory, beside what the disk has of them."""

from collections.abc import Iterator, MutableMapping
from typing import Generic, TypeVar

K = TypeVar("K", int, str)
V = TypeVar("V")


class Table(MutableMapping[K, V], Generic[K, V]):
    """A dict that notes which of its keys have changed."""

    def __init__(self) -> None:
        self.rows: dict[K, V] = {}
        self.changed: set[K] = set()
        self.stored: dict[K, V] = {}
        """As the disk has them."""
        self.finished: set[K] = set()
        """Of those that only the disk still has, the ones that were not cancelled."""

    def finish(self, key: K) -> None:
        """Remove a row that has run its course."""
        del self[key]
        self.finished.add(key)

    def mark_stored(self, key: K, value: V | None) -> None:
        if value is None:
            self.stored.pop(key, None)
            self.finished.discard(key)
        else:
            self.stored[key] = value

    def __getitem__(self, key: K) -> V:
        return self.rows[key]

    def __setitem__(self, key: K, value: V) -> None:
        if self.rows.get(key) != value:
            self.rows[key] = value
            self.changed.add(key)

    def __delitem__(self, key: K) -> None:
        del self.rows[key]
        self.changed.add(key)

    def __iter__(self) -> Iterator[K]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)
