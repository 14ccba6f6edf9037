"""The seam between a board's session and whatever carries its frames."""

import logging
from collections.abc import Callable
from typing import Protocol, TypeVar

log = logging.getLogger(__name__)

T = TypeVar("T")


class LinkError(Exception):
    """A port or a broker cannot be used. The text, in English, says why and what to do."""


class Link(Protocol):
    """Carries whole frames to and from one board, at best once. It never queues or resends.

    A frame is printable ASCII without its line ending. Callbacks run on the event loop.
    """

    @property
    def window(self) -> int | None:
        """How many unanswered bytes the far end can hold, if that is limited."""

    @property
    def trouble(self) -> str | None:
        """Why it is down, in English, with the fix: a busy port, a refused login."""

    def start(self, on_frame: Callable[[bytes], None], on_change: Callable[[bool], None]) -> None:
        """Connect in the background, and again whenever that is lost. `on_change` says which."""

    def send(self, frame: bytes) -> bool:
        """Never blocks. False means that certainly nothing left."""

    async def close(self) -> None: ...


def guarded(callback: Callable[[T], None], value: T) -> None:
    """Call back, without letting one board's fault end a connection that others depend on."""
    try:
        callback(value)
    except Exception:
        log.exception("A link's callback failed")
