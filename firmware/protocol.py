"""Frames, their MACs and their encryption, for both ends. docs/protocol.md is the reference.

    #pt 9f2c41d07be3a655 {"t":"ping","n":7,"g":0,"r":12}

The prefix picks a frame out of boot noise, and makes it a comment if it lands in a REPL.
"""

import re
from binascii import a2b_base64, b2a_base64, hexlify
from hashlib import sha256
from json import dumps, loads

from firmware.crypto import BLOCK, Hmac, decrypt, encrypt, hkdf, same

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Message = dict[str, Any]

VERSION = 2
PREFIX = b"#pt "
MAX_FRAME = 2048
"""Bytes, either way. Over USB, what the bridge sends is under 180, to fit a board's stdin."""
PADDING = 128
"""What is encrypted is a multiple of this, so that a command looks like a heartbeat."""
MAX_PAYLOAD = 4096
"""Bytes in the one argument of a command that may be longer than a frame."""
LINK_LOSS_MS = 15000

TO_BOARD = b">"
TO_BRIDGE = b"<"

_BODY = len(PREFIX) + 17
_COMPACT = (",", ":")
_COMMAND = re.compile(rb'{"t":"do","n":(\d+),"g":(\d+),"by":(\d+),"d":(\d+),"op":"(\w+)"(,|}$)')


class Refused(Exception):
    """The board has done nothing. Its arguments are a reason and, for some, one fact."""


class Channel:
    """Seals what one end sends, and opens what the other end sealed.

    This one is for outside any connection. It has no key, so its MAC is a mere checksum. Every
    version of the protocol must keep it as it is: it is how they recognise each other.
    """

    _KEYLESS = Hmac(b"")

    def __init__(self, sending: bytes) -> None:
        self._sending = sending
        self._receiving = TO_BRIDGE if sending == TO_BOARD else TO_BOARD

    def seal(self, message: "Message") -> bytes:
        body = dumps(message, separators=_COMPACT).encode()
        return PREFIX + self._mac(self._sending + body) + b" " + body

    def open(self, frame: bytes) -> "Message | None":
        """The message, or None for anything but a whole frame from this channel's other end."""
        body = frame[_BODY:]
        head = PREFIX + self._mac(self._receiving + body) + b" "
        return _parse(body) if frame.startswith(head) and len(frame) <= MAX_FRAME else None

    def proof(self, claims: str) -> str:
        """Shows in a handshake that the board has the key, and vouches for what it claims."""
        return self._mac(b"?" + claims.encode()).decode()

    def _mac(self, data: bytes) -> bytes:
        return hexlify(self._KEYLESS.of(data)[:8])


class CableChannel(Channel):
    """A connection over USB, which has no key. Its checksum ties a frame to the handshake."""

    def __init__(self, sending: bytes, context: str) -> None:
        super().__init__(sending)
        self._sending = sha256(context.encode() + self._sending).digest()[:16]
        self._receiving = sha256(context.encode() + self._receiving).digest()[:16]

    def open(self, frame: bytes) -> "Message | None":
        # As in `Channel`, but on a Pico each slice and each join costs a hundredth of a command.
        if not (21 < len(frame) <= MAX_FRAME and frame[20] == 32 and frame.startswith(PREFIX)):
            return None
        body, checksum = frame[21:], sha256(self._receiving)
        checksum.update(body)
        return _parse(body) if hexlify(checksum.digest()).startswith(frame[4:20]) else None

    def _mac(self, data: bytes) -> bytes:
        return hexlify(sha256(data).digest()[:8])


class EncryptedChannel(Channel):
    """A connection over a network: encrypt, then MAC, under keys that only this one has."""

    def __init__(self, sending: bytes, key: bytes, context: str) -> None:
        super().__init__(sending)
        keys = hkdf(key, context.encode(), b"pintalk frames", 64)
        self._hmac = Hmac(keys[:32])
        self._keys = {TO_BOARD: keys[32:48], TO_BRIDGE: keys[48:]}
        self._count = 0

    def seal(self, message: "Message") -> bytes:
        text = dumps(message, separators=_COMPACT).encode()
        # The first block is a count. Encrypted, it is the IV of the rest, which nobody can
        # predict (SP 800-38A, appendix C). A Pico's own random numbers are too poor for that.
        self._count += 1
        text = self._count.to_bytes(BLOCK, "big") + text + b" " * (-len(text) % PADDING)
        body = b2a_base64(encrypt(self._keys[self._sending], bytes(BLOCK), text))[:-1]
        return PREFIX + self._mac(self._sending + body) + b" " + body

    def open(self, frame: bytes) -> "Message | None":
        if not _BODY < len(frame) <= MAX_FRAME:
            return None
        body = frame[_BODY:]
        if not same(frame[:_BODY], PREFIX + self._mac(self._receiving + body) + b" "):
            return None
        data = a2b_base64(body)
        return _parse(decrypt(self._keys[self._receiving], data[:BLOCK], data[BLOCK:]))

    def _mac(self, data: bytes) -> bytes:
        return hexlify(self._hmac.of(data)[:8])


def connect(sending: bytes, key: bytes, context: str) -> Channel:
    """One end of a connection. `context` is what the handshake agreed on: both nonces and more."""
    return EncryptedChannel(sending, key, context) if key else CableChannel(sending, context)


def claims(welcome: "Message") -> str:
    """What the proof in a welcome vouches for."""
    return " ".join(str(welcome.get(key)) for key in ("a", "b", "held", "boot", "up"))


def _parse(text: bytes) -> "Message | None":
    """As `json.loads`, but for a command's fixed start.

    MicroPython looks each string that it parses up among all the names in the firmware, which
    would be a sixth of a command's time.
    """
    start = _COMMAND.match(text)
    try:
        if not start:
            message = loads(text)
            return message if isinstance(message, dict) else None
        part = start.group
        message = {} if part(6) == b"}" else loads(b"{" + text[len(part(0)) :])
        message["t"], message["op"] = "do", part(5).decode()
        message["n"], message["g"] = int(part(1)), int(part(2))
        message["by"], message["d"] = int(part(3)), int(part(4))
        return message
    except ValueError:
        return None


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
