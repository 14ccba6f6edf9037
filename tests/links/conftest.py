import asyncio

import pytest

from tests.fakes.mosquitto import mosquitto  # noqa: F401
from tests.links.support import Peer, connect


@pytest.fixture
async def dial():
    """Connects to a broker on loopback. Given a login, `code` is the broker's answer to it."""
    peers = []

    async def dial(port, **login):
        peer = Peer(*await asyncio.open_connection("127.0.0.1", port))
        peers.append(peer)
        if login:
            peer.send(connect(**login))
            peer.code = (await peer.packet())[1][1]
        return peer

    yield dial
    for peer in peers:
        peer.writer.transport.abort()
