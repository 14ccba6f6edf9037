"""A motor on an H-bridge: PWM on the first pin drives it forward, and on the second in reverse.

Before it turns the other way it coasts for `pause` ms, even if it was switched off in between.
"""

from firmware.drivers import Part, pwm
from firmware.output import NEVER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from firmware.protocol import Message


class Driver(Part):
    OPS = ("on", "off", "toggle", "set", "adjust")
    TAKES = ("level",)
    ARGS = {"direction": ("forward", "reverse")}

    def start(self) -> None:
        self.sides = [
            pwm.Driver({"pin": pin}, self.model, self.hardware) for pin in self.spec["pins"]
        ]
        self.due = NEVER
        self._look: Message | None = None
        self._driven: int | None = None
        self._free_at = [0, 0]
        """When each side may next be driven."""

    def show(self, look: "Message | None") -> None:
        self._look = look
        self.tick(self.hardware.now())

    def tick(self, now: int) -> bool:
        look, self.due = self._look, NEVER
        side = int(look.get("direction") == "reverse") if look else None
        if self._driven is not None and self._driven != side:
            self.sides[self._driven].show(None)
            self._free_at[1 - self._driven] = now + self.spec["pause"]
            self._driven = None
        if side is not None:
            if now < self._free_at[side]:
                self.due = self._free_at[side]
            else:
                self._driven = side
                self.sides[side].show(look)
        return False

    def release(self) -> None:
        for side in self.sides:
            side.release()
