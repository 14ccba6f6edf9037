"""The frames of updates and upkeep, for both ends. docs/updates.md is the reference.

They share a link with the protocol's frames and nothing else, and their form is fixed: a bridge
must be able to update a board whatever protocol either speaks.
"""

import json
from binascii import a2b_base64, b2a_base64

from firmware import crypto

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PREFIX = b"#pt ~"
HELLO = PREFIX + b"?"
"""The bridge's nonce follows."""
WELCOME = PREFIX + b"!"
"""The bridge's nonce follows, and then the board's."""
NONCE = 16
MAX_FRAME = 512
_MAC = 8
_HEAD = _MAC + 4


class Cipher:
    """One end of a conversation: AES-CBC, then a MAC. With no key, the MAC is only a checksum."""

    def __init__(self, key: bytes, nonces: bytes, on_board: bool) -> None:
        keys = crypto.hkdf(key, nonces, b"pintalk upkeep", 64)
        self._mac_key, self._aes_key, self._iv_key = keys[:32], keys[32:48], keys[48:]
        self._secret = bool(key)
        self._sending, self._receiving = (b"<", b">") if on_board else (b">", b"<")

    def room(self, frame_size: int, message: "Any") -> int:
        """How much data fits beside this message."""
        body = (frame_size - len(PREFIX)) // 4 * 3 - _HEAD
        return (body // 16 * 16 - 1 if self._secret else body) - len(_text(message))

    def seal(self, n: int, message: "Any", data: bytes = b"") -> bytes:
        """Each `n` may be sealed only once, as the IV comes from it."""
        number, body = n.to_bytes(4, "big"), _text(message) + data
        if self._secret:
            padding = 16 - len(body) % 16
            iv = self._iv(self._sending + number)
            body = crypto.encrypt(self._aes_key, iv, body + bytes([padding] * padding))
        return PREFIX + b2a_base64(self._mac(self._sending + number + body) + number + body)[:-1]

    def open(self, frame: bytes) -> "tuple[int, Any, bytes] | None":
        """Its number, message and data, or None unless the other end sealed it."""
        try:
            raw = a2b_base64(frame[len(PREFIX) :])
            if not crypto.same(raw[:_MAC], self._mac(self._receiving + raw[_MAC:])):
                return None
            number, body = raw[_MAC:_HEAD], raw[_HEAD:]
            if self._secret:
                body = crypto.decrypt(self._aes_key, self._iv(self._receiving + number), body)
                body = body[: -body[-1]]
            text, data = body.split(b"\n", 1)
            return int.from_bytes(number, "big"), json.loads(text), data
        except (ValueError, IndexError):
            return None

    def _mac(self, data: bytes) -> bytes:
        return crypto.hmac(self._mac_key, data)[:_MAC]

    def _iv(self, place: bytes) -> bytes:
        return crypto.hmac(self._iv_key, place)[:16]


def _text(message: "Any") -> bytes:
    return json.dumps(message, separators=(",", ":")).encode() + b"\n"
