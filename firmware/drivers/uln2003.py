"""A unipolar stepper, such as the 28BYJ-48, in half steps. Its pins are IN1 to IN4."""

from firmware.drivers.stepper import Stepper

_PHASES = (0b0001, 0b0011, 0b0010, 0b0110, 0b0100, 0b1100, 0b1000, 0b1001)


class Driver(Stepper):
    def claim(self) -> None:
        pin = self.machine.Pin
        self.coils = [pin(number, pin.OUT, value=0) for number in self.spec["pins"]]
        self.sense = -1 if self.spec.get("reverse") else 1

    def power(self, on: bool) -> None:
        phase = _PHASES[self.sense * self.count % 8] if on else 0
        for coil in self.coils:
            coil.value(phase & 1)
            phase >>= 1

    def step(self, direction: int) -> None:
        self.power(True)
