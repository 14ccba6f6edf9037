"""What the stepper drivers have in common: counting steps along a travel, at a steady speed.

Steps go out in bursts of 10 ms, since an idle ESP32 wakes no more often than that. There is no
ramp, so the speed must be one that the motor can start at; a pause then loses no step.
"""

from firmware.drivers import Part
from firmware.output import NEVER
from firmware.protocol import Refused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.protocol import Message

BURST_US = 10000
SETTLE_MS = 5
"""Between powering the motor and its first step, and between its last and letting go."""
PROGRESS_MS = 1000


class Stepper(Part):
    OPS = ACTS = ("move", "halt")
    TAKES = ()
    ARGS = {"percent": (0, 100)}

    def start(self) -> None:
        self.time = self.hardware.module("time")
        self.due = NEVER
        self.count = 0
        """Steps since the start, signed."""
        self._least = self._most = 0
        """Where it is, in steps from closed. They differ once it has lost power on its way."""
        self._to_go = self._told = 0
        self._way = [0, 0]
        """The ends of all that it will cross in this move."""
        self._stepped_us: int | None = None
        self.claim()
        self.power(False)

    def claim(self) -> None:
        raise NotImplementedError

    def power(self, on: bool) -> None:
        raise NotImplementedError

    def step(self, direction: int) -> None:
        raise NotImplementedError

    def show(self, look: "Message | None") -> None:
        self.halt(0)

    def act(self, order: "Message", now: int) -> None:
        if order["op"] == "halt":
            self.halt(now)
            return
        travel = self.spec["travel"]
        target = int(order["percent"] * travel / 100 + 0.5)
        if self._least != self._most and 0 < target < travel:
            raise Refused("lost")
        # To reach an end for certain, it sets out from the farthest that it may be.
        self._to_go = target - (self._least if target else self._most)
        least, most = self._after(self._to_go)
        self._way, self._told = [min(least, self._least), max(most, self._most)], now
        if self._to_go and self.due == NEVER:
            self.power(True)
            self.due, self._stepped_us = now + SETTLE_MS, None

    def tick(self, now: int) -> bool:
        if not self._to_go:
            return self.halt(now)
        period, time = 1000000 // self.spec["speed"], self.time
        direction = 1 if self._to_go > 0 else -1
        steps = min(abs(self._to_go), max(1, BURST_US // period))
        for _ in range(steps):
            if self._stepped_us is not None:
                early = period - time.ticks_diff(time.ticks_us(), self._stepped_us)
                if early > 0:
                    time.sleep_us(min(early, period, BURST_US))
            self._stepped_us = time.ticks_us()
            self.count += direction
            self.step(direction)
        self._to_go -= steps * direction
        self._least, self._most = self._after(steps * direction)
        self.due = now + (steps * period // 1000 if self._to_go else BURST_US // 1000 + SETTLE_MS)
        if now < self._told + PROGRESS_MS:
            return False
        self._told = now
        return True

    def halt(self, now: int) -> bool:
        moving, self.due, self._to_go = self.due != NEVER, NEVER, 0
        self.power(False)
        return moving

    def release(self) -> None:
        self.halt(0)

    def report(self, report: "Message") -> None:
        report["place"], report["goal"] = self._least, self._after(self._to_go)[0]
        report["moving"], report["lost"] = self.due != NEVER, self._least != self._most

    def save(self) -> "list[int]":
        """All the places where a power cut could find it."""
        return self._way if self.due < NEVER else [self._least, self._most]

    def restore(self, value: "list[int]") -> None:
        self._least, self._most = value
        self._least, self._most = self._after(0)

    def _after(self, steps: int) -> "list[int]":
        travel = self.spec["travel"]
        return [min(travel, max(0, place + steps)) for place in (self._least, self._most)]
