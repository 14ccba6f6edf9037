"""Recorded speech to text, on this machine. Importing this needs none of the `voice` extra."""

from bridge.chat.voice.limits import MAX_BYTES, MAX_SECONDS, check_size
from bridge.chat.voice.listener import Listener

__all__ = ["MAX_BYTES", "MAX_SECONDS", "Listener", "check_size"]
