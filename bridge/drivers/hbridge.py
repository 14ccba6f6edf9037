"""A DC motor that can reverse, on an H-bridge such as the DRV8833 or L298N."""

from collections.abc import Iterator, Sequence

from bridge.devices import Board, Device, Driver, Option, Trait, options
from bridge.devices.driver import Problem
from bridge.forms import keys
from bridge.forms.shapes import Scalar

_PAUSE = keys.duration(0.05, 10)


def check(device: Device, board: Board, earlier: Sequence[Device]) -> Iterator[Problem]:
    if device.device_class.open_positions:
        yield Problem(
            "class",
            "Closing it would only switch it off, as nothing tells a motor where its ends are."
            " Remove this, and write scenes such as `motor on NAME direction=reverse for=8s`.",
        )


HBRIDGE = Driver(
    "hbridge",
    kinds=("motor",),
    firmware=("hbridge", "pwm", "gpio"),
    also=("drv8833", "drv8871", "l298n", "l9110", "mx1508"),
    traits={Trait.LEVEL, Trait.REVERSES},
    options={
        "pins": options.pins("pwm", "IN1", "IN2"),
        "pause": Option(
            Scalar(lambda text: round(_PAUSE.convert(text) * 1000), _PAUSE.shape),
            "How long a motor coasts before it reverses.",
            guards=True,
            default=300,
            sent=True,
        ),
    },
    check=check,
    hertz=1000,
    state=options.while_on("direction", "forward"),
)
