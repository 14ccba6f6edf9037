"""Asking for an address and for the time, over UDP.

MicroPython's own `getaddrinfo` and `ntptime` stop every task, timers too, until they are answered.
"""

import asyncio
import os
import socket

DNS_PORT = 53
MDNS = ("224.0.0.251", 5353)
TRIES = 3
POLL_S = 0.05


async def address_of(name: str, server: str) -> "str | None":
    """The IPv4 address of a host, or None. A `.local` name is asked of the LAN itself."""
    if name.replace(".", "").isdigit():
        return name
    query = os.urandom(2) + b"\1\0\0\1" + bytes(6)
    for label in name.rstrip(".").encode().split(b"."):
        query += bytes((len(label),)) + label
    to = MDNS if name.endswith(".local") else (server, DNS_PORT)
    reply = await _ask(to, query + b"\0\0\1\0\1", query[:2], 0)
    try:
        at = 12
        for _ in range(reply[5]):
            at = _after_name(reply, at) + 4
        for _ in range(reply[7]):
            at = _after_name(reply, at) + 10
            if reply[at - 10 : at - 8] == b"\0\1" and reply[at - 1] == 4:
                return ".".join(str(reply[at + index]) for index in range(4))
            at += reply[at - 2] * 256 + reply[at - 1]
    except IndexError:
        pass
    return None


async def unix_time(address: str, port: int) -> int:
    """From a time server. 0 if it does not answer."""
    nonce = os.urandom(8)
    reply = await _ask((address, port), b"\x23" + bytes(39) + nonce, nonce, 24)
    if len(reply) < 48 or not reply[1]:  # stratum 0 is a refusal
        return 0
    return (int.from_bytes(reply[40:44], "big") - 2208988800) % (1 << 32)


async def _ask(to: "tuple[str, int]", query: bytes, echo: bytes, at: int) -> bytes:
    """The first reply that has `echo` at `at`, or nothing."""
    target = socket.getaddrinfo(to[0], to[1])[0][-1]  # of digits, so nothing is looked up
    udp = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    try:
        udp.setblocking(False)
        for poll in range(TRIES * 20):
            try:
                if poll % 20 == 0:
                    udp.sendto(query, target)
                reply = udp.recv(512)
                if reply[at : at + len(echo)] == echo:
                    return reply
            except OSError:
                pass
            await asyncio.sleep(POLL_S)
    finally:
        udp.close()
    return b""


def _after_name(message: bytes, at: int) -> int:
    while 0 < message[at] < 64:
        at += message[at] + 1
    return at + (2 if message[at] else 1)
