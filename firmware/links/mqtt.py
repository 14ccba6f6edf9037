"""Frames over MQTT 3.1.1: one topic each way, QoS 0, a clean session, and no wait that blocks."""

import asyncio
import errno
import socket

from firmware.links import lookup
from firmware.links.wifi import Wifi
from firmware.protocol import MAX_FRAME

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from firmware.hardware import Hardware

PING_S = 5.0
SILENT_PINGS = 3
"""A broker that says nothing for that many pings is gone, whatever the socket claims."""
FIRST_PAUSE_S = 0.1
LONGEST_PAUSE_S = 5.0
MAX_UNSENT = 4096

_KEEPALIVE = b"\0\x1e"
_CONNECT = 0x10
_CONNACK = 0x20
_PUBLISH = 0x30
_SUBSCRIBE = 0x82
_SUBACK = 0x90
_PINGREQ = 0xC0


class _Failure(Exception):
    """Its argument is the word for `diagnosis`."""


class MqttLink:
    def __init__(self, identity: "dict[str, Any]", hardware: "Hardware") -> None:
        self.calm: Callable[[], bool] = lambda: True
        """Whether the board can spare the seconds that a TLS handshake computes for."""
        self.log: Callable[[str], None] = lambda line: None
        self._broker = broker = identity["mqtt"]
        self._hardware = hardware
        self._wifi = Wifi(identity, hardware)
        self._down, self._up = _text(broker["down"]), _text(broker["up"])
        self._address: str | None = None
        self._state = "starting"
        self._detail = ""
        self._writer: Any = None
        self._unsent = b""
        self._waiting = asyncio.Event()
        self._silence = 0
        self._answered = False

    def send(self, frame: bytes) -> None:
        """Dropped unless it can leave on the present connection."""
        if self._state == "connected":
            self._put(_PUBLISH, self._up + frame)

    def diagnosis(self) -> "dict[str, Any]":
        """How the last attempts at Wi-Fi and at the broker ended."""
        found = {"wifi": self._wifi.state, "mqtt": self._state, "detail": self._detail}
        found["host"], found["port"] = self._broker["host"], self._broker["port"]
        if self._wifi.state == "joined":
            found["ip"], found["mask"] = self._wifi.wlan.ifconfig()[:2]
        return found

    def awaits_tls(self) -> bool:
        return "tls" in self._broker and self._state != "connected"

    def signal(self) -> "int | None":
        return self._wifi.signal()

    async def run(self, on_frame: "Callable[[bytes], None]") -> None:
        """`on_frame(b"")` says that frames can flow, each time that they can again."""
        pause, unanswered = FIRST_PAUSE_S, 0
        while True:
            if await self._wifi.join():
                try:
                    await self._converse(on_frame)
                except (_Failure, OSError, EOFError, ValueError, MemoryError) as error:
                    if self._state == "connected":
                        pause = FIRST_PAUSE_S
                    self._state = self._blame(error)
                    self._detail = "" if isinstance(error, _Failure) else str(error).strip()[:60]
                    self.log("no broker: " + self._state)
                unanswered = unanswered + 1 if self._state in ("silent", "dns") else 0
                if unanswered % 3 == 2:  # a radio can lose its network and yet keep its address
                    self._wifi.leave()
            else:
                self.log("no Wi-Fi: " + self._wifi.state)
            await asyncio.sleep(pause)
            pause = min(pause * 2, LONGEST_PAUSE_S)

    def _blame(self, error: Exception) -> str:
        code = error.args[0] if error.args else None
        if isinstance(error, _Failure):
            return str(code)
        if isinstance(error, MemoryError) or code == errno.ENOMEM:
            return "memory"
        if self._answered:
            return "lost"
        if isinstance(error, ValueError):
            return "certificate"
        if code in (errno.ETIMEDOUT, errno.EHOSTUNREACH, errno.ECONNABORTED):
            return "silent"
        return "closed"

    async def _converse(self, on_frame: "Callable[[bytes], None]") -> None:
        """One connection, from the look-up to the exception that ends it."""
        self._silence, self._answered, self._unsent = 0, False, b""
        dns = self._wifi.wlan.ifconfig()[3]
        self._address = await lookup.address_of(self._broker["host"], dns) or self._address
        if not self._address:
            raise _Failure("dns")
        self._hardware.module("gc").collect()  # frees abandoned sockets, and makes room for TLS
        options = await self._secure(dns) if "tls" in self._broker else {}
        jobs = self._listen(options, on_frame), self._write(), self._ping()
        tasks = [asyncio.create_task(job) for job in jobs]
        try:
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            if self._writer:
                # MicroPython's streams close only when awaited; their socket closes at once.
                getattr(self._writer, "s", self._writer).close()
                self._writer = None

    async def _secure(self, dns: str) -> "dict[str, Any]":
        from firmware.links import tls

        settings = self._broker["tls"]
        rtc = self._hardware.module("machine").RTC()
        await tls.set_clock(settings, rtc, dns, self._state == "certificate")
        while not self.calm():
            await asyncio.sleep(0.2)
        return {"ssl": tls.context(settings), "server_hostname": settings["name"]}

    async def _listen(self, options: "Any", on_frame: "Callable[[bytes], None]") -> None:
        broker = self._broker
        reader, self._writer = await asyncio.open_connection(
            self._address, broker["port"], **options
        )
        login = _text(broker["id"]) + _text(broker["user"]) + _text(broker["password"])
        self._put(_CONNECT, _text("MQTT") + b"\4\xc2" + _KEEPALIVE + login)
        kind, body = await self._packet(reader)
        self._answered = True
        if kind != _CONNACK or body[1:] != b"\0":
            raise _Failure("login" if kind == _CONNACK and body[1:] > b"\3" else "closed")
        # Not sooner: `open_connection` also returns after a refusal, and lwIP has then freed what
        # this writes to.
        plain: Any = getattr(self._writer, "s", None)
        if hasattr(plain, "setsockopt") and hasattr(socket, "TCP_NODELAY"):
            plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._put(_SUBSCRIBE, b"\0\1" + self._down + b"\0")
        while True:
            kind, body = await self._packet(reader)
            if kind == _SUBACK:
                if body[2:] != b"\0":
                    raise _Failure("access")
                self._state, self._detail = "connected", ""
                self.log("connected to the broker")
                on_frame(b"")
            # A retained message has another first byte, and clearing one sends an empty one.
            elif kind == _PUBLISH and body.startswith(self._down) and body != self._down:
                on_frame(body[len(self._down) :])
            await asyncio.sleep(0)

    async def _packet(self, reader: asyncio.StreamReader) -> "tuple[int, bytes]":
        kind, byte = await reader.readexactly(2)
        size, shift = byte & 127, 7
        while byte > 127:
            if shift > 21:
                raise EOFError
            byte = (await reader.readexactly(1))[0]
            size |= (byte & 127) << shift
            shift += 7
        # Too long is skipped: hanging up on a retained one would only fetch it again.
        while size > MAX_FRAME + len(self._down):
            await reader.readexactly(MAX_FRAME)
            size -= MAX_FRAME
            kind = self._silence = 0
        body = await reader.readexactly(size)
        self._silence = 0
        return kind, body

    def _put(self, kind: int, body: bytes) -> None:
        size = len(body)
        if len(self._unsent) < MAX_UNSENT:
            head = (kind, size) if size < 128 else (kind, size & 127 | 128, size >> 7)
            self._unsent += bytes(head) + body
            self._waiting.set()

    async def _write(self) -> None:
        """The one writer: MicroPython loses what is written while a `drain` waits."""
        while True:
            self._waiting.clear()
            while self._unsent:
                data, self._unsent = self._unsent, b""
                self._writer.write(data)
                await self._writer.drain()
            await self._waiting.wait()

    async def _ping(self) -> None:
        while self._silence < SILENT_PINGS:
            self._silence += 1
            if self._answered:
                self._put(_PINGREQ, b"")
            await asyncio.sleep(PING_S)
        raise _Failure("silent")


def _text(text: str) -> bytes:
    data = text.encode()
    return len(data).to_bytes(2, "big") + data
