"""A command whose `data` is too long for a frame: it goes ahead in parts, one at a time."""

from base64 import b64encode

from bridge.boards.outbox import Message, Request
from firmware import protocol

USB_PART = 66
NETWORK_PART = 288


class Payload:
    def __init__(self, order: Message, part: int) -> None:
        self._order = order
        self._part = part
        self._sent = 0
        self.request: Request | None = None
        """The frame that is under way."""

    def next_message(self) -> Message:
        """The next `load`, or after the last the command itself."""
        data, at = self._order["data"], self._sent
        if at >= len(data):
            return self._order | {"data": protocol.digest(data)}
        self._sent += self._part
        text = b64encode(data[at : self._sent]).decode()
        return {"t": "load", "d": self._order["d"], "at": at, "text": text}
