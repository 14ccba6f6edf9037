"""Fakes of other makers' gear, on a broker in memory. So a simulation reaches no real plug."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace

from bridge.backends.fakes.base import FakeGear
from bridge.commands import DeviceState, Trait
from bridge.config import Config, Device
from bridge.devices.broker import Message
from bridge.devices.subscriptions import Subscriptions
from bridge.devices.via import Gear, Host, Via, Wanted


class MemoryBroker:
    up = True
    trouble = None

    def __init__(self) -> None:
        self._subscriptions = Subscriptions()
        self._retained: dict[str, Message] = {}

    def start(self) -> None:
        pass

    def publish(self, topic: str, payload: bytes | str, *, retain: bool = False) -> bool:
        message = Message(topic, payload.encode() if isinstance(payload, str) else payload)
        if retain:
            self._retained[topic] = replace(message, retained=True)
        asyncio.get_running_loop().call_soon(self._subscriptions.deliver, message)
        return True

    def listen(self, topics: str, callback: Callable[[Message], None]) -> Callable[[], None]:
        newcomer = Subscriptions()
        newcomer.add(topics, callback)
        for message in self._retained.values():
            asyncio.get_running_loop().call_soon(newcomer.deliver, message)
        return self._subscriptions.add(topics, callback)

    def watch(self, callback: Callable[[bool], None]) -> Callable[[], None]:
        return lambda: None


class SimulatedGear:
    def __init__(self) -> None:
        self.broker = MemoryBroker()
        self.fakes: dict[str, FakeGear] = {}

    def configure(self, config: Config) -> None:
        """A fake that is kept keeps its outputs as they are."""
        before, self.fakes = self.fakes, {}
        for name, devices in config.targets_by_board.items():
            if name not in config.boards:
                make = config.declared.vias[str(devices[0].via)].fake or FakeGear
                self.fakes[name] = make(devices, self.broker)
        for name, old in before.items():
            old.cut = True
            if new := self.fakes.get(name):
                new.outputs |= {key: old.outputs[key] for key in new.outputs.keys() & old.outputs}
                new.readings |= {
                    key: old.readings[key] for key in new.readings.keys() & old.readings
                }

    def stand_in(self, via: Via) -> Via:
        """A via with no fake of its own might call the real thing, so none of its code runs."""

        def gear(devices: Sequence[Device], host: Host) -> Gear:
            return _StandIn(devices, host, lambda: self.fakes[devices[0].board], via)

        return via if via.fake else replace(via, gear=gear)

    def close(self) -> None:
        for fake in self.fakes.values():
            fake.close()


class _StandIn(Gear):
    def __init__(
        self, devices: Sequence[Device], host: Host, fake: Callable[[], FakeGear], via: Via
    ) -> None:
        super().__init__(devices, host)
        self._fake, self._via = fake, via

    async def read(self, device: Device) -> DeviceState:
        if (fake := self._fake()).cut:
            raise ConnectionError
        if device.has(Trait.READS):
            found = {name: fake.readings[name] for name in device.measures}
            readings = {name: value for name, value in found.items() if value is not None}
            return DeviceState(readings=readings) if readings == found else DeviceState(failed=True)
        output = fake.output(device)
        level = output.level * output.on if output.dims else None
        color = f"#{bytes(output.rgb).hex()}" if output.has_color else None
        return DeviceState(output.on, level, color)

    async def switch(self, device: Device, wanted: Wanted) -> DeviceState:
        await self.read(device)
        output = self._fake().output(device)
        output.on, output.level = wanted.on, wanted.level or output.level
        output.rgb = tuple(bytes.fromhex(wanted.color[1:])) if wanted.color else output.rgb
        timed = wanted.seconds and wanted.seconds <= self._via.longest_timer
        return replace(await self.read(device), remaining=wanted.seconds if timed else None)
