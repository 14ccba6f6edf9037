"""An older and a faulty firmware, a bridge to chat with, and a link that loses frames."""

import asyncio
import contextlib
import random

from bridge.boards import image
from bridge.chat.terminal import PERSON
from bridge.cli.wiring import open_bridge
from bridge.flash.bundle import SLOT, make_bundle
from tests.links.support import Peer, packet, until

PUMP = "devices:\n  pump: {kind: relay, board: shed, pin: 15, active_low: true}\n"
APP = (image.ROOT / "app.py").read_bytes()
HANG = b"while True:\n    pass\n"


def old_bundle(config, board, secrets):
    """As an earlier pintalk would have flashed it: two modules differ, and one is gone since."""
    bundle = make_bundle(config, board, secrets)
    for name in ("__init__", "output"):
        bundle.pop(f"{SLOT}firmware/{name}.mpy", None)
    return bundle | {
        f"{SLOT}build.txt": b"an earlier one",
        f"{SLOT}firmware/__init__.py": b'VERSION = "0.0.9"\n',
        f"{SLOT}firmware/output.py": (image.ROOT / "output.py").read_bytes() + b"\n",
        f"{SLOT}firmware/gone.py": b"",
    }


def with_app(source):
    """Stands for `make_image` in a bridge whose firmware has this app.py."""

    def make_image(*args):
        files = image.make_image(*args)
        files.pop("firmware/app.mpy", None)
        return files | {"firmware/app.py": source}

    return make_image


def slot(board, name):
    home = f"pintalk/{name}/"
    return {path[len(home) :]: it for path, it in board.files().items() if path.startswith(home)}


class Chat:
    def __init__(self, bridge):
        self.bridge, self.fleet, self.notices = bridge, bridge.fleet, []
        wording = bridge.conversation.wording
        bridge.engine.hub.notices.connect(
            lambda it: self.notices.append(wording.notes(it.notes, "en"))
        )

    @classmethod
    @contextlib.asynccontextmanager
    async def open(cls, config, secrets, data, simulated=False):
        async with open_bridge(config, secrets, config.catalog, data, simulated=simulated) as it:
            yield cls(it)

    async def online(self, timeout=60):
        await asyncio.wait_for(self.fleet.wait_online(), timeout)

    async def say(self, text, person=PERSON):
        return (await self.bridge.conversation.say(person, text)).body

    async def insist(self, text, words, timeout=60):
        """The first reply with these words. A refusal comes at once, and must not hog the loop."""
        async with asyncio.timeout(timeout):
            while words not in (said := await self.say(text)):
                await asyncio.sleep(0.1)
        return said

    async def hear(self, *words, timeout=90):
        """The first notice that has any of these words."""
        try:
            return await until(
                lambda: next((it for it in self.notices if any(w in it for w in words)), None),
                timeout,
            )
        except TimeoutError:
            raise AssertionError(f"No {words} in {self.notices}") from None

    async def verdict(self, timeout=90):
        return await self.hear("is updated", "has failed", timeout=timeout)


class LossyRelay:
    """Between a board and its broker. It drops, repeats, damages and records messages."""

    def __init__(self, broker_port, loss):
        self.loss, self.lost, self.capture = loss, 0, b""
        self._broker_port, self._rng, self._writers = broker_port, random.Random(1), []

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._join, "127.0.0.1", 0)
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *error):
        self._server.close()
        self.hang_up()

    def hang_up(self):
        for writer in self._writers:
            writer.transport.abort()

    async def _join(self, reader, writer):
        self._writers.append(writer)
        with contextlib.suppress(OSError):
            broker = Peer(*await asyncio.open_connection("127.0.0.1", self._broker_port))
            board = Peer(reader, writer)
            self._writers.append(broker.writer)
            await asyncio.gather(self._carry(board, broker), self._carry(broker, board))
        writer.close()

    async def _carry(self, source, sink):
        while found := await source.packet():
            kind, body = found
            copies = [body]
            if kind == 0x30:
                self.capture += body + b"\n"
                if self._rng.random() < self.loss:
                    self.lost += 1
                    copies = self._rng.choice(
                        [[], [], [body, body], [body[:-9] + b"A" + body[-8:]]]
                    )
            if not sink.writer.is_closing():
                sink.send(b"".join(packet(kind, copy) for copy in copies))
        sink.writer.close()
