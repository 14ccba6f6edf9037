"""Anything that is read and never moved."""

from collections.abc import Iterator
from typing import Annotated

from bridge.commands import Trait, command
from bridge.commands.arguments import Text
from bridge.devices import Control, Device, Kind, Option
from bridge.devices.driver import Problem
from bridge.forms import keys
from bridge.forms.errors import hint
from bridge.forms.shapes import OneOrNamed, TwoPoints

Sensor = Annotated[str, Text("device", "sensor")]


@command("sensor read", ja="センサーの値を読む", effect="reads")
def sensor_read(device: Sensor, measure: Annotated[str, Text("measure")] | None = None) -> None:
    """Read a sensor"""


CORRECTIONS = {
    "offset": Option(OneOrNamed(keys.NUMBER), "What to add to a reading."),
    "calibration": Option(
        OneOrNamed(TwoPoints(keys.NUMBER, "[[reads, should be], [reads, should be]]")),
        "Two readings, each with what it should have been.",
    ),
}


def check(device: Device) -> Iterator[Problem]:
    measures = list(device.measures)
    for key in CORRECTIONS:
        if (correction := device.options[key]) is None or not measures:
            continue
        if device.has(Trait.BINARY):
            yield Problem(key, "This input is only on or off. Remove it.")
        elif isinstance(correction, dict):
            for unknown in (measure for measure in correction if measure not in measures):
                yield Problem(key, f"It measures no `{unknown}`. {hint(unknown, measures)}")
        elif len(measures) > 1:
            fix = f"Write it like `{key}: {{{measures[0]}: ...}}`."
            yield Problem(key, f"It has several measures, so say which. {fix}")


SENSOR = Kind(
    "sensor",
    noun={"en": "a sensor", "ja": "センサー"},
    traits={Trait.READS},
    classes=(None, "door", "motion", "button", "leak"),
    options=CORRECTIONS,
    check=check,
    commands=(sensor_read,),
    controls={Control.READ: (sensor_read, "measure")},
)
