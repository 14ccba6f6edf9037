"""An HC-SR04 ultrasonic range finder: centimetres."""

from firmware.drivers import Failure, Input

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.drivers import Steps

TIMEOUT_US = 24000
"""A little beyond its range of 4 m."""
ROUND_TRIP_US_PER_CM = 58.3


class Driver(Input):
    BLOCKS = 2 * TIMEOUT_US // 1000

    def start(self) -> None:
        pin = self.machine.Pin
        self.trigger = pin(self.spec["pin"], pin.OUT, value=0)
        self.echo = pin(self.spec["echo_pin"], pin.IN)

    def measure(self) -> "Steps":
        # The rest of an earlier echo would pass for a short one. A lost one lasts up to 200 ms.
        if self.echo.value():
            yield 250
            if self.echo.value():
                raise Failure("stuck")
        self.trigger.value(1)
        self.hardware.module("time").sleep_us(10)
        self.trigger.value(0)
        echo = self.machine.time_pulse_us(self.echo, 1, TIMEOUT_US)
        if echo < 0:
            raise Failure("missing" if echo == -2 else "range")
        return [echo / ROUND_TRIP_US_PER_CM]
