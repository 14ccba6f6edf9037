"""The baseline: a paho request and reply, laid out as the product is, and with nothing else.

Each client is driven by its process's event loop, since paho's own thread would slow it down.
"""

import asyncio
import socket
import time
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from paho.mqtt import client as paho
from paho.mqtt.enums import CallbackAPIVersion

from benchmarks.speed.workers import Worker, worker
from bridge.boards.addresses import Address
from bridge.boards.topics import BRIDGE_USER, Login, down_topic, up_topic
from tests.fakes.mosquitto import Mosquitto, free_port

FRAME = bytes(80)
BOARD, PASSWORD = "bare", "password"


class Asker:
    def __init__(self) -> None:
        self.client: paho.Client
        self._answers: asyncio.Queue[float] = asyncio.Queue()

    def on_message(self, *_: object) -> None:
        self._answers.put_nowait(time.perf_counter())

    async def trips(self, count: int) -> list[float]:
        seconds = []
        for _ in range(count):
            started = time.perf_counter()
            self.client.publish(down_topic(BOARD), FRAME)
            seconds.append(await self._answers.get() - started)
        return seconds

    async def rate(self, count: int, at_once: int) -> float:
        started = time.perf_counter()
        await asyncio.gather(*(self.trips(count // at_once) for _ in range(at_once)))
        return count // at_once * at_once / (time.perf_counter() - started)


@asynccontextmanager
async def open_asker(port: int, embedded: bool) -> AsyncIterator[Asker]:
    if embedded:
        # The product's own amqtt, which is faster than amqtt as it comes.
        from bridge.boards.broker import EmbeddedBroker

        broker = EmbeddedBroker(Login(user, PASSWORD) for user in (BRIDGE_USER, BOARD))
        await broker.listen(Address("127.0.0.1", port))
    asker = Asker()
    asker.client = await _connect(port, BRIDGE_USER, up_topic("+"), asker.on_message)
    yield asker


@asynccontextmanager
async def open_echo(port: int) -> AsyncIterator[paho.Client]:
    def echo(client: paho.Client, *_: object) -> None:
        client.publish(up_topic(BOARD), FRAME)

    yield await _connect(port, BOARD, down_topic(BOARD), echo)


async def _connect(
    port: int, user: str, topic: str, on_message: Callable[..., None]
) -> paho.Client:
    client, subscribed = paho.Client(CallbackAPIVersion.VERSION2, user), asyncio.Event()
    client.username_pw_set(user, PASSWORD)
    client.on_subscribe = lambda *_: subscribed.set()
    client.on_message = on_message
    client.connect("127.0.0.1", port, keepalive=0)
    client.subscribe(topic)
    wire = client.socket()
    assert isinstance(wire, socket.socket)
    wire.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def read() -> None:
        client.loop_read()
        if client.want_write():
            client.loop_write()

    asyncio.get_running_loop().add_reader(wire, read)
    await subscribed.wait()
    return client


@contextmanager
def bare(port: int, *, embedded: bool) -> Iterator[Worker]:
    """An `Asker`, with its echo in another process."""
    with worker(open_asker, port, embedded) as asker, worker(open_echo, port):
        yield asker


@contextmanager
def broker_port(folder: Path, *, embedded: bool) -> Iterator[int]:
    """A free port for an embedded broker, or that of a new Mosquitto with TCP_NODELAY."""
    if embedded:
        yield free_port()
        return
    folder.mkdir(parents=True)
    mosquitto = Mosquitto("mosquitto", folder)
    mosquitto.start()
    try:
        yield mosquitto.port
    finally:
        mosquitto.kill()
