"""Inserting many rows from a thread that shares the interpreter with a busy event loop."""

import sqlite3
from collections.abc import Iterable, Sequence
from itertools import chain, islice

_AT_ONCE = 1000


def insert_rows(db: sqlite3.Connection, statement: str, rows: Iterable[Sequence[object]]) -> None:
    """`statement` has `{rows}` where its values go.

    `executemany` gives up the interpreter's lock at each row, and a busy loop takes milliseconds
    to hand it back. Rows would then pile up faster than they are written.
    """
    rest = iter(rows)
    while batch := list(islice(rest, _AT_ONCE)):
        row = f"({', '.join('?' * len(batch[0]))})"
        db.execute(statement.format(rows=", ".join([row] * len(batch))), [*chain(*batch)])
