"""A hobby servo. It gets no pulses until it is told where to go, so a reboot never swings it."""

from firmware.drivers import pwm

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.protocol import Message


class Driver(pwm.Driver):
    OPS = ("angle",)
    TAKES = ("angle",)
    HERTZ = 50

    def duty(self, look: "Message") -> int:
        shortest, longest = self.spec["pulse_us"]
        pulse = shortest + (longest - shortest) * look["angle"] / 180
        return int(pulse * self.HERTZ / 1000000 * pwm.FULL + 0.5)
