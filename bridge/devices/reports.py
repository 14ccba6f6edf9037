"""What the boards tell the engine."""

from dataclasses import dataclass
from typing import Literal

from bridge.commands import DeviceState, Note

Cause = Literal[
    # Switched off:
    "timer", "max_on", "link_loss", "stop", "settings", "off_when", "sensor_failed", "fault",
    # Switched on, or not after all:
    "boot", "resume", "returned", "not_returned",
    # A thermostat, which stays on:
    "thermostat", "max_on_rest", "probe_failed", "probe_back",
    # Its state could not be written to flash:
    "unsaved",
]  # fmt: skip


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
    cause: Cause | None = None
    """What the board did without a command for it. `state` is the present one, and may be later."""
    fact: int | str | None = None
    """For `off_when` and `sensor_failed`, which condition. For `not_returned`, what forbade it.
    For `timer`, the milliseconds since it was asked, where that is known."""
    count: int = 1
    missed: bool = False
    """It happened, `count` times, while the board was out of reach."""


@dataclass(frozen=True)
class PresenceChanged:
    board: str
    presence: Presence
    rebooted: bool = False
    """It has restarted since this bridge last saw it, so its outputs are idle."""


Event = StateChanged | PresenceChanged
