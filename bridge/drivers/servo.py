"""A hobby servo's 50 Hz pulses."""

from bridge.devices import Driver, Option, options
from bridge.forms import keys

SERVO = Driver(
    "servo",
    kinds=("servo",),
    firmware=("servo", "pwm", "gpio"),
    options={
        "pin": options.pin("pwm"),
        "pulse_us": Option(
            keys.PULSES, "A servo's pulse at 0 and at 180 degrees.", default=(500, 2500), sent=True
        ),
    },
    hertz=50,
    state=lambda device, report: {"angle": round(report["angle"], 2)} if "angle" in report else {},
)
