"""Every board of a set-up, joined to its link and to the event loop's clock."""

import asyncio
import logging
import math
import random
from collections.abc import Awaitable, Callable, Mapping
from functools import partial

from bridge.boards.keys import board_key
from bridge.boards.link import Link
from bridge.boards.outbox import Request
from bridge.boards.reports import Answer, Event, Presence
from bridge.boards.session import Session
from bridge.commands import DeviceState, Move
from bridge.config.model import Config

log = logging.getLogger(__name__)


class Fleet:
    def __init__(
        self, config: Config, links: Mapping[str, Link], secret: str, generation: int
    ) -> None:
        self.generation = generation
        """Rises with each stop. Whoever runs the fleet stores it, and gives it to the next."""
        self._links = links
        self._sessions: dict[str, Session] = {}
        self._targets: dict[str, tuple[Session, int]] = {}
        for name, board in config.boards.items():
            key = board_key(secret, name) if board.link == "mqtt" else b""
            session = self._sessions[name] = Session(config, name, links[name], key, generation)
            for index, device in enumerate(config.targets_by_board[name]):
                self._targets[device.name] = session, index
        self._online = {name: asyncio.Event() for name in self._sessions}
        self._timers: dict[Session, asyncio.TimerHandle] = {}
        self._subscribers: list[Callable[[Event], None]] = []
        self._running = False

    def start(self) -> None:
        self._running = True
        for name, session in self._sessions.items():
            self._links[name].start(
                partial(self._receive, session), partial(self._link_changed, session)
            )
            self._settle(session)

    async def close(self) -> None:
        """Outputs are left as they are: the boards' own timers and `on_link_loss` see to them."""
        self._running = False
        for timer in self._timers.values():
            timer.cancel()
        for name, session in self._sessions.items():
            session.close(_now())
            self._online[name].clear()
        await asyncio.gather(*(self._links[name].close() for name in self._sessions))

    def subscribe(self, callback: Callable[[Event], None]) -> None:
        self._subscribers.append(callback)

    def presence(self, board: str) -> Presence:
        return self._sessions[board].presence

    def state(self, target: str) -> DeviceState | None:
        """As last reported. None while its board is offline, or before a sensor's first reading."""
        session, index = self._targets[target]
        return session.state(index, _now())

    async def wait_online(self, *boards: str) -> None:
        """Until these boards, or else all of them, are online together."""
        names = boards or self._sessions
        while away := [name for name in names if not self.presence(name).online]:
            for name in away:
                await self._online[name].wait()

    async def move(self, target: str, move: Move) -> Answer:
        session, index = self._targets[target]
        future, reply = _promise()
        return await self._ending(session, session.move(index, move, reply, _now()), future)

    async def read(self, target: str) -> Answer:
        """Ask the board now. A sensor takes a new reading."""
        session, index = self._targets[target]
        future, reply = _promise()
        return await self._ending(session, session.read(index, reply, _now()), future)

    def stop(self) -> Awaitable[dict[str, Answer]]:
        """Switch everything off, and void every move still waiting. It is sent before this returns.

        A board that answers `unknown` switches off as soon as it is reached again.
        """
        # A board applies any generation that is new to it. With a fixed step, a bridge that has
        # lost its database would count through values that its boards have already seen.
        self.generation += random.randint(1, 1 << 20)
        futures = {}
        for name, session in self._sessions.items():
            futures[name], reply = _promise()
            session.stop(self.generation, reply, _now())
        for session in self._sessions.values():
            self._settle(session)
        return asyncio.ensure_future(_all(futures))

    async def _ending(
        self, session: Session, request: Request | None, future: asyncio.Future[Answer]
    ) -> Answer:
        self._settle(session)
        try:
            return await future
        except asyncio.CancelledError:
            if request:
                session.withdraw(request)
                self._settle(session)
            raise

    def _receive(self, session: Session, frame: bytes) -> None:
        if self._running:
            session.receive(frame, _now())
            self._settle(session)

    def _link_changed(self, session: Session, up: bool) -> None:
        if self._running:
            session.link_changed(up, _now())
            self._settle(session)

    def _ring(self, session: Session) -> None:
        # A loop may run a timer a clock tick early, and nothing would be due yet.
        self._settle(session, self._timers.pop(session).when())

    def _settle(self, session: Session, at_least: float = -math.inf) -> None:
        """Let a session send what it has to, set its alarm, and pass on its news."""
        if not self._running:
            return
        loop = asyncio.get_running_loop()
        session.tick(max(loop.time(), at_least))
        timer = self._timers.get(session)
        # An alarm that is too early costs less than setting a new one for every frame.
        if timer is None or session.due < timer.when():
            if timer:
                timer.cancel()
            self._timers[session] = loop.call_at(session.due, self._ring, session)
        online = self._online[session.name]
        (online.set if session.presence.online else online.clear)()
        while session.events:
            event = session.events.pop(0)
            for subscriber in self._subscribers:
                try:
                    subscriber(event)
                except Exception:
                    log.exception("A subscriber failed on %s", event)


def _now() -> float:
    return asyncio.get_running_loop().time()


def _promise() -> tuple[asyncio.Future[Answer], Callable[[Answer], None]]:
    future: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()

    def reply(answer: Answer) -> None:
        if not future.cancelled():
            future.set_result(answer)

    return future, reply


async def _all(futures: Mapping[str, asyncio.Future[Answer]]) -> dict[str, Answer]:
    return {name: await future for name, future in futures.items()}
