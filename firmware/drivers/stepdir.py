"""A stepper behind an A4988, DRV8825 or TMC2209. Its pins are STEP, DIR and perhaps ENABLE."""

from firmware.drivers.stepper import Stepper


class Driver(Stepper):
    def claim(self) -> None:
        pin, numbers = self.machine.Pin, self.spec["pins"]
        self.pulse, self.direction = [pin(number, pin.OUT, value=0) for number in numbers[:2]]
        self.disable = pin(numbers[2], pin.OUT, value=1) if numbers[2:] else None

    def power(self, on: bool) -> None:
        if self.disable:
            self.disable.value(0 if on else 1)

    def step(self, direction: int) -> None:
        self.direction.value(int((direction > 0) != self.spec.get("reverse", False)))
        self.pulse.value(1)
        self.time.sleep_us(2)
        self.pulse.value(0)
