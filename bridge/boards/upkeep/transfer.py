"""Sending the files of an image to a board, which takes only those that it lacks."""

import asyncio
import hashlib
from collections.abc import Callable
from typing import Any

from bridge.boards.image import Image
from bridge.boards.upkeep.client import Answer, Client, Declined

ATTEMPTS = 3
BUSY_PAUSE = 0.2
BUSY_PATIENCE = 600.0
"""Seconds for which a board may put off a write, as it does while a stepper runs."""


async def holds(client: Client, image: Image) -> bool:
    """Whether the firmware that it runs has every one of these files."""
    for path, data in image.items():
        if not (await client.ask("has", path, data=_hash(data)))["same"]:
            return False
    return True


async def send(client: Client, image: Image, adding: bool, advance: Callable[[float], None]) -> int:
    """Fill the spare slot or, if `adding`, complete the live one. Returns how many files went."""
    sent: set[str] = set()
    for attempts_left in reversed(range(ATTEMPTS)):
        try:
            await _send_once(client, image, adding, advance, sent)
            break
        except Declined as refusal:
            # After a restart or a bad write, the files that have arrived are not sent again.
            if refusal.reason not in ("order", "damaged") or not attempts_left:
                raise
    return len(sent)


def listing(image: Image) -> bytes:
    """What a board must find in its spare slot before it switches."""
    return _hash(b"".join(f"{path}\n".encode() + _hash(image[path]) for path in sorted(image)))


async def when_calm(client: Client, *request: Any, data: bytes = b"") -> Answer:
    """A request that writes to the flash, which a board puts off when a timer is about to end."""
    for _ in range(round(BUSY_PATIENCE / BUSY_PAUSE)):
        try:
            return await client.ask(*request, data=data)
        except Declined as refusal:
            if refusal.reason != "busy":
                raise
        await asyncio.sleep(BUSY_PAUSE)
    raise Declined("busy")


async def _send_once(
    client: Client, image: Image, adding: bool, advance: Callable[[float], None], sent: set[str]
) -> None:
    await client.ask("begin", adding)
    done, total = 0, sum(map(len, image.values()))
    for path, data in image.items():
        way = (await when_calm(client, "file", path, len(data), data=_hash(data)))["way"]
        at, room = 0, client.room("write", len(data))
        while way != "keep":
            piece = data[at : at + room] if way == "write" else b""
            at = (await when_calm(client, way, at, data=piece))["at"]
            advance((done + at) / total)
            if at >= len(data):
                break
        if way == "write":
            sent.add(path)
        done += len(data)
    while (await when_calm(client, "prune"))["more"]:
        pass


def _hash(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]
