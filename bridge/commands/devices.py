"""What a device can be asked to do, and what is reported about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

LONGEST_RUN = 5 * 86400
"""Seconds. A board cannot compare ticks that are more than 2^29 ms (6.2 days) apart."""


class Trait(StrEnum):
    """What the code asks about a device, in place of the name of its kind or driver."""

    OUTPUT = "output"
    """It is commanded, so it may have `confirm` and `allow`."""
    ON_OFF = "on_off"
    """It runs until it is switched off, by a command, a limit or a stop."""
    LEVEL = "level"
    COLOR = "color"
    REVERSES = "reverses"
    EFFECTS = "effects"
    LEARNS = "learns"
    """It can learn a code from a remote control."""
    THERMOSTAT = "thermostat"
    """Its on and off switch a thermostat, which switches the pin."""
    POSITION = "position"
    """It is moved to a place and stays there, through a stop too."""
    READS = "reads"
    BINARY = "binary"
    """Its one reading is on or off."""


@dataclass(frozen=True, init=False)
class Move:
    """One change to one output. Its kind chooses the `op` and `args`, and its driver obeys them.

    These mean the same for every kind. The device works out `toggle` and `adjust` from its state.

    | op | Uses | Meaning |
    |---|---|---|
    | on, off, toggle | level | `on` without a level returns to the last. Each replaces the timer |
    | set | level, color | Turns it on, or off at level 0. Keeps the timer |
    | adjust | by | Adds a signed amount to the level, which is 0 while off. Keeps the timer |

    `duration` is the `for` of a command, in seconds, and starts a new timer. After an `off` or a
    servo's move, the device then goes back to what it was. `fade` is a ramp to the new level, in
    seconds, and `target` is a thermostat's.
    """

    op: str
    args: Mapping[str, Any]
    duration: float | None

    def __init__(self, op: str, *, duration: float | None = None, **args: Any) -> None:
        """An argument that is None is left out."""
        given = {name: value for name, value in args.items() if value is not None}
        vars(self).update(op=op, args=given, duration=duration)

    def given(self, **args: Any) -> "Move":
        return Move(self.op, **{"duration": self.duration, **self.args, **args})

    @property
    def level(self) -> int | None:
        return self.args.get("level")

    @property
    def color(self) -> str | None:
        return self.args.get("color")


@dataclass(frozen=True)
class DeviceState:
    """A device as it was last reported. What belongs to a trait that it lacks is None."""

    on: bool | None = None
    level: int | None = None
    color: str | None = None
    remaining: float | None = None
    """Seconds until it is switched off, at the time of the report."""
    capped: bool = False
    """Whether that end is `max_on` rather than a `for`."""
    values: Mapping[str, Any] = field(default_factory=dict)
    """What only its kind has, under the names of its commands' arguments. And where they apply:

    | Key | Meaning |
    |---|---|
    | target, active, blind | A thermostat's target; it runs the output now; its sensor has failed |
    | waits | What keeps a thermostat from starting, such as `interlock` or `resting` |
    | held, held_by | `off_when` or `sensor_failed`, and the condition that holds it off |
    | back | Seconds until it goes back to what it was, after an `off`, a blink or a press |
    | fade, fade_to | Seconds left of a fade, and the level at its end |
    | stopped | A stop switched it off, and `resume` will start it |
    | fault | Its driver has failed, so `on` is None |
    | lost | It counts its place, and that count is no longer right |
    """
    readings: Mapping[str, float] = field(default_factory=dict)
    """By the names in `Device.measures`, scaled. Empty when the sensor has failed."""
    failed: bool = False
    age: float = 0.0
    """Seconds since the report."""

    @property
    def in_doubt(self) -> bool:
        """Whether it cannot say how it is: it has failed, or has lost count of its place."""
        return bool(self.failed or self.values.get("fault") or self.values.get("lost"))
