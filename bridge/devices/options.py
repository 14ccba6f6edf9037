"""The keys that a kind or a driver adds to its devices, and those that several drivers share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from bridge.forms import keys
from bridge.forms.shapes import Key, PinList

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
    shared: bool = False
    """Whether devices with the same driver may have the same pin or address."""


class Address(Option):
    """The key `address` of a chip on its board's I2C bus."""


def pin(use: PinUse, about: str = "Its GPIO.") -> Option:
    return Option(keys.PIN, about, required=True, sent=True, pin=use)


def pins(use: PinUse, *roles: str, optional: int = 0) -> Option:
    """One GPIO for each role, of which the last few may be left out."""
    form = PinList(keys.GPIO, roles=roles, optional=optional)
    return Option(form, f"Its GPIOs: {form.example}.", required=True, sent=True, pin=use)


def address(*possible: int, shared: bool = False) -> Address:
    """The first is the chip's usual one."""
    form = keys.i2c_address(possible)
    return Address(form, "Its I2C address.", default=possible[0], sent=True, shared=shared)


def any_pin(use: PinUse) -> Option:
    about = "Its GPIO, LED, or an expander's pin such as bank.0."
    return Option(keys.ANY_PIN, about, required=True, sent=True, pin=use)


def while_on(key: str, default: Any = None) -> Callable[[Any, Mapping[str, Any]], dict[str, Any]]:
    """A `Driver.state` with one argument of the present run. The board reports the last one's."""
    return lambda device, report: (
        {key: value} if report["on"] and (value := report.get(key, default)) is not None else {}
    )


ACTIVE_LOW = Option(keys.FLAG, "A low pin means on.", guards=True, default=False, sent=True)
MEASURE = Option(keys.NAME, "What a one-value sensor measures.")
UNIT = Option(keys.UNIT, "The unit of a reading that has a `scale`.")
"""On any other sensor it would relabel a reading without converting it."""
