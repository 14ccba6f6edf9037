"""A pin that is high or low."""

from bridge.devices import Driver, options

GPIO = Driver(
    "gpio",
    kinds=("led", "relay"),
    firmware=("gpio",),
    options={"pin": options.any_pin("output"), "active_low": options.ACTIVE_LOW},
)
