"""pintalk laid out as it is used: the bridge in one process, and its boards outside it."""

import asyncio
import itertools
import logging
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks.speed.workers import Worker, worker
from bridge.boards.provision import identity
from bridge.boards.settings import board_settings
from bridge.chat.terminal import PERSON
from bridge.cli import garbage
from bridge.cli.common import load
from bridge.cli.wiring import Bridge, open_bridge
from bridge.commands import Person
from bridge.sim import network
from bridge.sim.board import SimulatedBoard
from firmware.settings import SETTINGS_FILE

PINS = (4, 13, 16, 17, 18, 19, 21, 22, 23, 25)
ENV = (
    "PINTALK_SECRET=only-for-a-benchmark-on-loopback-0123456789\n"
    f"WIFI_SSID='{network.SSID}'\nWIFI_PASSWORD='{network.PASSWORD}'\n"
)


class Chat:
    """Types at a bridge. A line whose steps are not all `done` ends the benchmark."""

    def __init__(self, bridge: Bridge) -> None:
        self._bridge = bridge
        config = bridge.conversation.config
        # Each line goes to the next board, and moves a pin.
        by_board = config.targets_by_board.values()
        names = [device.name for devices in zip(*by_board, strict=True) for device in devices]
        self._lines = itertools.cycle(f"led {to} {name}" for to in ("on", "off") for name in names)

    async def online(self) -> None:
        await self._bridge.fleet.wait_online()

    async def cpu(self) -> float:
        return time.process_time()

    async def say(self, line: str, person: Person = PERSON) -> float:
        started = time.perf_counter()
        reply = await self._bridge.conversation.say(person, line)
        seconds = time.perf_counter() - started
        if {step.status for step in reply.result.steps} != {"done"}:
            raise RuntimeError(f"{line}: {reply.body}")
        return seconds

    async def trips(self, count: int) -> list[float]:
        return [await self.say(next(self._lines)) for _ in range(count)]

    async def rate(self, count: int, at_once: int) -> float:
        async def one_person(number: int) -> None:
            person = replace(PERSON, id=str(number))
            for _ in range(count // at_once):
                await self.say(next(self._lines), person)

        started = time.perf_counter()
        await asyncio.gather(*map(one_person, range(at_once)))
        return count // at_once * at_once / (time.perf_counter() - started)


class Boards:
    def __init__(self, boards: list[SimulatedBoard]) -> None:
        self._boards = boards
        self._moved = 0.0
        for board in boards:
            board.watch = self._note_time

    def _note_time(self, *_: object) -> None:
        self._moved = time.time()

    async def pins(self) -> tuple[int, float]:
        """How many are on, and the time at which the last one moved."""
        on = sum(level > 0 for board in self._boards for level in board.levels.values())
        return on, self._moved


@asynccontextmanager
async def open_chat(path: Path) -> AsyncIterator[Chat]:
    """What `pintalk run` opens, with its database and history."""
    logging.basicConfig(format="%(message)s")
    garbage.starting()
    async with open_bridge(*load(path), path.with_name("data"), simulated=False) as bridge:
        garbage.started()
        bridge.automation.start()
        yield Chat(bridge)


@asynccontextmanager
async def open_boards(path: Path) -> AsyncIterator[Boards]:
    """The real firmware on fake pins, as `pintalk flash` would leave it."""
    config, secrets, _ = load(path)
    boards = []
    for name, declared in config.boards.items():
        board = SimulatedBoard(declared.model)
        if declared.link == "serial":
            await board.cable.plug(urlsplit(declared.port).port or 0)
        board.files[SETTINGS_FILE] = board_settings(config, name)
        board.power_on(identity(config, name, secrets))
        boards.append(board)
    yield Boards(boards)
    for board in boards:
        await board.power_off()


def write_setup(folder: Path, text: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ".env").write_text(ENV)
    path = folder / "devices.yaml"
    path.write_text(text, "utf-8")
    return path


def lights(folder: Path, boards: int, port: int, *, embedded: bool) -> Path:
    """A set-up of so many ESP32s on MQTT, with ten lights each."""
    broker = f"listen: 127.0.0.1:{port}" if embedded else f"url: mqtt://127.0.0.1:{port}"
    lines = ["mqtt:", f"  {broker}", f"  advertise: 127.0.0.1:{port}", "boards:"]
    lines += [f"  b{n}: {{model: esp32, link: mqtt}}" for n in range(boards)]
    lines.append("devices:")
    for n, pin in itertools.product(range(boards), PINS):
        lines.append(f"  lamp{n}x{pin}: {{kind: led, board: b{n}, pin: {pin}}}")
    return write_setup(folder, "\n".join(lines))


@contextmanager
def product(path: Path) -> Iterator[tuple[Worker, Worker]]:
    """A `Chat` and its `Boards`, all online."""
    with worker(open_chat, path) as chat, worker(open_boards, path) as boards:
        chat.call("online")
        yield chat, boards
