"""Finding boards on USB: by their USB id, and then by asking each its name."""

import asyncio
import contextlib
import math
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

from bridge.boards import adapters
from bridge.boards.link import LinkError
from bridge.boards.port import Port
from bridge.config import Board
from firmware import protocol

ASK_TIMEOUT = 4.0
"""Opening its port may restart an ESP32, which then takes a second or two."""
SCAN_PAUSE = 1.0
ASK_AGAIN = 15.0

_PICO = {(0x2E8A, 0x0005)}
_ESPRESSIF = {(0x303A, 0x1001), (0x303A, 0x4001)}
_ADAPTERS = {
    (0x10C4, 0xEA60),  # CP210x
    (0x1A86, 0x7523), (0x1A86, 0x55D3), (0x1A86, 0x55D4),  # CH340, CH343, CH9102
    (0x0403, 0x6001), (0x0403, 0x6010), (0x0403, 0x6015),  # FTDI
}  # fmt: skip
# Zigbee sticks and the like have the same adapters, but their makers rename them.
_STOCK_NAME = re.compile(r"serial|uart|rs232|usb2\.0-ser|cp210|ft23", re.IGNORECASE)


def candidates(model: str) -> list[ListPortInfo]:
    """The ports that a running board of this model might be on."""
    return [port for port in _ports() if _fits(model, port)]


def may_open(port: ListPortInfo) -> bool:
    """Whether it may be opened unasked. Only a Pico's id says that MicroPython is behind it."""
    return (port.vid, port.pid) in _PICO or adapters.is_known(port)


def remember(board: str, port: str) -> None:
    """Let `port: auto` open the adapter of this port from now on."""
    for info in _ports():
        if _real_name(info.device) == _real_name(port) and (info.vid, info.pid) not in _PICO:
            adapters.remember(board, info)


async def ask(
    port: str, dtr: bool = True, rts: bool = True, timeout: float = ASK_TIMEOUT
) -> dict[str, Any] | None:
    """How the board on a port introduces itself, or None if nothing there does."""
    opened = await Port.open(port, dtr, rts)
    try:
        return await introduction(opened, timeout)
    finally:
        await opened.close()


async def introduction(port: Port, timeout: float = ASK_TIMEOUT) -> dict[str, Any] | None:
    """`ask`, on a port that stays open: asking this way again does not restart the board."""
    answer: asyncio.Future[dict[str, Any]] = asyncio.get_running_loop().create_future()

    def heard(frame: bytes) -> None:
        if (said := protocol.introduction(frame)) and not answer.done():
            answer.set_result(said)

    port.on_frame = heard
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(timeout):
            while not answer.done() and not port.closed.is_set():
                port.send(protocol.WHO)  # again and again, as a board that is starting hears none
                await asyncio.wait([answer], timeout=0.4)
    return answer.result() if answer.done() else None


@dataclass
class _Seen:
    """What a port was found to be. It is forgotten when that is unplugged."""

    remark: str
    board: str | None = None
    ask_again: float = math.inf


@dataclass
class _Wish:
    board: Board
    port: asyncio.Future[Port]
    on_trouble: Callable[[str], None]


