"""The command for an output that has a `thermostat`, whatever its kind."""

import re
from dataclasses import dataclass
from typing import Annotated

from bridge.commands.arguments import AnyDevice, Range
from bridge.commands.declare import command
from bridge.commands.devices import Move, Trait
from bridge.commands.text import fold


@dataclass(frozen=True)
class Target(Range):
    """A number in the sensor's unit, which people often type after it."""

    def read(self, name: str, value: object) -> float:
        if isinstance(value, str):
            value = re.sub(r"(?<=[0-9]) ?(°c?|c|%|度|ppm)$", "", fold(value))
        return super().read(name, value)


@command(
    "thermostat set",
    ja="サーモスタットの目標値を変えてオンにする",
    hint="target is in the unit of the device's sensor. The device's own off ends it",
    effect="moves",
    takes_for=True,
    needs=Trait.THERMOSTAT,
)
def thermostat_set(device: AnyDevice, target: Annotated[float, Target()]) -> Move:
    """Switch a thermostat on, with a new target"""
    return Move("on", target=target)
