"""What the engine needs from whatever carries the devices: our boards, and other makers' gear."""

from collections.abc import Awaitable, Mapping
from typing import Protocol

from bridge.devices.backend import Backend
from bridge.devices.reports import Answer


class Devices(Backend, Protocol):
    @property
    def generation(self) -> int:
        """Rises with each stop."""

    def resume(self) -> Awaitable[Mapping[str, Answer]]: ...
