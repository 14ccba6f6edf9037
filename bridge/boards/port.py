"""One open serial port, as frames on the event loop.

pyserial blocks, so a port has a thread that reads and one that writes. The reader never pauses:
a board whose output is not drained loses it.
"""

import asyncio
import contextlib
import errno
import platform
import socket
import sys
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Self

import serial
from serial.tools import list_ports
from serial.urlhandler import protocol_socket

from bridge.boards.link import LinkError, guarded
from firmware.protocol import MAX_FRAME, PREFIX

BAUD = 115200
WRITE_TIMEOUT = 2.0
MAX_UNSENT_FRAMES = 32
_SILICON_LABS = 0x10C4


class _SocketSerial(protocol_socket.Serial):
    """pyserial's `socket://`, less Nagle's delay, its bytewise reads and its sleep on closing."""

    _socket: socket.socket

    def open(self) -> None:
        super().open()
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    @property
    def in_waiting(self) -> int:
        try:
            return len(self._socket.recv(4096, socket.MSG_PEEK))
        except BlockingIOError:
            return 0

    def cancel_read(self) -> None:
        self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self._socket.close()


class Port:
    """Made by `open`. `closed` is set when it is unplugged, or stops taking data."""

    def __init__(self, name: str, device: serial.SerialBase) -> None:
        self.name = name
        self.on_frame: Callable[[bytes], None] = lambda frame: None
        self.closed = asyncio.Event()
        self._device = device
        self._loop = asyncio.get_running_loop()
        self._released = self._loop.create_future()
        self._ending = False
        self._unsent: SimpleQueue[bytes | None] = SimpleQueue()
        self._unsent.put(b"\n")  # ends any half line that the board is holding
        threading.Thread(target=self._write, name=f"port {name}", daemon=True).start()

    @classmethod
    async def open(cls, name: str, dtr: bool = True, rts: bool = True) -> Self:
        opening = asyncio.get_running_loop().run_in_executor(None, open_device, name, dtr, rts)
        try:
            return cls(name, await asyncio.shield(opening))
        except asyncio.CancelledError:
            with contextlib.suppress(LinkError):
                release_device(await opening)
            raise

    def send(self, frame: bytes) -> bool:
        if self._ending or self._unsent.qsize() >= MAX_UNSENT_FRAMES:
            return False
        self._unsent.put(frame + b"\n")
        return True

    async def close(self) -> None:
        self._end()
        await asyncio.shield(self._released)

    def _end(self) -> None:
        self._ending = True
        self._unsent.put(None)

    def _write(self) -> None:
        reader = threading.Thread(target=self._read, name=f"port {self.name}", daemon=True)
        reader.start()
        with contextlib.suppress(OSError):
            while (data := self._unsent.get()) is not None:
                self._device.write(data)
        self._ending = True
        self._call(self.closed.set)
        with contextlib.suppress(OSError, AttributeError):  # without it, the read times out
            self._device.cancel_read()  # type: ignore[attr-defined]
        reader.join()
        release_device(self._device)
        self._call(self._released.set_result, None)

    def _read(self) -> None:
        rest = b""
        with contextlib.suppress(OSError, ValueError):
            while not self._ending:
                data = self._device.read(1)
                data += self._device.read(self._device.in_waiting)  # type: ignore[attr-defined]
                *lines, rest = (rest + data).replace(b"\r", b"\n").split(b"\n")
                rest = rest[-MAX_FRAME:]
                # Boot messages share the line, and may run straight into a frame.
                frames = [line[line.rindex(PREFIX) :] for line in lines if PREFIX in line]
                if frames:
                    self._call(self._deliver, frames)
        self._end()

    def _deliver(self, frames: list[bytes]) -> None:
        for frame in frames:
            guarded(self.on_frame, frame)

    def _call(self, callback: Callable[..., object], *args: object) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has ended without closing us
            self._loop.call_soon_threadsafe(callback, *args)


def open_device(name: str, dtr: bool, rts: bool) -> serial.SerialBase:
    try:
        device: serial.SerialBase
        if name.startswith("socket://"):
            device = _SocketSerial()
            device.port = name
        else:
            device = serial.serial_for_url(name, do_not_open=True, exclusive=True)
        device.baudrate, device.timeout = BAUD, 0.5
        if not name.startswith("rfc2217://"):  # which refuses one, and has its own
            device.write_timeout = WRITE_TIMEOUT
        # Set before opening: RTS without DTR, however briefly, resets an ESP32.
        staggered = _staggers_lines(name)
        device.dtr, device.rts = dtr and not staggered, rts and not staggered
        device.open()
        if staggered:
            device.dtr = dtr
            device.rts = rts
    except Exception as error:  # pyserial lets termios' errors through, among others
        raise LinkError(_explain(name, error)) from error
    return device


def _staggers_lines(name: str) -> bool:
    """Windows' CP210x driver raises RTS before DTR at the first opening after power-on."""
    return platform.system() == "Windows" and any(
        port.vid == _SILICON_LABS and port.device.upper() == name.upper()
        for port in list_ports.comports()
    )


def release_device(device: serial.SerialBase) -> None:
    # RTS first, for the same reason. An unplugged port, or one without these lines, raises.
    with contextlib.suppress(OSError):
        device.rts = False
        device.dtr = False
    with contextlib.suppress(OSError):
        device.close()


def _explain(name: str, error: Exception) -> str:
    code, text = getattr(error, "errno", None), str(error)
    # On Windows pyserial gives no errno, and "access denied" means that the port is open.
    if code in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in text:
        return f"{name} is in use. Close Thonny, a serial monitor or another pintalk."
    if code == errno.EACCES:
        fix = "run `sudo usermod -aG dialout $USER` and log in again"
        return f"No permission to open {name}" + (f": {fix}." if sys.platform == "linux" else ".")
    if code == errno.ENOENT or "FileNotFoundError" in text:
        return f"There is no port {name}. Plug the board in, or check its `port` in devices.yaml."
    return f"Cannot open {name}: {text.removeprefix(f'Could not open port {name}: ')}"
