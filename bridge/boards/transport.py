"""A link for every configured board, and the embedded broker where one is needed."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING

from bridge.boards.addresses import listen_address, outside_address, tls_context
from bridge.boards.keys import bridge_secret
from bridge.boards.link import Link
from bridge.boards.topics import BRIDGE_USER, all_logins, own_login, shared_login
from bridge.config import Board, Config, Secrets

if TYPE_CHECKING:
    from bridge.boards.mqtt_client import MqttClient


class Links(dict[str, Link]):
    broker_port: int | None = None
    """The embedded broker's, which `mqtt.listen` may have left to the system."""


@asynccontextmanager
async def open_links(config: Config, secrets: Secrets) -> AsyncIterator[Links]:
    """The links are not started yet. LinkError if the embedded broker cannot listen."""
    links = Links()
    async with AsyncExitStack() as stack:
        # Each kind imports its libraries only if a board needs them.
        if boards := [board for board in config.boards.values() if board.link == "mqtt"]:
            await _add_mqtt(links, boards, config, secrets, stack)
        if boards := [board for board in config.boards.values() if board.link == "serial"]:
            _add_serial(links, boards, stack)
        stack.push_async_callback(_close, links)
        yield links


def outside_client(
    config: Config, secrets: Secrets, will: tuple[str, str] | None = None
) -> "MqttClient":
    """For the broker of `mqtt.url`. It is not started yet."""
    from bridge.boards.mqtt_client import MqttClient

    address, secret = outside_address(config), secrets.get("PINTALK_SECRET")
    assert address
    login = shared_login(config, secrets) or (own_login(secret, BRIDGE_USER) if secret else None)
    return MqttClient(address, login, tls_context(config) if address.tls else None, will)


async def _add_mqtt(
    links: Links, boards: list[Board], config: Config, secrets: Secrets, stack: AsyncExitStack
) -> None:
    from bridge.boards.mqtt import Connection, MqttLink
    from bridge.boards.mqtt_client import MqttClient

    secret = bridge_secret(secrets)
    if config.mqtt.url:
        connection = Connection(outside_client(config, secrets))
    else:
        from bridge.boards.broker import EmbeddedBroker

        broker = EmbeddedBroker(all_logins(config, secret))
        await broker.listen(listen_address(config))
        stack.push_async_callback(broker.close)
        connection = Connection(
            MqttClient(broker.address, own_login(secret, BRIDGE_USER)), broker.refused
        )
        links.broker_port = broker.address.port
    stack.push_async_callback(connection.close)
    links.update({board.name: MqttLink(connection, board.name) for board in boards})


def _add_serial(links: Links, boards: list[Board], stack: AsyncExitStack) -> None:
    from bridge.boards.serial import SerialLink
    from bridge.boards.usb import Finder

    finder = Finder(reserved=(board.port for board in boards if board.port != "auto"))
    stack.push_async_callback(finder.close)
    links.update({board.name: SerialLink(board, finder) for board in boards})


async def _close(links: Mapping[str, Link]) -> None:
    await asyncio.gather(*(link.close() for link in links.values()))
