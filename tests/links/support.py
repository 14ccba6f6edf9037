"""Set-ups, a listener for links, and an MQTT client that sends exactly the bytes it is told to."""

import asyncio
import contextlib

from bridge.config import Board, Config, Secrets
from bridge.config.model import Mqtt
from bridge.sim.network import PASSWORD, SSID

SECRET = "a secret for tests"
SECRETS = Secrets({"PINTALK_SECRET": SECRET, "WIFI_SSID": SSID, "WIFI_PASSWORD": PASSWORD})


def wifi_config(*names, **mqtt):
    boards = {name: Board(name=name, model="esp32", link="mqtt") for name in names or ["desk"]}
    return Config(boards=boards, mqtt=Mqtt(**mqtt))


async def until(condition, timeout=30):
    async with asyncio.timeout(timeout):
        while not (found := condition()):
            await asyncio.sleep(0.005)
    return found


@contextlib.asynccontextmanager
async def running(coroutine):
    task = asyncio.create_task(coroutine)
    try:
        yield task
    finally:
        task.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await task


class Heard:
    """Starts a bridge-side link, and keeps what it reports."""

    def __init__(self, link):
        self.frames, self.changes = [], []
        link.start(self.frames.append, self.changes.append)

    @property
    def up(self):
        return self.changes[-1:] == [True]


def text(value):
    data = value.encode()
    return len(data).to_bytes(2, "big") + data


def packet(kind, body=b""):
    head, size = bytes([kind]), len(body)
    while size > 127:
        head, size = head + bytes([size & 127 | 128]), size >> 7
    return head + bytes([size]) + body


def publish(topic, payload, retain=False):
    return packet(0x30 | retain, text(topic) + payload)


def connect(user=None, password=None, id="test", keepalive=60, clean=True, will=None):
    flags = (user is not None) << 7 | (password is not None) << 6 | clean << 1
    fields = [id, *(will or ()), user, password]
    head = text("MQTT") + bytes([4, flags | (0x24 if will else 0)]) + keepalive.to_bytes(2, "big")
    return packet(0x10, head + b"".join(text(field) for field in fields if field is not None))


class Peer:
    """Either end of an MQTT connection, packet by packet."""

    def __init__(self, reader, writer):
        self.reader, self.writer, self.send = reader, writer, writer.write

    async def packet(self):
        """The next first byte and body, or None once the other end has hung up."""
        try:
            async with asyncio.timeout(30):
                kind, size, shift = (await self.reader.readexactly(1))[0], 0, 0
                while True:
                    byte = (await self.reader.readexactly(1))[0]
                    size, shift = size | (byte & 127) << shift, shift + 7
                    if byte < 128:
                        return kind, await self.reader.readexactly(size)
        except (EOFError, ConnectionError):
            return None

    async def message(self):
        kind, body = await self.packet()
        assert kind & 0xF0 == 0x30
        end = 2 + int.from_bytes(body[:2], "big")
        return body[2:end].decode(), body[end:]

    async def subscribe(self, topic):
        self.send(packet(0x82, b"\0\1" + text(topic) + b"\0"))
        kind, body = await self.packet()
        assert kind == 0x90
        return body[2] == 0

    async def ping(self):
        """Also proves that the broker has dealt with all we sent, and had nothing for us."""
        self.send(packet(0xC0))
        assert await self.packet() == (0xD0, b"")
