"""The user's own MQTT broker, as other makers' gear and Home Assistant see it."""

import json
import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

log = logging.getLogger(__name__)

MAX_PAYLOAD = 64 * 1024
MAX_LISTING = 8 * 1024 * 1024
"""For a hub's list of all its devices."""


@dataclass(frozen=True)
class Message:
    topic: str
    payload: bytes
    retained: bool = False
    """The broker kept it from some earlier time, so it proves nothing about now."""

    @property
    def text(self) -> str:
        """For a payload that is one word."""
        return self.payload[:100].decode(errors="replace").strip()


class Broker(Protocol):
    """Callbacks run on the event loop. Nothing is queued while it is down."""

    @property
    def up(self) -> bool: ...

    @property
    def trouble(self) -> str | None:
        """Why it is down, in English, with the fix."""

    def start(self) -> None:
        """Connect, unless that has been asked for already."""

    def publish(self, topic: str, payload: bytes | str, *, retain: bool = False) -> bool:
        """False means that certainly nothing left."""

    def listen(self, topics: str, callback: Callable[[Message], None]) -> Callable[[], None]:
        """Subscribe to a topic filter, until what this returns is called."""

    def watch(self, callback: Callable[[bool], None]) -> Callable[[], None]:
        """Hear of each connection and each loss, until what this returns is called."""


class JsonReader:
    """Anyone on a broker can publish anything. A topic's bad payloads get one log line."""

    def __init__(self, limit: int = MAX_PAYLOAD) -> None:
        self._limit = limit
        self._logged: set[str] = set()

    def read(self, message: Message, expected: type = dict) -> Any:
        """None for what is empty, too large, or not JSON of the expected type."""
        if not message.payload:
            return None
        try:
            if len(message.payload) > self._limit:
                raise ValueError("too large")
            if isinstance(data := json.loads(message.payload), expected):
                return data
        except (ValueError, RecursionError):
            pass
        if message.topic not in self._logged and len(self._logged) < 100:
            self._logged.add(message.topic)
            log.warning("Ignoring garbled or oversized messages on %.100r.", message.topic)
        return None


def dig(data: Any, *path: str | int) -> Any:
    """What is at a path in JSON from the network, or None if it has another shape."""
    for key in path:
        try:
            data = None if isinstance(data, str) else data[key]
        except (LookupError, TypeError):
            return None
    return data


def number(value: Any) -> float | None:
    """None for anything but a number that could be a measurement, which NaN is not."""
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return value if is_number and abs(value) < 1e12 else None
