"""What a device can be asked to do, and what a board says about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["led", "relay", "motor", "servo", "buzzer", "sensor"]

LONGEST_RUN = 5 * 86400
"""Seconds. A board cannot compare ticks that are more than 2^29 ms (6.2 days) apart."""


@dataclass(frozen=True)
class Move:
    """One change to one output. The board works out `toggle` and `adjust` from its own state.

    | op | Uses | Meaning |
    |---|---|---|
    | on, off, toggle | level | `on` without a level returns to the last. Each replaces the timer |
    | set | level, color | Turns it on, or off at level 0. Keeps the timer |
    | adjust | by | Adds a signed amount to the level, which is 0 while off. Keeps the timer |
    | blink | times, interval | `interval` seconds lit, as long dark; ends off |
    | beep | times, tone | Ends off |
    | angle | angle | A servo |

    `duration` is the `for` of a command, in seconds: the board starts a new timer. Without
    `times`, a blink or a beep goes on for that long, or else blinks three times or beeps once.
    """

    op: Literal["on", "off", "toggle", "set", "adjust", "blink", "beep", "angle"]
    level: int | None = None
    color: str | None = None
    by: int | None = None
    times: int | None = None
    interval: float | None = None
    tone: int | None = None
    angle: float | None = None
    duration: float | None = None

    @property
    def switches_off(self) -> bool:
        return self.op == "off" or self.level == 0


@dataclass(frozen=True)
class DeviceState:
    """A device as its board last reported it. What does not apply to its kind is None."""

    on: bool | None = None
    level: int | None = None
    color: str | None = None
    angle: float | None = None
    """As commanded. None after a reboot: a servo cannot report where it is."""
    remaining: float | None = None
    """Seconds until the board switches it off, at the time of the report."""
    capped: bool = False
    """Whether that end is `max_on` rather than a `for`."""
    readings: Mapping[str, float] = field(default_factory=dict)
    """By the names in `Device.measures`, scaled. Empty when the sensor has failed."""
    failed: bool = False
    age: float = 0.0
    """Seconds since the report."""
