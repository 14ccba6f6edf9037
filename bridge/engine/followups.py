"""What became of a move that got no answer."""

import asyncio
from collections.abc import Callable, Container

from bridge.commands import Note, Notice
from bridge.config import Device
from bridge.devices.describe import describe
from bridge.devices.reports import Answer
from bridge.engine.devices import Devices

_RETRY = 1


class FollowUps:
    """The board is asked, since a short outage passes with no event, and so does an idle pin."""

    def __init__(self, fleet: Devices, tell: Callable[[Notice], None]) -> None:
        self._fleet = fleet
        self._tell = tell
        self._asking: dict[str, asyncio.Task[None]] = {}

    def ended(self, device: Device, answer: Answer, place: str | None) -> None:
        """Call it with the end of every move."""
        if answer.status == "refused":
            return
        if earlier := self._asking.pop(device.name, None):
            earlier.cancel()
        if answer.state is None:
            self._asking[device.name] = asyncio.create_task(self._ask(device, place))

    async def _ask(self, device: Device, place: str | None) -> None:
        while True:
            await self._fleet.wait_online(device.board)
            answer = await self._fleet.read(device.name)
            if answer.status == "done":
                break
            await asyncio.sleep(_RETRY)
        del self._asking[device.name]
        state = describe(device, answer.state)
        self._tell(Notice((Note("followed_up", device=device.name, state=state),), place))

    def keep_only(self, devices: Container[str]) -> None:
        for name in [name for name in self._asking if name not in devices]:
            self._asking.pop(name).cancel()

    def close(self) -> None:
        for task in self._asking.values():
            task.cancel()
