"""Frames over USB, one to a line."""

import asyncio

from firmware.protocol import MAX_FRAME, PREFIX

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from firmware.hardware import Hardware

MAX_UNSENT = 4096
_BURST = 64  # bytes between two turns of the other tasks: 6 ms on a UART


class SerialLink:
    def __init__(self, identity: "dict[str, Any]", hardware: "Hardware") -> None:
        self._hardware = hardware
        self._unsent = b"\r\n"  # ends whatever the boot ROM left on the line
        self._waiting = asyncio.Event()

    def send(self, frame: bytes) -> None:
        """Dropped whole if the host has stopped reading."""
        if len(self._unsent) < MAX_UNSENT:
            self._unsent += frame + b"\r\n"
            self._waiting.set()

    async def run(self, on_frame: "Callable[[bytes], None]") -> None:
        await asyncio.gather(self._read(on_frame), self._write())

    async def _read(self, on_frame: "Callable[[bytes], None]") -> None:
        rest = b""
        while True:
            data = await self._hardware.receive()
            if not data:
                return
            lines = (rest + data).replace(b"\r", b"\n").split(b"\n")
            rest = lines.pop()[-MAX_FRAME:]
            for line in lines:
                start = line.rfind(PREFIX)
                if start >= 0:
                    on_frame(line[start:])
            await asyncio.sleep(0)

    async def _write(self) -> None:
        while True:
            await self._waiting.wait()
            self._waiting.clear()
            while self._unsent:
                sent = self._hardware.transmit(self._unsent[:_BURST])
                self._unsent = self._unsent[sent:]
                await asyncio.sleep(0 if sent else 0.005)
