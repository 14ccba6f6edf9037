"""What all gear on MQTT has in common: listening, and waiting for the message that proves it."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from bridge.devices.broker import Broker, JsonReader, Message
from bridge.devices.device import Device
from bridge.devices.via import Gear, Host

Json = dict[str, Any]

RESEND = 0.8


class MqttGear(Gear):
    def __init__(self, devices: Sequence[Device], host: Host) -> None:
        super().__init__(devices, host)
        self.topic: str = devices[0].options["topic"]
        self.json = JsonReader()
        self.retained_commands: set[str] = set()
        self._waiting: list[tuple[Callable[[Json], object], asyncio.Future[Json]]] = []
        self._undo: list[Callable[[], None]] = []

    def attach(self, broker: Broker) -> None:
        self._broker = broker

    def close(self) -> None:
        while self._undo:
            self._undo.pop()()

    def listen(self, topics: str, callback: Callable[[Message], None]) -> None:
        self._undo.append(self._broker.listen(topics, callback))

    def beware_retained(self, topics: str) -> None:
        """A command that someone left on the broker is obeyed again at each reconnection."""

        def heard(message: Message) -> None:
            if message.retained and len(self.retained_commands) < 20:
                self.retained_commands.add(message.topic)
                self.host.warn(_retained(message.topic))

        self.listen(topics, heard)

    async def inspect(self, device: Device) -> list[str]:
        return [_retained(topic) for topic in sorted(self.retained_commands)]

    def send(self, topic: str, payload: str) -> None:
        if not self._broker.publish(topic, payload):
            raise ConnectionError("the broker is not connected")

    async def ask(
        self, topic: str, payload: str, answers: Callable[[Json], object], *, once: bool = False
    ) -> Json:
        """Send until a later message comes that `answers` is true of. What starts goes `once`."""
        with self.expecting(answers) as answer:
            while not answer.done():
                self.send(topic, payload)
                await asyncio.wait([answer], timeout=None if once else RESEND)
            return answer.result()

    @contextmanager
    def expecting(self, answers: Callable[[Json], object]) -> Iterator[asyncio.Future[Json]]:
        entry = answers, asyncio.get_running_loop().create_future()
        self._waiting.append(entry)
        try:
            yield entry[1]
        finally:
            self._waiting.remove(entry)

    def answer(self, data: Json) -> None:
        """Offer a fresh message to whoever waits for one."""
        for answers, future in self._waiting:
            if not future.done() and answers(data):
                future.set_result(data)


def _retained(topic: str) -> str:
    return (
        f"The broker holds a retained command on {topic[:100]!r}, which is obeyed again after"
        " every power cut. Clear it by publishing an empty retained message there."
    )
