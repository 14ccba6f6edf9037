"""A pin that is high or low."""

from bridge.devices import Driver, options

GPIO = Driver(
    "gpio",
    kinds=("led", "relay"),
    firmware=("gpio",),
    options={"pin": options.pin("output", "Its GPIO, or LED."), "active_low": options.ACTIVE_LOW},
)
