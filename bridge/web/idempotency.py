"""`Idempotency-Key`: a request that comes again acts once, even across a restart.

A key is on the disk before its request may move anything, and the answer joins it afterwards. Keys
are forgotten by count, not by age, so that a wrong clock cannot make one act twice.
"""

import asyncio
import hashlib
import logging
import sqlite3
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

from bridge.web.backend import Store
from bridge.web.problem import Problem

log = logging.getLogger(__name__)

MIGRATIONS = (
    """
    CREATE TABLE requests (
        id INTEGER PRIMARY KEY,
        key BLOB NOT NULL UNIQUE,
        request BLOB NOT NULL,
        answer TEXT
    )
    """,
)
KEPT = 10_000

T = TypeVar("T")

Act = Callable[[Awaitable[object] | None], Coroutine[Any, Any, str]]
"""Does a request, moving nothing before what it is given has ended. Returns the answer."""


class IdempotencyKeys:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._requests: dict[bytes, bytes] = {}
        """A digest of each key's request, oldest first. In memory, so that a stop needs no disk."""
        self._answers: dict[bytes, asyncio.Task[str]] = {}
        """Those that are not on the disk yet."""
        self._tasks: set[asyncio.Future[Any]] = set()

    async def load(self) -> None:
        query = "SELECT key, request FROM requests ORDER BY id"
        self._requests = await self._store.transact(lambda db: dict(db.execute(query)))

    def knows(self, key: bytes) -> bool:
        return hashlib.sha256(key).digest() in self._requests

    async def run(self, act: Act) -> str:
        """A request is carried to its end even if its client hangs up."""
        return await asyncio.shield(self._start(act(None)))

    def start_once(self, key: bytes, request: bytes, act: Act, *, urgent: bool) -> None:
        """Start the act, unless its key has come before. An `urgent` one awaits no disk."""
        key, request = hashlib.sha256(key).digest(), hashlib.sha256(request).digest()
        if key in self._requests:
            if self._requests[key] != request:
                raise Problem(422, "That Idempotency-Key was used for a different request.")
            return
        self._requests[key] = request
        if len(self._requests) > KEPT:
            del self._requests[next(iter(self._requests))]
        claim = self._start(self._claim(key, request, urgent=urgent))
        answer = self._answers[key] = self._start(act(None if urgent else claim))
        self._start(self._keep(key, answer))

    def answer(self, key: bytes) -> asyncio.Task[str]:
        """The answer for a key that is known, now or to come."""
        key = hashlib.sha256(key).digest()
        return self._answers.get(key) or self._start(self._stored(key))

    async def close(self, grace: float) -> None:
        if self._tasks:
            _, late = await asyncio.wait(self._tasks, timeout=grace)
            for task in late:
                task.cancel()
            await asyncio.gather(*late, return_exceptions=True)

    def _start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        # Whoever asked may have stopped waiting, and a `Problem` is then nobody's to log.
        task.add_done_callback(lambda done: done.cancelled() or done.exception())
        return task

    async def _claim(self, key: bytes, request: bytes, *, urgent: bool) -> None:
        def insert(db: sqlite3.Connection) -> None:
            query = "INSERT OR REPLACE INTO requests (key, request) VALUES (?, ?)"
            newest = db.execute(query, (key, request)).lastrowid
            db.execute("DELETE FROM requests WHERE id <= ? - ?", (newest, KEPT))

        try:
            await self._store.transact(insert)
        except Exception as error:
            self._requests.pop(key, None)
            message = f"The Idempotency-Key cannot be stored: {error}."
            log.warning("%s", message)
            if not urgent:
                raise Problem(503, f"{message} Nothing was done.") from None

    async def _keep(self, key: bytes, answer: asyncio.Task[str]) -> None:
        try:
            row = await answer, key
            query = "UPDATE requests SET answer = ? WHERE key = ?"
            await self._store.transact(lambda db: db.execute(query, row).rowcount)
        except Exception as error:
            log.debug("An answer was not kept, so its retry will get 409: %s", error)
        finally:
            if self._answers.get(key) is answer:
                del self._answers[key]

    async def _stored(self, key: bytes) -> str:
        query = "SELECT answer FROM requests WHERE key = ? AND answer IS NOT NULL"
        row = await self._store.transact(lambda db: db.execute(query, (key,)).fetchone())
        if row is None:
            raise Problem(
                409,
                "That request was begun, but its answer was lost. It may have acted, and it was"
                " not run again. Look at the devices before you send it with a new key.",
            )
        return str(row[0])
