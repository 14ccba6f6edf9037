"""What the fakes share: outputs with a timer, readings, and losing the network or the power."""

import asyncio
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from bridge.commands import Trait
from bridge.devices import Device
from bridge.devices.broker import Broker, Message

_AT_REST = {"voltage": 100.0, "temperature": 22.0, "humidity": 50.0, "pressure": 1013.0}


@dataclass
class Output:
    dims: bool
    has_color: bool
    on: bool = False
    level: int = 100
    rgb: tuple[int, ...] = (255, 255, 255)
    timer: asyncio.TimerHandle | None = None

    def after(self, seconds: float | None, then: Callable[[], None] = lambda: None) -> None:
        """Replace its timer. None leaves it with none."""
        if self.timer:
            self.timer.cancel()
        loop = asyncio.get_running_loop()
        self.timer = None if seconds is None else loop.call_later(seconds, then)


class FakeGear:
    ADDRESS = "channel"
    """The option that tells its outputs apart."""

    def __init__(self, devices: Sequence[Device], broker: Broker) -> None:
        self.devices = devices
        self.broker = broker
        self.topic: str = devices[0].options.get("topic", "")
        self.cut = False
        """While set it hears and says nothing."""
        self.heard: list[tuple[str, str]] = []
        """The last commands that reached it."""
        self.outputs = {
            device.options.get(self.ADDRESS): Output(
                device.has(Trait.LEVEL), device.has(Trait.COLOR)
            )
            for device in devices
            if device.has(Trait.ON_OFF)
        }
        self.readings: dict[str, float | None] = {
            measure: _AT_REST.get(measure, 0.0) for device in devices for measure in device.measures
        }
        self.start()

    def start(self) -> None:
        """Subscribe, and announce itself."""

    def announce(self) -> None:
        """What it says whenever it has connected."""

    def sensed(self) -> None:
        """A reading has changed."""

    def output(self, device: Device) -> Output:
        return self.outputs[device.options.get(self.ADDRESS)]

    def set_reading(self, measure: str, value: float | None) -> None:
        self.readings[measure] = value
        self.sensed()

    def reboot(self) -> None:
        """As they leave the factory, all three come back as they were, but for their timers."""
        self.close()
        self.announce()

    def close(self) -> None:
        for output in self.outputs.values():
            output.after(None)

    def listen(self, topics: str, obey: Callable[[str, str], None]) -> None:
        def heard(message: Message) -> None:
            if not self.cut:
                command = message.topic, message.payload.decode(errors="replace")
                self.heard = [*self.heard[-99:], command]
                obey(*command)

        self.broker.listen(topics, heard)

    def say(self, topic: str, payload: Any, *, retain: bool = False) -> None:
        if not self.cut:
            text = payload if isinstance(payload, str) else json.dumps(payload)
            self.broker.publish(topic, text, retain=retain)
