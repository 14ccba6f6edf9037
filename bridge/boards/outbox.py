"""Requests to one board: in order, within its window, and resent until answered or expired."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bridge.boards.link import Link

Message = dict[str, Any]

DEADLINE = 3.0
"""Seconds after which a request is no longer sent, and a board no longer acts on it."""
GRACE = 0.5
"""How much longer an answer is awaited."""
FIRST_RESEND = 0.2
LAST_RESEND = 0.8
ROUTINE_RESEND = 2.0
"""For what nobody is waiting on. In a crowd, eager resends would only lengthen the queue."""

DEFAULT_WINDOW = 2048
"""Bytes. Over a network too, a burst must not outgrow a board's heap."""
ROOM_FOR_STOP = 80
ROOM_FOR_ENCRYPTED_STOP = 214
LOST_AFTER = 1.0
"""Seconds after which unanswered bytes are taken to be lost, and not waiting on the board."""


@dataclass(eq=False, slots=True)
class Request:
    n: int
    frame: bytes
    asked: float
    on_end: Callable[["Request", Message | None, float], None]
    """Called once, with the answer if there was one, and the time."""
    moves: int | None = None
    """The device, if it is a move. A board remembers one for each, so one is sent at a time."""
    stops: bool = False
    sent: bool = False
    voided: bool = False
    resend: float = math.inf
    wait: float = FIRST_RESEND

    @property
    def expires(self) -> float:
        return self.asked + DEADLINE + (GRACE if self.sent else 0)


class Outbox:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._waiting: deque[Request] = deque()
        self._flying: dict[int, Request] = {}
        self._unanswered: deque[tuple[int, int, float]] = deque()
        """The id, size and time of each frame that the board may not have read yet."""
        self._bytes = 0
        self.due = math.inf

    def add(self, request: Request, first: bool = False) -> None:
        (self._waiting.appendleft if first else self._waiting.append)(request)

    @property
    def busy(self) -> bool:
        return bool(self._waiting)

    def withdraw(self, request: Request) -> None:
        """Nobody waits for it any more, so it must not start to act now."""
        if request in self._waiting:
            self._waiting.remove(request)
        request.resend = math.inf

    def void_moves(self, now: float) -> None:
        """End the moves that have not left. The others are not resent until `resume`."""
        moves = [request for request in self._waiting if request.moves is not None]
        self._waiting = deque(request for request in self._waiting if request.moves is None)
        for request in moves:
            request.voided = True
            request.on_end(request, None, now)
        for request in self._flying.values():
            if request.moves is not None:
                request.voided, request.resend = True, math.inf

    def resume(self, now: float) -> None:
        """The board has the stop, so a resend can only tell us how a voided move ended."""
        for request in self._flying.values():
            if request.voided:
                request.resend = now

    def abandon(self, now: float) -> None:
        requests = [*self._flying.values(), *self._waiting]
        self._flying.clear()
        self._waiting.clear()
        for request in requests:
            request.on_end(request, None, now)

    def answered(self, n: int, answer: Message, now: float) -> None:
        self.was_read(n)
        if request := self._flying.pop(n, None):
            request.on_end(request, answer, now)

    def was_read(self, n: int) -> None:
        """The board has read this frame, and so whatever was sent before it."""
        if any(sent == n for sent, _, _ in self._unanswered):
            while self._forget() != n:
                pass

    def flush(self, now: float) -> None:
        """End what has expired, and send what may go."""
        for request in [r for r in self._flying.values() if now >= r.expires]:
            del self._flying[request.n]
            request.on_end(request, None, now)
        full = False
        for request in self._flying.values():
            if now >= request.resend:
                if self.fits(request.frame, now, request.stops):
                    self._send(request, now)
                else:
                    full = True
        while self._waiting:
            request = self._waiting[0]
            if now < request.expires:
                if request.moves is not None and self._is_moving(request.moves):
                    break
                if (full and not request.stops) or not self.fits(request.frame, now, request.stops):
                    full = True
                    break
            self._waiting.popleft()
            if now < request.expires and self._send(request, now):
                self._flying[request.n] = request
            else:
                request.on_end(request, None, now)

        self.due = self._waiting[0].expires if self._waiting else math.inf
        for request in self._flying.values():
            resend = request.resend if request.resend > now else math.inf
            self.due = min(self.due, request.expires, resend)
        if full:
            self.due = min(self.due, self._unanswered[0][2] + LOST_AFTER)

    def fits(self, frame: bytes, now: float, stops: bool = False) -> bool:
        while self._unanswered and now >= self._unanswered[0][2] + LOST_AFTER:
            self._forget()
        window = self._link.window
        reserved = 0 if stops else ROOM_FOR_STOP if window else ROOM_FOR_ENCRYPTED_STOP
        room = (window or DEFAULT_WINDOW) - reserved
        return not self._unanswered or self._bytes + len(frame) + 1 <= room

    def transmit(self, n: int, frame: bytes, now: float) -> bool:
        if not self._link.send(frame):
            return False
        self._unanswered.append((n, len(frame) + 1, now))
        self._bytes += len(frame) + 1
        return True

    def _send(self, request: Request, now: float) -> bool:
        request.sent |= self.transmit(request.n, request.frame, now)
        request.resend = now + request.wait
        request.wait = max(request.wait, min(2 * request.wait, LAST_RESEND))
        return request.sent

    def _is_moving(self, device: int) -> bool:
        return any(request.moves == device for request in self._flying.values())

    def _forget(self) -> int:
        n, size, _ = self._unanswered.popleft()
        self._bytes -= size
        return n
