"""What the engine needs from whatever carries the devices: our boards, and other makers' gear."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Protocol

from bridge.commands import DeviceState, Move
from bridge.devices.reports import Answer, Event, Presence


class Devices(Protocol):
    @property
    def generation(self) -> int:
        """Rises with each stop."""

    def subscribe(self, callback: Callable[[Event], None]) -> None: ...

    def presence(self, board: str) -> Presence: ...

    def state(self, target: str) -> DeviceState | None: ...

    async def wait_online(self, *boards: str) -> None: ...

    async def move(self, target: str, move: Move) -> Answer: ...

    async def read(self, target: str) -> Answer: ...

    def stop(self) -> Awaitable[Mapping[str, Answer]]:
        """It has been sent when this returns. The answers are by board."""

    def resume(self) -> Awaitable[Mapping[str, Answer]]: ...
