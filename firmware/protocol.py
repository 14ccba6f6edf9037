"""Frames and their MACs, for both ends of the wire. docs/protocol.md is the reference.

    #pt 9f2c41d07be3a655 {"t":"ping","n":7,"g":0,"r":12}

The prefix picks a frame out of boot noise, and makes it a comment if it lands in a REPL.
"""

import json
from binascii import hexlify
from hashlib import sha256

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Message = dict[str, Any]

VERSION = 1
PREFIX = b"#pt "
MAX_FRAME = 512
"""Bytes, either way. What the bridge sends is under 180, to fit a board's stdin."""
MAX_PAYLOAD = 4096
"""Bytes in the one argument of a command that may be longer than a frame."""
LINK_LOSS_MS = 15000

TO_BOARD = b">"
TO_BRIDGE = b"<"

_MAC = len(PREFIX)
_BODY = _MAC + 17


class Refused(Exception):
    """The board has done nothing. Its arguments are a reason and, for some, one fact."""


class Channel:
    """One end of a connection: seals what it sends, and opens what the other end sealed.

    `context` is what the handshake agreed on. With an empty key the MAC is a mere checksum.
    """

    def __init__(self, sending: bytes, key: bytes = b"", context: str = "") -> None:
        # HMAC-SHA256 by hand, as MicroPython has no hmac. A key is at most one block.
        key += bytes(64 - len(key))
        self._inner = bytes(byte ^ 0x36 for byte in key) + context.encode()
        self._outer = bytes(byte ^ 0x5C for byte in key)
        self._sending = sending
        self._receiving = TO_BRIDGE if sending == TO_BOARD else TO_BOARD

    def proof(self, held: str) -> str:
        """Shows in a handshake that the board has the key, and which connection it holds."""
        return self._mac(b"?" + held.encode()).decode()

    def seal(self, message: "Message") -> bytes:
        body = json.dumps(message, separators=(",", ":")).encode()
        return PREFIX + self._mac(self._sending + body) + b" " + body

    def open(self, frame: bytes) -> "Message | None":
        """The message, or None for anything but a whole frame from this channel's other end."""
        if not _BODY < len(frame) <= MAX_FRAME or frame[:_MAC] != PREFIX:
            return None
        body = frame[_BODY:]
        if not same(frame[_MAC:_BODY], self._mac(self._receiving + body) + b" "):
            return None
        try:
            message = json.loads(body)
        except ValueError:
            return None
        return message if isinstance(message, dict) else None

    def _mac(self, data: bytes) -> bytes:
        return hexlify(sha256(self._outer + sha256(self._inner + data).digest()).digest()[:8])


def same(ours: bytes, theirs: bytes) -> bool:
    """Compare MACs by their hashes, so that the time taken says nothing about either."""
    return sha256(ours).digest() == sha256(theirs).digest()


def digest(settings: bytes) -> str:
    return hexlify(sha256(settings).digest()[:8]).decode()


BOARD = Channel(TO_BRIDGE)
BRIDGE = Channel(TO_BOARD)
"""The two ends outside any connection: for the handshake, and for `WHO`."""

WHO = BRIDGE.seal({"t": "who"})
"""Any board answers this over USB, whatever its link. It changes nothing."""


def introduction(frame: bytes) -> "Message | None":
    """A board's answer to `WHO`, or None if this frame is something else.

    It has `name`, `model`, `link`, `firmware`, `v` (the protocol), `heap` (free bytes) and, from
    an MQTT board, its link's `diagnosis`.
    """
    message = BRIDGE.open(frame)
    return message if message and message.get("t") == "iam" else None
