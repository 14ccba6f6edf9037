"""What a board says of itself."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from bridge.boards import image
from bridge.commands import Note

_CAUSES = {
    "power": Note("reset_power"),
    "watchdog": Note("reset_watchdog"),
    "crash": Note("reset_crash"),
    "asked": Note("reset_asked"),
    "update": Note("reset_update"),
    "fallback": Note("reset_fallback"),
    "usb": Note("reset_usb"),
}


@dataclass(frozen=True)
class Health:
    firmware: str
    booted_at: float
    """Unix time."""
    reset_cause: Note
    signal: int | None
    """Wi-Fi's, in dBm."""
    update_waiting: bool
    """This bridge has another firmware than the one that the board runs."""

    @classmethod
    def of(cls, info: Mapping[str, Any]) -> Self:
        return cls(
            firmware=info["firmware"],
            booted_at=time.time() - info["up"],
            reset_cause=_CAUSES.get(info["cause"], Note("reset_other")),
            signal=info["signal"],
            update_waiting="build" in info and info["build"] != image.build(),
        )


@dataclass(frozen=True)
class LogEntry:
    starts_ago: int
    """0 for the present run of the firmware."""
    uptime: int
    text: str
