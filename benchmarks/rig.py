"""The real Fleet joined to the real firmware in memory, under a clock that never waits.

The fault simulation runs on it, and so do the wire's tests.
"""

import asyncio
import contextlib
import selectors
from collections.abc import Callable, Coroutine, Iterable
from typing import Any, TypeVar, cast

from bridge.boards import Fleet
from bridge.boards.keys import board_key
from bridge.config import Config
from bridge.engine import Engine
from bridge.engine.stop import StopRecord
from bridge.sim.hardware import FakeHardware
from bridge.store import Database
from firmware.app import keep_time
from firmware.board import Board
from firmware.watchdog import Watchdog

T = TypeVar("T")
SECRET = "a secret for the rig and for nothing else"

Weather = Callable[[bytes], Iterable[tuple[float, bytes]]]
"""What becomes of a frame: each copy that arrives, and after how many seconds."""


def clear(frame: bytes) -> list[tuple[float, bytes]]:
    return [(0.0, frame)]


def dead(frame: bytes) -> list[tuple[float, bytes]]:
    return []


class _Jumper(selectors.SelectSelector):
    now = 0.0

    def select(self, timeout: float | None = None) -> list[Any]:
        if timeout is None:
            raise RuntimeError("Everything is waiting, and no timer is left.")
        self.now += timeout
        return []


class VirtualLoop(asyncio.SelectorEventLoop):
    """Jumps to its next timer instead of sleeping. It serves no socket and no thread."""

    def __init__(self) -> None:
        self._jumper = _Jumper()
        super().__init__(self._jumper)
        self._unfinished: set[asyncio.Task[Any]] = set()

    def create_task(self, coro: Any, **options: Any) -> asyncio.Task[Any]:
        """Held until it ends, so that what a killed bridge left waiting is no error."""
        task = super().create_task(coro, **options)
        self._unfinished.add(task)
        task.add_done_callback(self._unfinished.discard)
        return task

    def time(self) -> float:
        return self._jumper.now


def run_virtually(work: Coroutine[Any, Any, T]) -> T:
    """Like `asyncio.run`, except that an exception in any callback or task is raised too."""
    errors: list[dict[str, Any]] = []
    with asyncio.Runner(loop_factory=VirtualLoop) as runner:
        runner.get_loop().set_exception_handler(lambda loop, context: errors.append(context))
        result = runner.run(work)
    if errors:
        raise RuntimeError(errors[0]) from errors[0].get("exception")
    return result


def now() -> float:
    return asyncio.get_running_loop().time()


class Wire:
    """A `Link` with a board on its far end, and weather in each direction."""

    trouble: str | None = None

    def __init__(self, config: Config, name: str, hardware: FakeHardware) -> None:
        board = config.boards[name]
        self.window = 260 if board.link == "serial" else None
        self.identity = board.model_dump() | {"key": board_key(SECRET, name).hex()}
        self.hardware = hardware
        self.down: Weather = clear
        self.up: Weather = clear
        self.connected = True
        self.trace: list[tuple[float, int | str, float | None]] = []
        """Every change of a pin: the time, the pin, and its level or None for floating."""
        hardware.watch = lambda pin, level: self.trace.append((now(), pin, level))
        self._board: Board | None = None
        self._bridge: tuple[Callable[[bytes], None], Callable[[bool], None]] | None = None

    def start(self, on_frame: Callable[[bytes], None], on_change: Callable[[bool], None]) -> None:
        self._bridge = on_frame, on_change

    def send(self, frame: bytes) -> bool:
        return self._carry(frame, self.down, self.to_board)

    async def close(self) -> None:
        self._bridge = None

    def plug(self, connected: bool) -> None:
        """Unlike bad weather, this is a loss that the bridge is told of."""
        self.connected = connected
        if self._bridge:
            self._bridge[1](connected)

    def boot(self) -> None:
        """Cut the board's power, if it has any, and restore it."""
        self.power_off()
        self._board = board = Board(self.identity, self.hardware)
        board.send = self._from_board
        watchdog = Watchdog(self.hardware.model, self.hardware)
        self._task = asyncio.create_task(keep_time(board, self.hardware, watchdog))

    def power_off(self) -> None:
        if self._board:
            if self._task.done():
                self._task.result()
            self._task.cancel()
            self._board = None
        self.hardware.power_cycle()

    def to_board(self, frame: bytes) -> None:
        if self._board:
            self._board.receive(frame)

    def to_bridge(self, frame: bytes) -> None:
        if self._bridge:
            self._bridge[0](frame)

    def _from_board(self, frame: bytes) -> None:
        self._carry(frame, self.up, self.to_bridge)

    def _carry(self, frame: bytes, weather: Weather, deliver: Callable[[bytes], None]) -> bool:
        loop = asyncio.get_running_loop()
        for delay, copy in weather(frame) if self.connected else ():
            if delay:
                loop.call_later(delay, deliver, copy)
            else:
                loop.call_soon(deliver, copy)
        return self.connected


class SlowDisk(StopRecord):
    """All that an engine stores here. A kill can fall between a stop's sending and its storing."""

    def __init__(self) -> None:
        self.stored = 0
        self.stored_resumed = -1

    async def save(self, generation: int) -> None:
        await asyncio.sleep(0.3)
        self.stored = generation

    async def save_resumed(self, generation: int) -> None:
        await asyncio.sleep(0.3)
        self.stored_resumed = generation

    def unmark(self) -> None:
        pass


class Rig(contextlib.AbstractAsyncContextManager["Rig"]):
    """The boards start blank, and get their settings from the bridge."""

    def __init__(
        self, config: Config, hardware: Callable[[str], FakeHardware] = FakeHardware
    ) -> None:
        self.config = config
        self.wires = {
            name: Wire(config, name, hardware(board.model)) for name, board in config.boards.items()
        }
        self.fleet = Fleet(config, self.wires, SECRET, 0)

    async def __aenter__(self) -> "Rig":
        for wire in self.wires.values():
            wire.boot()
        self.fleet.start()
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.fleet.close()
        for wire in self.wires.values():
            wire.power_off()

    async def restart_bridge(
        self,
        generation: int | None = None,
        config: Config | None = None,
        secret: str = SECRET,
        resumed: bool = False,
    ) -> None:
        await self.fleet.close()
        self.config = config or self.config
        generation = self.fleet.generation if generation is None else generation
        self.fleet = Fleet(self.config, self.wires, secret, generation, resumed)
        self.fleet.start()

    def engine(self, disk: SlowDisk) -> Engine:
        """For commands to devices. It has no database."""
        return Engine(self.config.catalog, self.config, self.fleet, cast(Database, None), disk)

    def level(self, target: str) -> float | None:
        device = self.config.targets[target]
        assert device.pin is not None
        return self.wires[device.board].hardware.levels.get(device.pin)

    def trace(self, target: str) -> list[tuple[float, float | None]]:
        device = self.config.targets[target]
        return [
            (at, level) for at, pin, level in self.wires[device.board].trace if pin == device.pin
        ]
