"""The link to a board on a serial port, opened again whenever it is plugged back in."""

import asyncio
import logging
from collections.abc import Callable

from bridge.boards.link import LinkError, guarded
from bridge.boards.port import Port
from bridge.boards.usb import Finder
from bridge.config import Board

log = logging.getLogger(__name__)

FIRST_PAUSE, LONGEST_PAUSE = 0.1, 1.0


class SerialLink:
    window = 260
    """An ESP32's stdin. What overflows it is lost."""

    def __init__(self, board: Board, finder: Finder) -> None:
        self.trouble: str | None = None
        self._board = board
        self._finder = finder
        self._port: Port | None = None
        self._task: asyncio.Task[None] | None = None

    def start(self, on_frame: Callable[[bytes], None], on_change: Callable[[bool], None]) -> None:
        self._on_frame, self._on_change = on_frame, on_change
        self._task = asyncio.create_task(self._keep_open())

    def send(self, frame: bytes) -> bool:
        return self._port is not None and self._port.send(frame)

    async def close(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _keep_open(self) -> None:
        while True:
            port = self._port = await self._open()
            try:
                port.on_frame, self.trouble = self._on_frame, None
                guarded(self._on_change, True)
                await port.closed.wait()
                self._report(f"{port.name} was unplugged, or has stopped taking data.")
            finally:
                self._port = None
                await port.close()
            await asyncio.sleep(FIRST_PAUSE)

    async def _open(self) -> Port:
        board, pause = self._board, FIRST_PAUSE
        if board.port == "auto":
            return await self._finder.find(board, self._report)
        while True:
            try:
                return await Port.open(board.port, board.dtr, board.rts)
            except LinkError as error:
                self._report(str(error))
            await asyncio.sleep(pause)
            pause = min(pause * 2, LONGEST_PAUSE)

    def _report(self, trouble: str) -> None:
        if trouble != self.trouble:
            log.info("%s: %s", self._board.name, trouble)
            self.trouble = trouble
            guarded(self._on_change, False)
