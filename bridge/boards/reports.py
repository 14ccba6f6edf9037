"""What the boards tell the engine."""

from dataclasses import dataclass
from typing import Literal

from bridge.commands import DeviceState, Note


@dataclass(frozen=True)
class Answer:
    """The end of one command. `refused` is certain that nothing happened; `unknown` is not."""

    status: Literal["done", "refused", "unknown"]
    state: DeviceState | None = None
    note: Note | None = None
    """Why, unless it is done."""


@dataclass(frozen=True)
class Presence:
    online: bool
    """Authenticated, answering heartbeats, holding our settings, and has reported its outputs."""
    trouble: Note | None = None
    """Why not, where more is known than silence: a wrong key, a busy port, refused settings."""


@dataclass(frozen=True)
class StateChanged:
    """A report on one target: after a command, a timer or a cut-off, or a sensor's reading."""

    device: str
    state: DeviceState
    cause: Literal["timer", "max_on", "link_loss", "stop", "settings"] | None = None
    """Why the board switched it off without a command for it."""


@dataclass(frozen=True)
class PresenceChanged:
    board: str
    presence: Presence
    rebooted: bool = False
    """It has restarted since this bridge last saw it, so its outputs are idle."""


Event = StateChanged | PresenceChanged
