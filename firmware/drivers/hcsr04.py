"""An HC-SR04 ultrasonic range finder: centimetres."""

from firmware.drivers import Input

TIMEOUT_US = 30000
ROUND_TRIP_US_PER_CM = 58.3


class Driver(Input):
    BLOCKS = 2 * TIMEOUT_US // 1000

    def start(self) -> None:
        pin = self.machine.Pin
        self.trigger = pin(self.spec["pin"], pin.OUT, value=0)
        self.echo = pin(self.spec["echo_pin"], pin.IN)

    def sample(self) -> "list[float]":
        self.trigger.value(1)
        self.hardware.module("time").sleep_us(10)
        self.trigger.value(0)
        echo = self.machine.time_pulse_us(self.echo, 1, TIMEOUT_US)
        if echo < 0:
            raise OSError("no echo")
        return [echo / ROUND_TRIP_US_PER_CM]
