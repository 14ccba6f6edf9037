"""Anything that is read and never moved."""

from typing import Annotated

from bridge.commands import Trait, command
from bridge.commands.arguments import Text
from bridge.devices import Control, Kind

Sensor = Annotated[str, Text("device", "sensor")]


@command("sensor read", ja="センサーの値を読む", effect="reads")
def sensor_read(device: Sensor, measure: Annotated[str, Text("measure")] | None = None) -> None:
    """Read a sensor"""


SENSOR = Kind(
    "sensor",
    noun={"en": "a sensor", "ja": "センサー"},
    traits={Trait.READS},
    classes=(None, "door", "motion", "button", "leak"),
    commands=(sensor_read,),
    controls={Control.READ: (sensor_read, "measure")},
)
