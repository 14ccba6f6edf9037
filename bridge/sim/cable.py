"""A simulated board's USB cable: its far end is a loopback socket that pyserial opens."""

import asyncio
from typing import cast

STDIN_BYTES = 260
_MAX_UNREAD = 4096


class Cable:
    def __init__(self) -> None:
        self._stdin = b""
        self._arrived = asyncio.Event()
        self.host: asyncio.Transport | None = None
        self._server: asyncio.Server | None = None

    async def plug(self, port: int = 0) -> str:
        """Returns the port's pyserial URL."""
        loop = asyncio.get_running_loop()
        self._server = await loop.create_server(lambda: _Host(self), "127.0.0.1", port)
        self.url = f"socket://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self.url

    async def unplug(self) -> None:
        if self._server:
            self._server.close()
        if self.host:
            self.host.abort()
        await asyncio.sleep(0)  # lets the socket close

    def fill(self, data: bytes) -> None:
        """As on an ESP32, what overflows stdin is lost."""
        self._stdin = (self._stdin + data)[:STDIN_BYTES]
        self._arrived.set()

    def forget(self) -> None:
        self._stdin = b""

    async def receive(self) -> bytes:
        while not self._stdin:
            self._arrived.clear()
            await self._arrived.wait()
        data, self._stdin = self._stdin, b""
        return data

    def transmit(self, data: bytes) -> int:
        """With the port closed a board's output goes nowhere. Open but unread, it is held up."""
        if self.host and not self.host.is_closing():
            if self.host.get_write_buffer_size() > _MAX_UNREAD:
                return 0
            self.host.write(data)
        return len(data)


class _Host(asyncio.Protocol):
    def __init__(self, cable: Cable) -> None:
        self._cable = cable

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        if self._cable.host:
            self._cable.host.abort()
        self._cable.host = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._cable.fill(data)
