"""A link for every configured board, and the embedded broker where one is needed."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING

from bridge.boards.addresses import listen_address, outside_address, tls_context
from bridge.boards.keys import bridge_secret
from bridge.boards.link import Link
from bridge.boards.topics import BRIDGE_USER, own_login, shared_login, user_of
from bridge.config import Board, Config, Secrets

if TYPE_CHECKING:
    from bridge.boards.broker import EmbeddedBroker
    from bridge.boards.mqtt import Connection
    from bridge.boards.mqtt_client import MqttClient
    from bridge.boards.usb import Finder


class Links(dict[str, Link]):
    """Each kind of link imports its libraries, and opens what it shares, for its first board."""

    def __init__(self, stack: AsyncExitStack) -> None:
        self.broker_port: int | None = None
        """The embedded broker's, which `mqtt.listen` may have left to the system."""
        self._stack = stack
        self._secret = ""
        self._broker: EmbeddedBroker | None = None
        self._connection: Connection | None = None
        self._finder: Finder | None = None

    async def add(self, boards: Iterable[Board], config: Config, secrets: Secrets) -> None:
        """The links are not started yet. LinkError if the embedded broker cannot listen."""
        for board in boards:
            if board.link == "mqtt":
                self[board.name] = await self._mqtt(board, config, secrets)
            else:
                self[board.name] = self._serial(board)

    async def _mqtt(self, board: Board, config: Config, secrets: Secrets) -> Link:
        from bridge.boards.mqtt import MqttLink

        self._connection = self._connection or await self._connect(config, secrets)
        if self._broker:
            self._broker.admit(own_login(self._secret, user_of(board.name)))
        return MqttLink(self._connection, board.name)

    async def _connect(self, config: Config, secrets: Secrets) -> "Connection":
        from bridge.boards.mqtt import Connection
        from bridge.boards.mqtt_client import MqttClient

        self._secret = bridge_secret(secrets)
        if config.mqtt.url:
            connection = Connection(outside_client(config, secrets))
        else:
            from bridge.boards.broker import EmbeddedBroker

            login = own_login(self._secret, BRIDGE_USER)
            broker = EmbeddedBroker([login])
            await broker.listen(listen_address(config))
            self._stack.push_async_callback(broker.close)
            connection = Connection(MqttClient(broker.address, login), broker.refused)
            self._broker, self.broker_port = broker, broker.address.port
        self._stack.push_async_callback(connection.close)
        return connection

    def _serial(self, board: Board) -> Link:
        from bridge.boards.serial import SerialLink
        from bridge.boards.usb import Finder

        if self._finder is None:
            self._finder = Finder()
            self._stack.push_async_callback(self._finder.close)
        if board.port != "auto":
            self._finder.reserve(board.port)
        return SerialLink(board, self._finder)


@asynccontextmanager
async def open_links(config: Config, secrets: Secrets) -> AsyncIterator[Links]:
    async with AsyncExitStack() as stack:
        links = Links(stack)
        try:
            await links.add(config.boards.values(), config, secrets)
            yield links
        finally:
            await asyncio.gather(*(link.close() for link in links.values()))


def outside_client(
    config: Config, secrets: Secrets, will: tuple[str, str] | None = None
) -> "MqttClient":
    """For the broker of `mqtt.url`. It is not started yet."""
    from bridge.boards.mqtt_client import MqttClient

    address, secret = outside_address(config), secrets.get("PINTALK_SECRET")
    assert address
    login = shared_login(config, secrets) or (own_login(secret, BRIDGE_USER) if secret else None)
    return MqttClient(address, login, tls_context(config) if address.tls else None, will)
