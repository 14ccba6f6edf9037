"""Frames over USB, one to a line."""

import asyncio

from firmware.protocol import MAX_FRAME, PREFIX

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from firmware.hardware import Hardware

MAX_UNSENT = 4096
_CR = 13
_BURST = 160  # bytes between two turns of the other tasks. A UART takes 128 without a wait.


class SerialLink:
    def __init__(self, identity: "dict[str, Any]", hardware: "Hardware") -> None:
        self._hardware = hardware
        self._unsent = b"\r\n"  # ends whatever the boot ROM left on the line
        self._waiting = asyncio.Event()
        self._answering = False

    def send(self, frame: bytes) -> None:
        """Dropped whole if the host has stopped reading."""
        line = frame + b"\r\n"
        if self._answering and not self._unsent and len(line) <= _BURST:
            # The first answer to a request does not wait for a turn of the loop.
            self._answering = False
            sent = self._hardware.transmit(line)
            if sent == len(line):
                return
            line = line[sent:]
        if len(self._unsent) < MAX_UNSENT:
            self._unsent += line
            self._waiting.set()

    async def run(self, on_frame: "Callable[[bytes], None]") -> None:
        await asyncio.gather(self._read(on_frame), self._write())

    async def _read(self, on_frame: "Callable[[bytes], None]") -> None:
        rest = b""
        while True:
            data = await self._hardware.receive()
            if not data:
                return
            lines = (rest + data if rest else data).split(b"\n")
            rest = lines.pop()
            for line in lines:
                start = line.rfind(PREFIX)
                if start >= 0:
                    self._answering = True
                    on_frame(line[start:].rstrip(b"\r") if start or line[-1] == _CR else line)
            self._answering = False
            rest = rest[-MAX_FRAME:]
            await asyncio.sleep(0)

    async def _write(self) -> None:
        while True:
            await self._waiting.wait()
            self._waiting.clear()
            while self._unsent:
                sent = self._hardware.transmit(self._unsent[:_BURST])
                self._unsent = self._unsent[sent:]
                await asyncio.sleep(0 if sent else 0.005)
