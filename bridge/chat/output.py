"""Standard output and error that never make their writer wait.

A terminal that is held with Ctrl-S, a stalled SSH session and an unread pipe all block a write.
On the event loop that would hold up a stop, so a thread does the writing.
"""

import asyncio
import io
import logging
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, redirect_stderr, suppress
from typing import TextIO

MAX_WAITING = 1 << 20
"""Characters. Whatever is written while more than this waits is left out, and counted."""
LAST_WORDS_WITHIN = 2
"""Seconds that the end of the process waits for output that is not being taken."""


class Writer:
    """Writes to a file in order, from a thread of its own."""

    def __init__(self, descriptor: int) -> None:
        # A copy, since plugins move standard output's. Unbuffered, or a thread that is stuck at
        # exit would hold a lock that Python needs. On a Windows console this takes UTF-8.
        self._file = open(os.dup(descriptor), "wb", buffering=0)  # noqa: SIM115
        self._queue: deque[str | Future[None] | None] = deque()
        self._changed = threading.Condition()
        self._waiting = 0
        self._left_out = 0
        self._error: OSError | None = None
        self._thread = threading.Thread(target=self._keep_writing, name="output", daemon=True)
        self._thread.start()

    def fileno(self) -> int:
        return self._file.fileno()

    def put(self, text: str) -> None:
        with self._changed:
            if self._waiting > MAX_WAITING:
                self._left_out += text.count("\n")
            else:
                self._waiting += len(text)
                self._add(text)

    async def written(self) -> None:
        """Wait for all that was put before. Raises the `OSError` of a write that failed."""
        mark: Future[None] = Future()
        self._add(mark)
        await asyncio.wrap_future(mark)
        if self._error:
            raise self._error

    def close(self) -> None:
        self._add(None)
        self._thread.join(LAST_WORDS_WITHIN)

    def _add(self, item: str | Future[None] | None) -> None:
        with self._changed:
            self._queue.append(item)
            self._changed.notify()

    def _take(self) -> str | Future[None] | None:
        with self._changed:
            if self._left_out and not self._queue:
                count, self._left_out = self._left_out, 0
                self.put(f"{count} lines were left out while this output was held up.\n")
            self._changed.wait_for(lambda: self._queue)
            item = self._queue.popleft()
            self._waiting -= len(item) if isinstance(item, str) else 0
            return item

    def _keep_writing(self) -> None:
        with self._file:
            while (item := self._take()) is not None:
                if isinstance(item, str):
                    self._write(item.replace("\n", os.linesep).encode(errors="replace"))
                elif item.set_running_or_notify_cancel():
                    item.set_result(None)

    def _write(self, data: bytes) -> None:
        rest = memoryview(data)
        try:
            while rest:
                count = self._file.write(rest)
                if count is None:  # another program has made the shared descriptor non-blocking
                    threading.Event().wait(0.01)
                rest = rest[count:]
        except OSError as error:
            self._error = error


class Outlet(io.TextIOBase):
    """A `Writer` as a text stream. Set `divert` to have its text sent elsewhere for a while."""

    encoding = "utf-8"

    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self.divert: Callable[[str], None] | None = None

    def write(self, text: str) -> int:
        (self.divert or self.writer.put)(text)
        return len(text)

    def fileno(self) -> int:
        return self.writer.fileno()

    def isatty(self) -> bool:
        return os.isatty(self.fileno())


@contextmanager
def unblocked_log() -> Iterator[None]:
    """Make an `Outlet` of standard error, for the log too."""
    real, writer = sys.stderr, None
    with suppress(AttributeError, OSError):  # a service may have none
        writer = Writer(real.fileno())
    if writer is None:
        yield
        return
    handlers = [
        handler
        for handler in logging.getLogger().handlers
        if isinstance(handler, logging.StreamHandler) and handler.stream is real
    ]
    outlet: TextIO = Outlet(writer)  # type: ignore[assignment]
    for handler in handlers:
        handler.stream = outlet
    try:
        with redirect_stderr(outlet):
            yield
    finally:
        for handler in handlers:
            handler.stream = real
        writer.close()


@contextmanager
def standard_output() -> Iterator[Outlet]:
    """Where it is the same file as the log's, they share one outlet and so keep their order."""
    if sys.stdout is None:  # a service may have none
        with open(os.devnull, "wb") as nowhere:
            writer = Writer(nowhere.fileno())
    elif isinstance(sys.stderr, Outlet) and _same_file(sys.stdout, sys.stderr):
        yield sys.stderr
        return
    else:
        writer = Writer(sys.stdout.fileno())
    try:
        yield Outlet(writer)
    finally:
        writer.close()


def _same_file(one: TextIO, other: Outlet) -> bool:
    if sys.platform == "win32" and not (one.isatty() and other.isatty()):
        return False  # where all pipes look alike
    return os.path.sameopenfile(one.fileno(), other.fileno())
