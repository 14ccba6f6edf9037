"""A passive piezo, whose tone is its PWM frequency."""

from bridge.devices import Driver, options

BUZZER = Driver(
    "buzzer",
    kinds=("buzzer",),
    firmware=("buzzer", "pwm", "gpio"),
    options={"pin": options.pin("pwm"), "active_low": options.ACTIVE_LOW},
)
