"""A device's `thermostat` key. `firmware/thermostat.py` does the work."""

from typing import Annotated, Literal

from bridge.forms import keys, values
from bridge.forms.shapes import Key, Keys, Pair, Scalar, Section

DEFAULT_REACH = 5
"""How far `thermostat set` may take the target either way, without a `range`."""

_NUMBER = Scalar(values.number(-1e6, 1e6), {"type": "number"})
_BAND = Scalar(values.number(0.001, 1e6), {"type": "number", "exclusiveMinimum": 0})


class Thermostat(Section):
    sensor: Annotated[str, Key(keys.LINE, "A sensor on its board, like water or air.humidity.")]
    """Once loaded, the device's name alone."""
    target: Annotated[float, Key(_NUMBER, "The reading to keep, until `thermostat set`.")]
    band: Annotated[
        float, Key(_BAND, "It switches this far either side of the target.", guards=True)
    ] = 0.5
    mode: Annotated[
        Literal["heat", "cool"],
        Key(keys.one_of(("heat", "cool")), "Whether it raises or lowers the reading.", guards=True),
    ] = "heat"
    range: Annotated[
        tuple[float, float] | None,
        Key(Pair(_NUMBER, "[20, 28]"), "The targets that may be set.", guards=True),
    ] = None
    measure: str = ""
    unit: str = ""

    @property
    def limits(self) -> tuple[float, float]:
        low, high = sorted(self.range or (self.target - DEFAULT_REACH, self.target + DEFAULT_REACH))
        return round(low, 6), round(high, 6)


THERMOSTAT = Keys(Thermostat, ("sensor", "target"))
