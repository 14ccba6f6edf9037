"""The standard constructions that frames rest on, for a board and for the bridge alike."""

from hashlib import sha256

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

BLOCK = 16
_CBC = 2

try:
    from cryptolib import aes as _aes  # type: ignore[import-not-found]
except ImportError:
    _aes = None  # Only MicroPython has it.


class Hmac:
    """HMAC-SHA256 (RFC 2104), which MicroPython lacks. Its pads are worked out once."""

    def __init__(self, key: bytes) -> None:
        if len(key) > 64:
            key = sha256(key).digest()
        key += bytes(64 - len(key))
        self._inner = bytes([byte ^ 0x36 for byte in key])
        self._outer = bytes([byte ^ 0x5C for byte in key])

    def of(self, data: bytes) -> bytes:
        return sha256(self._outer + sha256(self._inner + data).digest()).digest()


def hmac(key: bytes, data: bytes) -> bytes:
    return Hmac(key).of(data)


def hkdf(key: bytes, salt: bytes, info: bytes, size: int) -> bytes:
    """HKDF-SHA256 (RFC 5869)."""
    expand = Hmac(hmac(salt, key))
    keys = block = b""
    while len(keys) < size:
        block = expand.of(block + info + bytes([len(keys) // 32 + 1]))
        keys += block
    return keys[:size]


def encrypt(key: bytes, iv: bytes, data: bytes) -> bytes:
    """AES-CBC (NIST SP 800-38A) on whole blocks."""
    if _aes:
        return _aes(key, _CBC, iv).encrypt(data)  # type: ignore[no-any-return]
    return _cipher(key, iv).encryptor().update(data)  # type: ignore[no-any-return]


def decrypt(key: bytes, iv: bytes, data: bytes) -> bytes:
    if _aes:
        return _aes(key, _CBC, iv).decrypt(data)  # type: ignore[no-any-return]
    return _cipher(key, iv).decryptor().update(data)  # type: ignore[no-any-return]


def same(ours: bytes, theirs: bytes) -> bool:
    """Compare MACs by their hashes, so that the time taken says nothing about either."""
    return sha256(ours).digest() == sha256(theirs).digest()


def _cipher(key: bytes, iv: bytes) -> "Any":
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

    return Cipher(algorithms.AES(key), modes.CBC(iv))
