"""One SQLite file, opened safely and used from a thread of its own."""

import asyncio
import sqlite3
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Self, TypeVar

from bridge.store.schema import APPLICATION_ID, MIGRATIONS

T = TypeVar("T")

FILE_NAME = "pintalk.db"
_SMALLEST = 512


class StoreError(Exception):
    """The database cannot be opened or written. The text says why, and is fit to show."""


class Database:
    """The bridge's data in `folder`. Only one bridge may hold it at a time.

    A `guest`, such as an export, may open it beside a running bridge.
    """

    def __init__(
        self, folder: Path, migrations: Sequence[str] = MIGRATIONS, *, guest: bool = False
    ) -> None:
        self.path = folder / FILE_NAME
        with ExitStack() as opened:
            try:
                folder.mkdir(parents=True, exist_ok=True, mode=0o700)
                if not guest:
                    opened.enter_context(closing(lock_folder(folder)))
                version = inspect(self.path, len(migrations))
                if guest and version < len(migrations):
                    opened.enter_context(closing(lock_folder(folder)))  # not under an older bridge
                if not self.path.exists():
                    _create(self.path)
                self._connection = sqlite3.connect(
                    self.path, isolation_level=None, check_same_thread=False
                )
                opened.callback(self._connection.close)
                self._prepare(migrations, version)
            except (OSError, sqlite3.Error) as error:
                raise StoreError(f"Cannot open {self.path}: {_reason(error)}") from error
            self._thread = opened.enter_context(ThreadPoolExecutor(1, "store"))
            self._opened = opened.pop_all()

    def _prepare(self, migrations: Sequence[str], version: int) -> None:
        for number, script in enumerate(migrations[version:], version + 1):
            self._connection.executescript(
                f"BEGIN IMMEDIATE; {script}; PRAGMA application_id = {APPLICATION_ID};"
                f"PRAGMA user_version = {number}; COMMIT"
            )
        self._connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON"
        )

    def transact(self, work: Callable[[sqlite3.Connection], T]) -> asyncio.Future[T]:
        """Queue `work` as one transaction. When the future ends, it is on the disk or undone.

        Transactions run in the order of these calls, whether or not they are awaited.
        """
        # IMMEDIATE waits for a guest's write. A reader that turned writer would fail instead.
        return self._queue("BEGIN IMMEDIATE", work)

    def read(self, work: Callable[[sqlite3.Connection], T]) -> asyncio.Future[T]:
        """As `transact`, for work that writes nothing. It holds up no other process."""
        return self._queue("BEGIN", work)

    def _queue(self, begin: str, work: Callable[[sqlite3.Connection], T]) -> asyncio.Future[T]:
        def run() -> T:
            try:
                with self._connection:
                    self._connection.execute(begin)
                    return work(self._connection)
            except sqlite3.Error as error:
                raise StoreError(_reason(error)) from error

        return asyncio.get_running_loop().run_in_executor(self._thread, run)

    async def setting(self, name: str) -> int:
        return await self.read(lambda db: get_setting(db, name))

    async def set_setting(self, name: str, value: int) -> None:
        await self.transact(lambda db: put_setting(db, name, value))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._opened.close()


def get_setting(db: sqlite3.Connection, name: str) -> int:
    """A stored number, 0 until it is first set."""
    row = db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
    return int(row[0]) if row else 0


def put_setting(db: sqlite3.Connection, name: str, value: int) -> None:
    if get_setting(db, name) != value:
        db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, value))


def damaged(path: Path) -> StoreError:
    return StoreError(
        f"{path} is damaged, and was left as it is. "
        "Restore a backup, or move its folder away to start afresh."
    )


def _reason(error: Exception) -> str:
    name = getattr(error, "sqlite_errorname", "")
    return f"{error}; is the disk full?" if name.startswith("SQLITE_IOERR") else str(error)


def _create(path: Path) -> None:
    """Under another name first, so that an empty file is always damage and never a first start."""
    new = path.with_name(f"{path.name}.new")
    new.unlink(missing_ok=True)
    with closing(sqlite3.connect(new, isolation_level=None)) as db:
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    new.replace(path)


def inspect(path: Path, newest: int = len(MIGRATIONS)) -> int:
    """The file's version. Nothing is written to a file that is not whole and ours."""
    size = path.stat().st_size if path.exists() else 0
    logged = path.with_name(f"{path.name}-wal").exists()
    if size < _SMALLEST:
        # SQLite would start afresh, and throw away a log that may hold all that is left.
        if path.exists() or logged:
            raise damaged(path)
        return 0
    # Closing a writable connection would fold a crash's log into the file, damaged or not.
    mode = "ro" if logged else "rw"
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode={mode}", uri=True)) as db:
        try:
            verdict, changes, application, version = (
                db.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("quick_check(1)", "schema_version", "application_id", "user_version")
            )
        except UnicodeDecodeError:  # SQLite's complaint quotes the damage
            verdict = "damaged"
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            if code not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
                raise
            verdict = "damaged"
    if verdict != "ok":
        raise damaged(path)
    if changes and application != APPLICATION_ID:
        raise StoreError(f"{path} is another program's database. Choose another --data.")
    if version > newest:
        raise StoreError(f"{path} was written by a newer pintalk. Upgrade this one.")
    return int(version)


def lock_folder(folder: Path) -> sqlite3.Connection:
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
