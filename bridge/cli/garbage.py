"""Keeping Python's garbage collector away from what lives as long as the process.

Searching that would take a tenth of the start, and later stall a large fleet's commands.
"""

import gc

_USUAL = gc.get_threshold()
_STARTING = 200_000
"""New objects before the first search: more than a start makes."""


def starting() -> None:
    gc.set_threshold(_STARTING)


def started() -> None:
    gc.freeze()
    gc.set_threshold(*_USUAL)
