"""One connection to each board, over MQTT or serial. docs/protocol.md describes what is said."""

from bridge.boards.fleet import Fleet
from bridge.boards.link import Link
from bridge.devices.reports import Answer, Event, Presence, PresenceChanged, StateChanged

__all__ = ["Answer", "Event", "Fleet", "Link", "Presence", "PresenceChanged", "StateChanged"]
