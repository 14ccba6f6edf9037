"""A passive buzzer: a square wave at the tone.

A tune's `data` is pairs of 16-bit numbers: hertz (0 for silence) and milliseconds.
"""

from struct import unpack_from

from firmware.drivers import pwm
from firmware.output import NEVER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.protocol import Message


class Driver(pwm.Driver):
    OPS = ("beep", "play", "off")
    TAKES = ("tone",)
    ARGS = {"tune": (0, 255), "data": bytes}
    HERTZ = 2000

    def show(self, look: "Message | None") -> None:
        self.due = NEVER
        if look and look.get("op") == "play":
            self._tune, self._at, self.due = look["data"], 0, look["began"]
            self.tick(self.hardware.now())
        else:
            self._sound(look.get("tone", self.HERTZ) if look else 0)

    def tick(self, now: int) -> bool:
        hertz = 0
        while self.due <= now:  # Notes that a slow sensor has swallowed are left out.
            if self._at == len(self._tune):
                return True
            hertz, ms = unpack_from("<HH", self._tune, self._at)
            self._at += 4
            self.due += ms
        self._sound(hertz)
        return False

    def _sound(self, hertz: int) -> None:
        if hertz:
            self.pwm.freq(hertz)
        self.pwm.duty_u16(self.electrical(pwm.FULL // 2 if hertz else 0, pwm.FULL))
