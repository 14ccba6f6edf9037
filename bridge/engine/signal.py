"""Telling listeners, none of which can break the others or the sender."""

import logging
from collections.abc import Callable
from functools import partial
from typing import Generic, ParamSpec

log = logging.getLogger(__name__)

P = ParamSpec("P")


class Signal(Generic[P]):
    def __init__(self) -> None:
        self._listeners: list[Callable[P, object]] = []

    def connect(self, listener: Callable[P, object]) -> Callable[[], None]:
        """Returns the function that disconnects it."""
        self._listeners.append(listener)
        return partial(self._listeners.remove, listener)

    def send(self, *args: P.args, **kwargs: P.kwargs) -> None:
        for listener in tuple(self._listeners):
            try:
                listener(*args, **kwargs)
            except Exception:
                log.exception("A listener failed")
