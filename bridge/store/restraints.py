"""The changes that keep a job or a rule from acting, in few enough words for `Marks`.

A mark is `ROW.gone`, or `ROW.FIELD=NUMBER`. It only ever holds something back, and a job's or a
chat rule's number is never used twice, so one that outlives its save does no harm.
"""

import json
import math
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from bridge.store.jobs import ChatRule, Job, RuleMemory
from bridge.store.table import Table

_GONE = "gone"
_FIELDS: dict[type, dict[str, Callable[[Any, Any], Any]]] = {
    Job: {"spent_until": max, "paused_until": max, "held": max},
    RuleMemory: {"fired": max, "held": max, "armed": min},
    ChatRule: {},
}
"""For each field, which of two values holds back more."""


def restraints(table: Table[Any, Any], *, offs_outstanding: bool) -> Iterator[str]:
    """Where the table holds back more than its stored rows do."""
    for key, stored in table.stored.items():
        if (row := table.get(key)) is stored:
            continue
        if isinstance(stored, Job):
            row = _as_spent(stored, row, finished=key in table.finished)
        if row is None:
            yield f"{_name(key, stored)}.{_GONE}"
            continue
        for field in _FIELDS[type(row)]:
            # A rule that fires again is the only way left to a switch-off that was never stored.
            if field in ("armed", "fired") and offs_outstanding:
                continue
            if _restrains(stored, field, value := getattr(row, field)):
                yield f"{_name(key, stored)}.{field}={json.dumps(value)}"


def apply(marks: Iterable[str], tables: Iterable[Table[Any, Any]]) -> None:
    """To rows that have just been loaded. A mark that fits none is passed over."""
    rows = {_name(key, row): (table, key) for table in tables for key, row in table.items()}
    for mark in marks:
        name, _, change = mark.partition(".")
        field, _, text = change.partition("=")
        with suppress(KeyError, ValueError, TypeError):
            table, key = rows[name]
            if change == _GONE:
                del table[key]
            elif _restrains(table[key], field, value := json.loads(text)):
                table[key] = replace(table[key], **{field: value})


def _as_spent(stored: Job, job: Job | None, *, finished: bool) -> Job | None:
    """An occurrence that has passed must still be recorded, and its switch-offs must still run."""
    if job is None:
        return replace(stored, spent_until=math.inf) if finished else None
    if job.repeats and job.due > stored.due:
        return replace(job, spent_until=max(job.spent_until, job.due - 1))
    return job


def _restrains(row: Any, field: str, value: Any) -> bool:
    present = getattr(row, field, None) or 0
    return bool(_FIELDS[type(row)][field](present, value or 0) != present)


def _name(key: int | str, row: object) -> str:
    """A rule's name may be any text, which a file's may not."""
    short = key if isinstance(key, int) else f"{zlib.crc32(key.encode()):08x}"
    return f"{type(row).__name__}-{short}"
