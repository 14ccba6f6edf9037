"""A passive buzzer: a square wave at the tone."""

from firmware.drivers import pwm

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.protocol import Message


class Driver(pwm.Driver):
    OPS = ("beep", "off")
    TAKES = ("tone",)
    HERTZ = 2000

    def show(self, look: "Message | None") -> None:
        if look:
            self.pwm.freq(look.get("tone", self.HERTZ))
        super().show(look)

    def duty(self, look: "Message") -> int:
        return pwm.FULL // 2
