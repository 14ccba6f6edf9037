"""Links over MQTT: one connection to the broker for all the boards."""

import asyncio
from collections.abc import Callable, Container

from bridge.boards.link import guarded
from bridge.boards.mqtt_client import MqttClient
from bridge.boards.topics import down_topic, up_topic, user_of
from bridge.devices.broker import Message

MAX_FRAME = 4096


class Connection:
    """`refused` holds the users that the broker has turned away, where we can know that."""

    def __init__(self, client: MqttClient, refused: Container[str] = ()) -> None:
        self.client = client
        self.refused = refused
        self._links: dict[str, MqttLink] = {}
        client.listen(up_topic("+"), self._received)
        client.watch(self._changed)

    def attach(self, link: "MqttLink") -> None:
        self._links[up_topic(link.user)] = link
        if self.client.up:
            asyncio.get_running_loop().call_soon(link.changed, True)
        self.client.start()

    def detach(self, link: "MqttLink") -> None:
        self._links.pop(up_topic(link.user), None)

    async def close(self) -> None:
        self._links.clear()
        await self.client.close()

    def _received(self, message: Message) -> None:
        link = self._links.get(message.topic)
        if link and not message.retained and 0 < len(message.payload) <= MAX_FRAME:
            link.received(message.payload)

    def _changed(self, up: bool) -> None:
        for link in list(self._links.values()):
            link.changed(up)


class MqttLink:
    """One board's share of the connection."""

    window = None

    def __init__(self, connection: Connection, board: str) -> None:
        self.user = user_of(board)
        self._connection = connection
        self._board = board
        self._topic = down_topic(self.user)

    @property
    def trouble(self) -> str | None:
        if self.user in self._connection.refused:
            return (
                "It has the wrong key: it was flashed with another PINTALK_SECRET. Copy the .env "
                f"that it was flashed with, or run `pintalk flash {self._board}`."
            )
        return self._connection.client.trouble

    def start(self, on_frame: Callable[[bytes], None], on_change: Callable[[bool], None]) -> None:
        self._on_frame, self._on_change = on_frame, on_change
        self._connection.attach(self)

    def send(self, frame: bytes) -> bool:
        return self._connection.client.publish(self._topic, frame)

    async def close(self) -> None:
        self._connection.detach(self)

    def received(self, frame: bytes) -> None:
        guarded(self._on_frame, frame)

    def changed(self, up: bool) -> None:
        guarded(self._on_change, up)
