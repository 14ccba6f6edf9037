"""One SQLite file, opened safely and used from a thread of its own."""

import asyncio
import sqlite3
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Self, TypeVar

from bridge.store.schema import APPLICATION_ID, MIGRATIONS

T = TypeVar("T")


class StoreError(Exception):
    """The database cannot be opened or written. The text says why, and is fit to show."""


class Database:
    """The bridge's data in `folder`. Only one bridge may hold it at a time."""

    def __init__(self, folder: Path, migrations: Sequence[str] = MIGRATIONS) -> None:
        self.path = folder / "pintalk.db"
        with ExitStack() as opened:
            try:
                folder.mkdir(parents=True, exist_ok=True, mode=0o700)
                opened.callback(_lock(folder).close)
                self._connection = sqlite3.connect(
                    self.path, isolation_level=None, check_same_thread=False
                )
                opened.callback(self._connection.close)
                self._prepare(migrations)
            except (OSError, sqlite3.OperationalError) as error:
                raise StoreError(f"Cannot open {self.path}: {error}") from error
            except sqlite3.DatabaseError as error:
                raise StoreError(
                    f"{self.path} is damaged ({error}), and was left as it is. "
                    "Restore a backup, or move it away to start afresh."
                ) from error
            self._thread = opened.enter_context(ThreadPoolExecutor(1, "store"))
            self._opened = opened.pop_all()

    def _prepare(self, migrations: Sequence[str]) -> None:
        def pragma(text: str) -> object:
            return self._connection.execute(f"PRAGMA {text}").fetchone()[0]

        # Nothing is written until the file is known to be whole and ours.
        if pragma("quick_check(1)") != "ok":
            raise sqlite3.DatabaseError("it fails SQLite's own check")
        if pragma("schema_version") and pragma("application_id") != APPLICATION_ID:
            raise StoreError(f"{self.path} is another program's database. Choose another --data.")
        version = int(str(pragma("user_version")))
        if version > len(migrations):
            raise StoreError(f"{self.path} was written by a newer pintalk. Upgrade this one.")
        for number, script in enumerate(migrations[version:], version + 1):
            self._connection.executescript(
                f"BEGIN IMMEDIATE; {script}; PRAGMA application_id = {APPLICATION_ID};"
                f"PRAGMA user_version = {number}; COMMIT"
            )
        self._connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON"
        )

    async def transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Run `work` as one transaction. It is on the disk when this returns, or undone."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._transact, work)

    def _transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        try:
            with self._connection:
                self._connection.execute("BEGIN")
                return work(self._connection)
        except sqlite3.Error as error:
            raise StoreError(str(error)) from error

    async def setting(self, name: str) -> int:
        """A stored number, 0 until it is first set."""
        query = "SELECT value FROM settings WHERE name = ?"
        row = await self.transact(lambda db: db.execute(query, (name,)).fetchone())
        return int(row[0]) if row else 0

    async def set_setting(self, name: str, value: int) -> None:
        query = "INSERT OR REPLACE INTO settings VALUES (?, ?)"
        await self.transact(lambda db: db.execute(query, (name, value)).rowcount)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._opened.close()


def _lock(folder: Path) -> sqlite3.Connection:
    """SQLite's file lock works on every system, and ends with the process however that ends."""
    lock = sqlite3.connect(folder / "lock", timeout=0, isolation_level=None)
    try:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        lock.close()
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        raise StoreError(
            f"Another pintalk is already using {folder}. Stop it, or give this one its own --data."
        ) from None
    return lock
