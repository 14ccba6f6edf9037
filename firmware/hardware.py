"""Everything that the firmware touches: modules, the clock, files and USB.

This class is a real board. The simulator hands each of its boards a subclass, which is why no
other file imports `machine` or asks `time` for the time.
"""

import asyncio
import os
import select
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TICKS = 1 << 30
"""Where a board's millisecond counter wraps: after 12.4 days."""


class Hardware:
    def __init__(self) -> None:
        self._ticks = self.ticks()
        self._uptime = 0
        # Only MicroPython has the flag that an interrupt handler may set.
        self._alarm = getattr(asyncio, "ThreadSafeFlag", asyncio.Event)()
        self._usb: Any = None
        self.shared: dict[str, Any] = {}
        """By name, the buses and expanders that several devices use."""

    def module(self, name: str) -> "Any":
        """`machine`, `network`, `dht` and the like. ImportError if this board has none."""
        return __import__(name, None, None, ["__name__"])

    def random(self, count: int) -> bytes:
        return os.urandom(count)

    def ticks(self) -> int:
        return time.ticks_ms()  # type: ignore[attr-defined, no-any-return]

    def now(self) -> int:
        """Milliseconds since the firmware started. It never wraps, so times compare plainly."""
        ticks = self.ticks()
        self._uptime += (ticks - self._ticks) & (TICKS - 1)
        self._ticks = ticks
        return self._uptime

    async def pause(self, ms: int) -> None:
        """Sleep that long, or until `wake`. For the control loop alone."""
        timer = asyncio.create_task(self._wake_after(ms))
        try:
            await self._alarm.wait()
        finally:
            timer.cancel()
        self._alarm.clear()

    def wake(self) -> None:
        self._alarm.set()

    async def _wake_after(self, ms: int) -> None:
        await asyncio.sleep(ms / 1000)
        self.wake()

    def open(self, path: str, mode: str) -> "Any":
        return open(path, mode)

    def rename(self, old: str, new: str) -> None:
        os.rename(old, new)

    async def receive(self) -> bytes:
        """Wait for bytes from USB. Empty at the end of input, which a real board never sees."""
        reader, readable, _ = self._streams()
        # Asking stdin for more than it holds would block every task.
        data: bytes = await reader.read(1)
        while data and len(data) < 64 and readable.poll(0):
            byte = sys.stdin.buffer.read(1)
            if not byte:
                break
            data += byte
        return data

    def transmit(self, data: bytes) -> int:
        """Write to USB as much as fits without waiting, and say how much that was."""
        writable = self._streams()[2]
        sent = 0
        # The poll promises room for one byte only, and a write beyond that can stall.
        while sent < len(data) and writable.poll(0):
            sys.stdout.buffer.write(data[sent : sent + 1])
            sent += 1
        return sent

    def _streams(self) -> "Any":
        if self._usb is None:
            readable, writable = select.poll(), select.poll()
            readable.register(sys.stdin, select.POLLIN)
            writable.register(sys.stdout, select.POLLOUT)
            stdin: Any = sys.stdin.buffer
            self._usb = asyncio.StreamReader(stdin), readable, writable
        return self._usb