class Finder:
    """Hands each `port: auto` board its port, already open. All of them share one search."""

    def __init__(self) -> None:
        self._reserved: list[str] = []
        self._wishes: dict[str, _Wish] = {}
        self._seen: dict[tuple[str, str], _Seen] = {}
        self._given: dict[str, Port] = {}
        self._search: asyncio.Task[None] | None = None

    def reserve(self, port: str) -> None:
        """It is another board's, and is never opened in the search."""
        self._reserved.append(port)

    async def find(self, board: Board, on_trouble: Callable[[str], None]) -> Port:
        wish = _Wish(board, asyncio.get_running_loop().create_future(), on_trouble)
        self._wishes[board.name] = wish
        if self._search is None or self._search.done():
            self._search = asyncio.create_task(self._keep_looking())
        try:
            return await wish.port
        finally:
            del self._wishes[board.name]

    async def close(self) -> None:
        if self._search:
            self._search.cancel()
            await asyncio.wait([self._search])
        await asyncio.gather(*(port.close() for port in self._given.values()))

    async def _keep_looking(self) -> None:
        while self._wishes:
            ports = await asyncio.to_thread(self._free_ports)
            self._seen = {key: seen for key, seen in self._seen.items() if key in ports}
            async with asyncio.TaskGroup() as visits:
                for key, info in ports.items():
                    visits.create_task(self._visit(key, info))
            for wish in self._waiting():
                fitting = [key for key, info in ports.items() if _fits(wish.board.model, info)]
                remarks = [self._seen[key].remark for key in fitting if key in self._seen]
                wish.on_trouble(_not_found(wish.board, remarks))
            await asyncio.sleep(SCAN_PAUSE)

    def _free_ports(self) -> dict[tuple[str, str], ListPortInfo]:
        taken = [*self._reserved]
        taken += [port.name for port in list(self._given.values()) if not port.closed.is_set()]
        paths = {_real_name(name) for name in taken}
        ports = [info for info in _ports() if _real_name(info.device) not in paths]
        return {(info.device, info.hwid): info for info in ports}

    def _waiting(self) -> list[_Wish]:
        return [wish for wish in self._wishes.values() if not wish.port.done()]

    async def _visit(self, key: tuple[str, str], info: ListPortInfo) -> None:
        boards = [wish.board for wish in self._waiting() if _fits(wish.board.model, info)]
        now, seen = asyncio.get_running_loop().time(), self._seen.get(key)
        if not boards or (seen and now < seen.ask_again and seen.board not in self._wishes):
            return
        if not may_open(info):
            remark = (
                f"{info.device} was not opened, as that could restart another machine: if it is "
                f"the board, set `port: {info.device}`."
            )
            self._seen[key] = _Seen(remark, ask_again=now + SCAN_PAUSE)
            return
        # Boards that need different DTR and RTS are tried with each setting in turn.
        for dtr, rts in dict.fromkeys((board.dtr, board.rts) for board in boards):
            try:
                name = await self._hand_over(await Port.open(info.device, dtr, rts))
            except LinkError as error:
                self._seen[key] = _Seen(str(error), ask_again=now)
                return
            if name is not None:
                break
        # Opening an adapter may restart what is behind it, so a stranger there is asked only once.
        again = math.inf if (info.vid, info.pid) in _ADAPTERS and not name else now + ASK_AGAIN
        remark = f"{info.device} is the board {name}." if name else f"{info.device} did not answer."
        self._seen[key] = _Seen(remark, name, again)

    async def _hand_over(self, port: Port) -> str | None:
        """Give a port to the board that answers on it, or else close it. Returns that name."""
        try:
            said = await introduction(port, ASK_TIMEOUT) or {}
            name = said.get("name")
            for wish in self._waiting():
                if wish.board.name == name:
                    self._given[wish.board.name] = port
                    wish.port.set_result(port)
            return name
        finally:
            if port not in self._given.values():
                await port.close()


def _ports() -> list[ListPortInfo]:
    try:
        return sorted(list_ports.comports())
    except (OSError, TypeError, ValueError):  # one was unplugged while pyserial read its ids
        return sorted(list_ports.comports())


def _real_name(port: str) -> str:
    """/dev/serial/by-id/ holds links. On Windows, resolving a port's name would open it."""
    return os.path.realpath(port) if port.startswith("/") else port.upper()


def _fits(model: str, port: ListPortInfo) -> bool:
    usb_id = (port.vid, port.pid)
    if model.startswith("pico"):
        return usb_id in _PICO
    if usb_id in _ESPRESSIF:
        return model in ("esp32s3", "esp32c3")
    return usb_id in _ADAPTERS and (not port.product or bool(_STOCK_NAME.search(port.product)))


def _not_found(board: Board, remarks: list[str]) -> str:
    if not remarks:
        return f"No {board.model} is on USB. Plug it in with a data cable, or name its `port`."
    return (
        f"It was not found on USB. {' '.join(remarks)} "
        f"Run `pintalk flash {board.name}` if it has not been flashed on this machine."
    )
