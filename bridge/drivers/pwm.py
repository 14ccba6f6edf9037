"""A dimmed LED, or a motor behind a transistor."""

from bridge.devices import Driver, Trait, options

PWM = Driver(
    "pwm",
    kinds=("led", "motor"),
    firmware=("pwm", "gpio"),
    traits={Trait.LEVEL},
    options={"pin": options.pin("pwm"), "active_low": options.ACTIVE_LOW},
    hertz=1000,
)
