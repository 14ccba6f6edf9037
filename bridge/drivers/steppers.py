"""Stepper motors: on a ULN2003, or behind a driver with STEP and DIR pins."""

from collections.abc import Mapping
from typing import Any

from bridge.devices import Device, Driver, Option, options
from bridge.forms import keys


def state(device: Device, report: Mapping[str, Any]) -> dict[str, Any]:
    def percent(key: str) -> int:
        """0 and 100 are kept for the very ends."""
        steps, travel = report.get(key, 0), device.options["travel"]
        rounded: int = round(100 * steps / travel)
        return min(99, max(1, rounded)) if 0 < steps < travel else rounded

    flags = {key: report.get(key, False) for key in ("moving", "lost")}
    return {"percent": percent("place"), "target": percent("goal"), **flags}


def _options(pins: Option, speed: int, fastest: int) -> dict[str, Option]:
    return {
        "pins": pins,
        "travel": Option(
            keys.whole(1, 10**7),
            "How many steps it is from closed to open.",
            required=True,
            sent=True,
        ),
        "speed": Option(keys.whole(1, fastest), "Steps a second.", default=speed, sent=True),
        "reverse": Option(
            keys.FLAG, "It opens by turning the other way.", default=False, sent=True
        ),
    }


ULN2003 = Driver(
    "uln2003",
    kinds=("stepper",),
    firmware=("uln2003", "stepper"),
    also=("28byj48",),
    options=_options(options.pins("output", "IN1", "IN2", "IN3", "IN4"), 500, 1000),
    state=state,
)
STEPDIR = Driver(
    "stepdir",
    kinds=("stepper",),
    firmware=("stepdir", "stepper"),
    also=("step/dir", "a4988", "drv8825", "tmc2208", "tmc2209"),
    options=_options(options.pins("output", "STEP", "DIR", "ENABLE", optional=1), 400, 4000),
    state=state,
)
