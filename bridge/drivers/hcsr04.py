"""The HC-SR04 ultrasonic range finder."""

from bridge.devices import Driver, options

HCSR04 = Driver(
    "hcsr04",
    kinds=("sensor",),
    firmware=("hcsr04",),
    options={
        "pin": options.pin("output", "The trigger pin of an hcsr04."),
        "echo_pin": options.pin("input", "The echo pin of an hcsr04."),
        "measure": options.MEASURE,
    },
    measures={"distance": "cm"},
)
