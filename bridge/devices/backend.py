"""All that the engine asks of whatever carries devices: our boards, or other makers' gear."""

from collections.abc import Awaitable, Callable
from typing import Protocol

from bridge.commands import DeviceState, Move, Note
from bridge.devices.reports import Answer, Event, Presence


class Backend(Protocol):
    """A `target` is a device's name. A `board` is its `Device.board`."""

    def start(self) -> None: ...

    async def close(self) -> None: ...

    def subscribe(self, callback: Callable[[Event], None]) -> None: ...

    def presence(self, board: str) -> Presence: ...

    def state(self, target: str) -> DeviceState | None: ...

    async def wait_online(self, *boards: str) -> None: ...

    async def move(self, target: str, move: Move) -> Answer: ...

    async def read(self, target: str) -> Answer: ...

    def stop(self) -> Awaitable[dict[str, Answer]]:
        """By board. One that is not `done` switches off as soon as it is reached again."""

    def standing(self) -> tuple[Note, ...]:
        """The switch-offs that it still owes, for `status` and `jobs`."""
