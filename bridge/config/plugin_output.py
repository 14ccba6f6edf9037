"""Keeping a plugin's prints off standard output, which a script may be reading as JSON."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any, TextIO


class _ByThread:
    def __init__(self, ours: TextIO) -> None:
        self._ours = ours
        self._thread = threading.get_ident()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._ours if threading.get_ident() == self._thread else sys.stderr, name)


@contextmanager
def reserved_stdout() -> Iterator[None]:
    """Only this thread's prints reach standard output. The rest go to standard error.

    The descriptor moves too, since a program that a plugin starts inherits it.
    """
    sys.stdout.flush()
    with open(os.dup(1), "w", 1, encoding="utf-8", errors="replace") as ours:
        os.dup2(2, 1)
        try:
            with redirect_stdout(_ByThread(ours)):
                yield
        finally:
            os.dup2(ours.fileno(), 1)
