"""One output and its limits: the timer, `max_on`, `min_off` and interlocks.

A *run* lasts from off to off. A blink or a series of beeps is one run, dark phases included.
"""

from firmware.protocol import Refused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from firmware.protocol import Message
    from firmware.settings import Spec

NEVER = 1 << 60

_RANGES = {
    "level": (0, 100),
    "step": (-100, 100),
    "color": (0, 0xFFFFFF),
    "times": (1, 100),
    "interval": (50, 60000),
    "tone": (20, 20000),
    "angle": (0, 180),
    "for": (1, 432000000),
}


class Output:
    def __init__(self, spec: "Spec", driver: "Any", off_since: int) -> None:
        self.spec = spec
        self.driver = driver
        self.off_since = off_since
        self.rivals: list[Output] = []
        """Those that may not be on with it."""
        self.on = False
        self.revision = 1
        self.cause: str | None = None
        """Why it went off by itself, until the bridge has heard."""
        self.due = NEVER
        """When it next changes by itself."""
        self.ends = NEVER
        self.timer = NEVER
        self._cap = NEVER
        self.counted = False
        """Whether the timer is the end of a number of pulses, and not a `for`."""
        self._interval = 0
        self._began = 0
        self._look: Message = {"level": 100}
        """What it shows whenever it is lit."""

    def move(self, order: "Message", now: int) -> None:
        """Carry out a command, or raise `Refused` having changed nothing."""
        op = order["op"]
        if op not in self.driver.OPS:
            raise Refused("value")
        look = self._look_after(order)
        if op == "angle":
            self.driver.show(look)
            self._look = look
            self._changed(None)
        elif op == "off" or (op == "toggle" and self.on) or 0 in (look["level"], look.get("color")):
            self.switch_off(now, None)
        else:
            self._switch_on(order, look, now)

    def switch_off(self, now: int, cause: "str | None") -> None:
        if self.on:
            self.driver.show(None)
            self.on = False
            self.off_since = now
            self.due = self.ends = self.timer = NEVER
            self._changed(cause)

    def tick(self, now: int) -> None:
        if now >= self.ends:
            capped = self._cap < self.timer
            self.switch_off(now, "max_on" if capped else None if self.counted else "timer")
        elif now >= self.due:
            self._show(now)

    def report(self, now: int) -> "Message":
        report = self._look.copy()
        report["on"] = self.on
        report["up"] = now
        if self.ends < NEVER:
            report["left"] = self.ends - now
            report["capped"] = self._cap < self.timer
        if self.cause:
            report["why"] = self.cause
        return report

    def _look_after(self, order: "Message") -> "Message":
        for key, value in order.items():
            if key in _RANGES:
                low, high = _RANGES[key]
                number = isinstance(value, int) or (key == "angle" and isinstance(value, float))
                if not (number and low <= value <= high):
                    raise Refused("value")
        look = self._look.copy()
        if order["op"] == "adjust":
            level = (look["level"] if self.on else 0) + order.get("step", 0)
            look["level"] = min(100, max(0, level))
        for key in ("level", "color", "tone", "angle"):
            if key in order:
                if key not in self.driver.TAKES and (key != "level" or 0 < order[key] < 100):
                    raise Refused("value")
                look[key] = order[key]
        if order["op"] == "angle" and "angle" not in order:
            raise Refused("value")
        return look

    def _switch_on(self, order: "Message", look: "Message", now: int) -> None:
        op, rest = order["op"], self.spec.get("min_off", 0)
        cap = self._cap
        if not self.on:
            for rival in self.rivals:
                if rival.on:
                    raise Refused("interlock", rival.spec["pin"])
            if now < self.off_since + rest:
                raise Refused("resting", self.off_since + rest - now)
            cap = now + self.spec["max_on"] if "max_on" in self.spec else NEVER

        timer, counted, interval = NEVER, False, 0
        if "for" in order:
            timer = now + order["for"]
        elif op in ("set", "adjust") and not self.counted:
            timer = self.timer
        times = order.get("times", None if "for" in order else 3 if op == "blink" else 1)
        if op == "blink" or (op == "beep" and times):
            interval = order.get("interval", 500 if op == "blink" else 200)
            if times and now + (2 * times - 1) * interval < timer:
                timer, counted = now + (2 * times - 1) * interval, True
            if interval < rest and now + interval < timer:
                raise Refused("too_fast")
        if cap < timer < NEVER:
            raise Refused("too_long", cap - now)

        self.on = True
        self._look, self._cap, self.timer, self.counted = look, cap, timer, counted
        self._interval, self._began = interval, now
        self.ends = min(cap, timer)
        self._changed(None)
        self._show(now)

    def _show(self, now: int) -> None:
        phase, self.due = 0, self.ends
        if self._interval:
            phase = (now - self._began) // self._interval
            self.due = min(self.ends, self._began + (phase + 1) * self._interval)
        self.driver.show(None if phase % 2 else self._look)

    def _changed(self, cause: "str | None") -> None:
        self.revision += 1
        self.cause = cause
