"""Handing each MQTT message to those who listen on its topic."""

import logging
from collections.abc import Callable
from functools import partial

from bridge.devices.broker import Message

log = logging.getLogger(__name__)

Listener = Callable[[Message], None]


class Subscriptions:
    def __init__(self) -> None:
        from paho.mqtt.matcher import MQTTMatcher  # paho is slow to import, and may not be needed

        self._listeners: dict[str, list[Listener]] = {}
        self._matcher = MQTTMatcher()  # type: ignore[no-untyped-call]

    def add(self, topics: str, listener: Listener) -> Callable[[], None]:
        listeners = self._matcher[topics] = self._listeners.setdefault(topics, [])
        listeners.append(listener)
        return partial(listeners.remove, listener)

    def filters(self) -> list[str]:
        return [topics for topics, listeners in self._listeners.items() if listeners]

    def deliver(self, message: Message) -> None:
        """One listener's fault must not end a connection that others depend on."""
        for listeners in list(self._matcher.iter_match(message.topic)):  # type: ignore[no-untyped-call]
            for listener in list(listeners):
                try:
                    listener(message)
                except Exception:
                    log.exception("A message on %.100r could not be handled", message.topic)
