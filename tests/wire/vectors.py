"""Published test vectors, as a script that CPython and MicroPython both run."""

VECTORS = """
from binascii import unhexlify as h
from firmware import crypto

# RFC 4231, cases 2 and 6
assert crypto.hmac(b"Jefe", b"what do ya want for nothing?") == h(
    "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"
)
assert crypto.hmac(b"\\xaa" * 131, b"Test Using Larger Than Block-Size Key - Hash Key First") == h(
    "60e431591ee0b67f0d8a26aacbf5b77f8e0bc6213728c5140546040f0ee37f54"
)

# RFC 5869, case 1
assert crypto.hkdf(b"\\x0b" * 22, bytes(range(13)), bytes(range(0xF0, 0xFA)), 42) == h(
    "3cb25f25faacd57a90434f64d0362f2a2d2d0a90cf1a5a4c5db02d56ecc4c5bf34007208d5b887185865"
)

# NIST SP 800-38A, F.2.1 and F.2.2
key, iv = h("2b7e151628aed2a6abf7158809cf4f3c"), bytes(range(16))
plain = h("6bc1bee22e409f96e93d7e117393172aae2d8a571e03ac9c9eb76fac45af8e51")
sealed = h("7649abac8119b246cee98e9b12e9197d5086cb9b507219ee95db113a917678b2")
assert crypto.encrypt(key, iv, plain) == sealed
assert crypto.decrypt(key, iv, sealed) == plain
"""
