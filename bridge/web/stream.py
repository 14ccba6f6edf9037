"""The live stream, as server-sent events. Nobody ever waits for a reader."""

import asyncio
import json
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count

from aiohttp import web

from bridge.commands import Notice
from bridge.conversation import Event, StateChanged
from bridge.web.backend import Backend
from bridge.web.problem import Problem
from bridge.web.views import Json, Views, state_json

MAX_READERS = 64
MAX_BEHIND = 1024 * 1024
"""Bytes by which a reader may lag before it is dropped. It can come back for a new snapshot."""
PING_EVERY = 3
NOTICES_KEPT = 20


class _Reader:
    def __init__(self, transport: asyncio.BaseTransport | None) -> None:
        self.unsent = bytearray()
        self.woken = asyncio.Event()
        self.dropped = False
        self._transport = transport

    def put(self, event: bytes) -> None:
        if len(self.unsent) > MAX_BEHIND:
            self.drop()
        elif not self.dropped:
            self.unsent += event
            self.woken.set()

    def drop(self) -> None:
        self.dropped = True
        self.unsent.clear()
        self.woken.set()
        if isinstance(self._transport, asyncio.WriteTransport):
            self._transport.abort()  # closing would wait for a reader that does not read


class Stream:
    def __init__(self, backend: Backend, views: Views, instance: str) -> None:
        self._backend = backend
        self._views = views
        self._instance = instance
        self._readers: set[_Reader] = set()
        self._notices: deque[Json] = deque(maxlen=NOTICES_KEPT)
        self._numbers = count(1)
        self._jobs_changed = False
        self._boards: dict[str, Json] = {}
        """As each was last told."""

    @contextmanager
    def listening(self) -> Iterator[None]:
        conversation = self._backend.conversation
        with ExitStack() as stack:
            stack.callback(conversation.events.connect(self._on_event))
            stack.callback(conversation.notices.connect(self._on_notice))
            stack.callback(conversation.reloaded.connect(self._on_reload))
            stack.callback(self._backend.schedule.watch(self._on_jobs))
            stack.callback(asyncio.create_task(self._keep_pinging()).cancel)
            yield

    def drop_readers(self) -> None:
        for reader in self._readers:
            reader.drop()

    def tell_boards(self) -> None:
        """Nothing announces a board's health, or that the simulator has cut its link."""
        for name in self._backend.conversation.config.targets_by_board:
            if (board := self._views.board(name)) != self._boards.get(name):
                self._boards[name] = board
                self._send("board", board)

    async def serve(self, request: web.Request) -> web.StreamResponse:
        if len(self._readers) >= MAX_READERS:
            raise Problem(429, f"At most {MAX_READERS} event streams may be open.")
        # With no await between the snapshot and joining, no event is missed or told twice.
        reader = _Reader(request.transport)
        unsent = _encode("snapshot", self._snapshot())
        self.tell_boards()  # to the other readers: this one has it in its snapshot
        self._readers.add(reader)
        # The second header keeps nginx from holding events back.
        headers = {"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"}
        response = web.StreamResponse(headers=headers)
        try:
            with suppress(ConnectionError):
                await response.prepare(request)
                while not reader.dropped:
                    await response.write(unsent)
                    await reader.woken.wait()
                    unsent = bytes(reader.unsent)
                    reader.unsent.clear()
                    reader.woken.clear()
        finally:
            self._readers.remove(reader)
        return response

    def _snapshot(self) -> Json:
        extra = {"instance": self._instance, "time": time.time(), "notices": list(self._notices)}
        return self._views.snapshot() | extra

    def _on_reload(self) -> None:
        if self._readers:
            self._send("snapshot", self._snapshot())

    def _send(self, name: str, data: Json) -> None:
        event = _encode(name, data) if self._readers else b""
        for reader in self._readers:
            reader.put(event)

    async def _keep_pinging(self) -> None:
        while True:
            await asyncio.sleep(PING_EVERY)
            self._send("ping", {"time": time.time()})
            if self._readers:
                self.tell_boards()

    def _on_event(self, event: Event) -> None:
        if isinstance(event, StateChanged):
            self._views.record(event.device, event.state)
            if self._readers:
                device = self._backend.conversation.config.targets[event.device]
                if self._views.tiles.is_outdated(device):  # it has learnt a code, say
                    self._on_reload()
                state, shown = (
                    state_json(device, event.state),
                    self._views.tiles.shown(device, event.state),
                )
                self._send(
                    "device",
                    {"name": device.name, "state": state, "shown": shown, "cause": event.cause},
                )
        else:
            if not event.presence.online:
                self._views.record_gap(event.board)
            self._boards[event.board] = self._views.board(event.board)
            self._send("board", self._boards[event.board])

    def _on_notice(self, notice: Notice) -> None:
        text = self._views.words(notice.notes)
        self._notices.append({"id": next(self._numbers), "time": time.time(), "text": text})
        self._send("notice", self._notices[-1])

    def _on_jobs(self) -> None:
        """Later, and once for many changes: this is called on the way of a stop."""
        if self._readers and not self._jobs_changed:
            self._jobs_changed = True
            asyncio.get_running_loop().call_later(0.05, self._send_jobs)

    def _send_jobs(self) -> None:
        self._jobs_changed = False
        self._send("jobs", self._views.jobs())


def _encode(name: str, data: Json) -> bytes:
    return f"event: {name}\ndata: {json.dumps(data)}\n\n".encode()
