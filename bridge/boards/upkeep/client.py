"""Requests to one board's upkeep: one at a time, and resent until they are answered."""

import asyncio
import contextlib
import secrets
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from bridge.boards.fleet import Fleet
from bridge.boards.outbox import ROOM_FOR_STOP
from firmware.upkeep_frames import HELLO, MAX_FRAME, NONCE, WELCOME, Cipher

T = TypeVar("T")
Answer = dict[str, Any]

PATIENCE = 20.0
"""Seconds for a step of an update. Wi-Fi can take that long to come back."""
FIRST_RESEND = 0.3
TRIES = 3
"""Then the board may have restarted, and the conversation is begun again."""
_LINK_BUSY_PAUSE = 0.02


class Silence(Exception):
    """No answer came. The request may still have been carried out."""


class Declined(Exception):
    """The board's refusal: a reason, and for some a fact."""

    def __init__(self, reason: str, fact: Any = None, *later: Any) -> None:
        super().__init__(reason, fact)
        self.reason, self.fact = reason, fact


class Client:
    def __init__(self, fleet: Fleet, board: str) -> None:
        self._send = partial(fleet.send_aside, board)
        self._key = fleet.key(board)
        window = fleet.window(board)
        self._frame_size = min(MAX_FRAME, window - ROOM_FOR_STOP - 1) if window else MAX_FRAME
        self._cipher: Cipher | None = None
        self._last_id = 0
        self._turn = asyncio.Lock()
        self.receive: Callable[[bytes], None] = lambda frame: None

    def room(self, *request: Any) -> int:
        """How much data fits beside this request."""
        return Cipher(self._key, b"", False).room(self._frame_size, request)

    def forget(self) -> None:
        """The board has probably restarted."""
        self._cipher = None

    async def ask(self, *request: Any, data: bytes = b"", patience: float | None = None) -> Answer:
        """The answer's data is under `text`. Raises `Silence` or `Declined`."""
        try:
            async with asyncio.timeout(patience or PATIENCE), self._turn:
                while (answer := await self._attempt(request, data)) is None:
                    self._cipher = None
        except TimeoutError:
            raise Silence from None
        if "no" in answer:
            raise Declined(*answer["no"])
        return answer

    async def _attempt(self, request: tuple[Any, ...], data: bytes) -> Answer | None:
        cipher = self._cipher = self._cipher or await self._greet()
        if cipher is None:
            return None
        n = self._last_id = self._last_id + 1

        def answer(frame: bytes) -> Answer | None:
            opened = cipher.open(frame)
            if opened is None or opened[0] != n:
                return None
            return dict(opened[1], text=opened[2].decode(errors="replace"))

        return await self._exchange(cipher.seal(n, request, data), answer)

    async def _greet(self) -> Cipher | None:
        """A welcome proves nothing. A false one gives keys under which nothing is answered."""
        ours = secrets.token_hex(NONCE // 2).encode()

        def welcome(frame: bytes) -> Cipher | None:
            if not frame.startswith(WELCOME + ours):
                return None
            return Cipher(self._key, frame.removeprefix(WELCOME), False)

        return await self._exchange(HELLO + ours, welcome)

    async def _exchange(self, frame: bytes, read: Callable[[bytes], T | None]) -> T | None:
        reply: asyncio.Future[T] = asyncio.get_running_loop().create_future()

        def receive(heard: bytes) -> None:
            if not reply.done() and (found := read(heard)) is not None:
                reply.set_result(found)

        self.receive = receive
        for tries in range(1, TRIES + 1):
            while not (reply.done() or self._send(frame)):  # commands go first
                await asyncio.sleep(_LINK_BUSY_PAUSE)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(FIRST_RESEND * tries):
                    return await asyncio.shield(reply)
        return None
