"""Every board of a set-up, joined to its link and to the event loop's clock."""

import asyncio
import logging
import math
import random
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import TypeVar

from bridge.boards.keys import board_key
from bridge.boards.link import Link
from bridge.boards.outbox import Request
from bridge.boards.payload import Payload
from bridge.boards.session import Reply, Session
from bridge.commands import DeviceState, Move, Note
from bridge.config.model import Config
from bridge.devices.reports import Answer, Event, Presence

log = logging.getLogger(__name__)

T = TypeVar("T")

ASIDE = b"#pt ~"
"""Starts the frames of updates and upkeep, which share the link and outlive protocol versions."""


class Fleet:
    def __init__(
        self,
        config: Config,
        links: Mapping[str, Link],
        secret: str,
        generation: int,
        resumed: bool = False,
    ) -> None:
        """`resumed` says whether `resume` has followed the stop that `generation` stands for."""
        self.config = config
        self.on_aside: Callable[[str, bytes], None] = lambda board, frame: None
        """Is given each frame that starts with `ASIDE`."""
        self.generation = generation
        """Rises with each stop. Whoever runs the fleet stores it, and gives it to the next."""
        self._links = links
        self._resumed = resumed
        self._sessions: dict[str, Session] = {}
        self._online: dict[str, asyncio.Event] = {}
        self._timers: dict[Session, asyncio.TimerHandle] = {}
        self._subscribers: list[Callable[[Event], None]] = []
        self._running = False
        self._add_sessions(secret)

    def _add_sessions(self, secret: str) -> list[Session]:
        """For the boards that have none yet."""
        added = []
        for name, board in self.config.boards.items():
            if name not in self._sessions:
                key = board_key(secret, name) if board.link == "mqtt" else b""
                session = Session(self.config, name, self._links[name], key, self.generation)
                session.resumed = self._resumed
                self._sessions[name], self._online[name] = session, asyncio.Event()
                added.append(session)
        self._targets = self._places()
        return added

    def start(self) -> None:
        self._running = True
        for session in self._sessions.values():
            self._start(session)

    def _start(self, session: Session) -> None:
        self._links[session.name].start(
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

    def reconfigure(self, config: Config, secret: str = "") -> None:
        """Devices that are unchanged keep running.

        No board may go or change its link. A new one must have its link by now, and its key comes
        from `secret`.
        """
        self.config = config
        for session in self._sessions.values():
            session.reconfigure(config, _now())
        for session in self._add_sessions(secret):
            if self._running:
                self._start(session)
        for session in self._sessions.values():
            self._settle(session)

    def key(self, board: str) -> bytes:
        return self._sessions[board].key

    def window(self, board: str) -> int | None:
        return self._links[board].window

    def send_aside(self, board: str, frame: bytes) -> bool:
        """Send a frame that starts with `ASIDE`. False if it has not left: try again soon."""
        return self._running and self._sessions[board].send_aside(frame, _now())

    def retry_settings(self, board: str) -> None:
        """Offer the settings again now, to a board that has refused them."""
        self._sessions[board].retry_settings(_now())
        self._settle(self._sessions[board])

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

    async def fetch(self, target: str) -> bytes | None:
        """The `data` that its driver holds. None if there is none, or it did not arrive."""
        session, index = self._targets[target]
        future: asyncio.Future[bytes | None] = asyncio.get_running_loop().create_future()
        session.fetch(index, partial(_resolve, future), _now())
        self._settle(session)
        return await future

    def stop(self) -> Awaitable[dict[str, Answer]]:
        """Switch everything off, and void every move still waiting. It is sent before this returns.

        A board that answers `unknown` switches off as soon as it is reached again.
        """
        # A board applies any generation that is new to it. With a fixed step, a bridge that has
        # lost its database would count through values that its boards have already seen.
        self._resumed = False
        self.generation += random.randint(1, 1 << 20)
        return self._ask_all(lambda session, reply: session.stop(self.generation, reply, _now()))

    def standing(self) -> tuple[Note, ...]:
        """None: a board keeps its own timers."""
        return ()

    def resume(self) -> Awaitable[dict[str, Answer]]:
        """Start again the thermostats and `on_boot: on` outputs that a stop switched off.

        Each raises an event with the cause `resume`, once its limits let it start. A board that
        answers `unknown` does so when it is reached again.
        """
        self._resumed = True
        return self._ask_all(lambda session, reply: session.resume(reply, _now()))

    def _places(self) -> dict[str, tuple[Session, int]]:
        return {
            device.name: (session, index)
            for name, session in self._sessions.items()
            for index, device in enumerate(self.config.targets_by_board[name])
        }

    def _ask_all(self, ask: Callable[[Session, Reply], None]) -> Awaitable[dict[str, Answer]]:
        futures = {}
        for name, session in self._sessions.items():
            futures[name], reply = _promise()
            ask(session, reply)
        for session in self._sessions.values():
            self._settle(session)
        return asyncio.ensure_future(_all(futures))

    async def _ending(
        self, session: Session, request: Request | Payload | None, future: asyncio.Future[Answer]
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
        if not self._running:
            return
        if frame.startswith(ASIDE):
            session.heard_aside()
            self._settle(session)
            self.on_aside(session.name, frame)
        else:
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
    return future, partial(_resolve, future)


def _resolve(future: asyncio.Future[T], result: T) -> None:
    if not future.cancelled():
        future.set_result(result)


async def _all(futures: Mapping[str, asyncio.Future[Answer]]) -> dict[str, Answer]:
    return {name: await future for name, future in futures.items()}
