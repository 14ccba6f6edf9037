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
READ_BYTES = 112
"""The most between two turns of the other tasks. Most commands fit."""
WRITE_CREDIT = 256
"""What a Pico's USB port can hold unsent."""


class Hardware:
    def __init__(self) -> None:
        self._ticks = self.ticks()
        self._uptime = 0
        # Only MicroPython has the flag that an interrupt handler may set.
        self._alarm = getattr(asyncio, "ThreadSafeFlag", asyncio.Event)()
        self._usb: _Usb | None = None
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
        self._uptime += (ticks - self._ticks) & 0x3FFFFFFF  # TICKS - 1, but no big integer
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
        usb = self._usb or self._open_usb()
        if not await usb.reader.readinto(usb.first):
            return b""
        # Asking stdin for more than it holds would block every task, and all that a poll promises
        # is one byte. This loop is half of a command's time, so it looks nothing up and makes
        # no garbage.
        poll, read, room = usb.readable, usb.read_into, usb.buffer
        for room in usb.tails:
            for _ in poll(0):
                if read(room, 1):
                    break
            else:
                break
        usb.credit = WRITE_CREDIT
        return bytes(usb.buffer[: READ_BYTES - len(room)])

    def transmit(self, data: bytes) -> int:
        """Write to USB as much as fits without waiting, and say how much that was."""
        usb = self._usb or self._open_usb()
        poll, write, size = usb.writable, usb.write, len(data)
        if not any(poll(0)):
            return 0
        # The poll promises room for one byte only, and a longer write stalls if the host has
        # stopped reading. One that has just written is there, so its answer goes in one piece.
        if size <= usb.credit:
            usb.credit -= size
            write(data)
            return size
        sent = 0
        while sent < size and any(poll(0)):
            write(data, sent, 1)
            sent += 1
        return sent

    def _open_usb(self) -> "_Usb":
        self._usb = _Usb()
        return self._usb


class _Usb:
    def __init__(self) -> None:
        readable: Any = select.poll()
        writable: Any = select.poll()
        readable.register(sys.stdin, select.POLLIN)
        writable.register(sys.stdout, select.POLLOUT)
        self.readable, self.writable = readable.ipoll, writable.ipoll
        stdin: Any = sys.stdin.buffer
        self.reader: Any = asyncio.StreamReader(stdin)
        self.read_into: Any = stdin.readinto
        self.write: Any = sys.stdout.buffer.write
        self.buffer = memoryview(bytearray(READ_BYTES))
        self.first = self.buffer[:1]
        self.tails = [self.buffer[at:] for at in range(1, READ_BYTES + 1)]
        """What is left of the buffer after each byte. Into the last, nothing is read."""
        self.credit = 0
