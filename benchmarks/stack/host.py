"""The machine that the bridge runs on: its clocks, its disk, its model, and `kill -9`."""

import asyncio
import random
import time
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterator, Mapping
from contextlib import ExitStack, asynccontextmanager, contextmanager
from contextvars import ContextVar, copy_context
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar, cast
from unittest.mock import patch

from benchmarks.rig import SECRET, VirtualLoop, Wire, now
from bridge.automation.clock import Clock
from bridge.cli.wiring import Bridge, open_bridge
from bridge.commands import Catalog
from bridge.config import BUILTIN, Config, Secrets
from bridge.conversation import Interpreter
from bridge.routers.models.base import ModelRouter
from bridge.store import StoreError

T = TypeVar("T")
Model = Callable[[str], Awaitable[str]]

_PROCESS: ContextVar["Process | None"] = ContextVar("process", default=None)
_FIRST_DATE = 1_800_000_000.0
_UP_FOR = 10_000.0


class Loop(VirtualLoop):
    """Knows which process each task is in, and runs a process's threads on its own time."""

    def create_task(self, coro: Any, **options: Any) -> asyncio.Task[Any]:
        task = super().create_task(coro, **options)
        if process := _PROCESS.get():
            process.tasks[task] = None
            task.add_done_callback(process.tasks.pop)
        return task

    def run_in_executor(  # type: ignore[override]
        self, executor: Any, func: Any, *args: Any
    ) -> asyncio.Future[Any]:
        process = _PROCESS.get()
        assert process
        return process.work_off(lambda: func(*args))


class Host:
    def __init__(self, dice: random.Random, folder: Path, model: Model) -> None:
        self.dice = dice
        self.folder = folder
        self.disk_full = False
        self.date_offset = _FIRST_DATE
        self._model = model

    def date(self) -> float:
        return now() + self.date_offset

    @contextmanager
    def installed(self) -> Iterator[None]:
        def model_router(name: str, catalog: Catalog, config: Config, *_: object) -> ModelRouter:
            return _Router(catalog, config, self._model)

        def interpreter(catalog: Catalog, config: Config, secrets: Secrets) -> Interpreter:
            """It remembers nothing of any message, and is slow to make."""
            names = tuple(config.devices)
            if names not in interpreters:
                interpreters[names] = Interpreter(catalog, config, secrets)
            return interpreters[names]

        interpreters: dict[tuple[str, ...], Interpreter] = {}
        with ExitStack() as stack:
            for target, name, stand_in in (
                (time, "time", self.date),
                (Clock, "uptime", lambda _: now() + _UP_FOR),
                (Clock, "awaits_network", lambda _: False),
            ):
                stack.enter_context(patch.object(target, name, stand_in))
            stack.enter_context(patch("bridge.conversation.interpreter.model_router", model_router))
            stack.enter_context(patch("bridge.boards.transport.open_links", _open_links))
            stack.enter_context(patch("bridge.cli.wiring.Interpreter", interpreter))
            yield


class Process:
    """One life of the bridge, wired as `pintalk run` wires it. Once killed it touches nothing."""

    def __init__(self, host: Host, config: Config, wires: Mapping[str, Wire]) -> None:
        self.alive = True
        self.tasks: dict[asyncio.Task[Any], None] = {}
        self.links = {name: _Socket(self, wire) for name, wire in wires.items()}
        self.bridge: Bridge
        self._host = host
        self._config = config
        self._queue: deque[tuple[Callable[[], Any], asyncio.Future[Any]]] = deque()
        self._disk_full = False
        self._context = copy_context()
        self._context.run(_PROCESS.set, self)

    async def start(self, listen: Callable[[Bridge], None]) -> None:
        up = asyncio.Event()
        self._ending = asyncio.Event()
        self._main = self.spawn(self._live(listen, up))
        self._main.add_done_callback(lambda _: up.set())
        await up.wait()
        if self._main.done():
            self._main.result()

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        return self._context.copy().run(asyncio.create_task, work)

    async def shut_down(self) -> None:
        self._ending.set()
        await self._main
        await self.kill()

    async def kill(self) -> None:
        self.alive = False
        self._ending.set()  # so that the lock and the database are let go, as the system would
        async with asyncio.timeout(5):
            while self.tasks:
                for task in self.tasks:
                    if task is not self._main:
                        task.cancel()
                await asyncio.wait(self.tasks, timeout=0.01)
        if not self._main.cancelled():
            self._main.exception()

    def work_off(self, work: Callable[[], T]) -> asyncio.Future[T]:
        """In order, and each after a while, so that a kill or a stop can fall in between."""
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._queue.append((work, future))
        if len(self._queue) == 1:
            self._await_disk()
        return future

    async def _live(self, listen: Callable[[Bridge], None], up: asyncio.Event) -> None:
        secrets = Secrets({"PINTALK_SECRET": SECRET})
        data = self._host.folder
        async with open_bridge(self._config, secrets, BUILTIN, data, simulated=False) as bridge:
            self.bridge = bridge
            listen(bridge)
            bridge.automation.start()
            up.set()
            await self._ending.wait()

    def _await_disk(self) -> None:
        delay = self._host.dice.choice((0.002, 0.002, 0.01, 0.05))
        asyncio.get_running_loop().call_later(delay, self._do_next)

    def _do_next(self) -> None:
        work, future = self._queue[0]
        if not (self.alive or future.cancelled()):
            future.set_exception(StoreError("the process is dead"))
            future.exception()  # which nobody may be left to read
        elif not future.cancelled():
            if hasattr(self, "bridge") and self._disk_full != self._host.disk_full:
                self._disk_full = self._host.disk_full
                self.bridge.database._connection.execute(f"PRAGMA query_only = {self._disk_full}")
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)
        self._queue.popleft()
        if self._queue:
            self._await_disk()


class _Socket:
    """A process's end of a wire."""

    trouble = None

    def __init__(self, process: Process, wire: Wire) -> None:
        self.window = wire.window
        self._process = process
        self._wire = wire

    def start(self, on_frame: Callable[[bytes], None], on_change: Callable[[bool], None]) -> None:
        def within(callback: Callable[[T], None]) -> Callable[[T], None]:
            def call(value: T) -> None:
                if self._process.alive:
                    token = _PROCESS.set(self._process)
                    callback(value)
                    _PROCESS.reset(token)

            return call

        self._wire.start(within(on_frame), within(on_change))

    def send(self, frame: bytes) -> bool:
        if not self._process.alive:
            return False
        token = _PROCESS.set(None)  # what the board does about it is not in this process
        sent = self._wire.send(frame)
        _PROCESS.reset(token)
        return sent

    async def close(self) -> None:
        """The wire stays, for the next process."""


@asynccontextmanager
async def _open_links(*_: object, **__: object) -> AsyncIterator[Mapping[str, _Socket]]:
    process = _PROCESS.get()
    assert process
    yield process.links


class _Router(ModelRouter):
    """The real deadline, reading and guards, with no server."""

    name = "dify"

    def __init__(self, catalog: Catalog, config: Config, model: Model) -> None:
        super().__init__(catalog, config, cast(Any, SimpleNamespace(title="Dify")))
        self._model = model

    async def route(self, text: str, context: Any) -> Any:
        _TEXT.set(text)
        return await super().route(text, context)

    async def _ask(self, inputs: Any, user: str) -> tuple[str, object]:
        return await self._model(_TEXT.get()), None

    async def check(self) -> None:
        """There is nothing to reach."""

    async def close(self) -> None:
        """Nor anything to close."""

    def _forget(self) -> None:
        """Nor anything learnt."""


_TEXT: ContextVar[str] = ContextVar("text")
