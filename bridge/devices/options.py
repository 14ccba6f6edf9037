"""The keys that a kind or a driver adds to its devices, and those that several drivers share."""

from dataclasses import dataclass
from typing import Any, Literal

from bridge.forms import keys
from bridge.forms.shapes import Key

PinUse = Literal["output", "pwm", "input", "analog"]


@dataclass(frozen=True)
class Option(Key):
    default: Any = None
    required: bool = False
    sent: bool = False
    """Whether the board needs it. One that is None or false is left out of the settings."""
    pin: PinUse | None = None
    """What is done with the pin, or list of pins, that it holds."""
    names: str | None = None
    """Its entries are the values of any parameter of the type `Text(names)`."""


def pin(use: PinUse, about: str = "Its GPIO.") -> Option:
    return Option(keys.PIN, about, required=True, sent=True, pin=use)


ACTIVE_LOW = Option(keys.FLAG, "A low pin means on.", guards=True, default=False, sent=True)
MEASURE = Option(keys.NAME, "What a one-value sensor measures.")
