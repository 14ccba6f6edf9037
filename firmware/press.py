"""A servo, which is never on or off. With `for`, its move is a press: it goes back afterwards."""

from firmware.output import NEVER, Output
from firmware.protocol import Refused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from firmware.protocol import Message
    from firmware.settings import Spec


class Servo(Output):
    def __init__(self, spec: "Spec", driver: "Any") -> None:
        super().__init__(spec, driver)
        self._home: float | None = None
        """Where a press returns to. It is stored from the first press on."""

    def move(self, order: "Message", now: int) -> None:
        self._looks.after(self._look, order, False)
        angle, home = order.get("angle"), order.get("home", 0)
        if order["op"] != "angle" or not (_is_angle(angle) and _is_angle(home)):
            raise Refused("value")
        if "for" not in order:
            self._home, self._back_at = angle, NEVER
        else:
            if self._home is None:
                if "home" not in order:
                    raise Refused("no_home")
                self._home = home
            self.stores, self._back_at = True, now + order["for"]
        self._turn(angle, now)

    def stop(self, now: int, resumed: bool) -> None:
        if self._back_at < NEVER and self.spec.get("on_stop") != "keep":
            self._come_back(now)

    def deadline(self) -> int:
        return self._back_at

    def report(self, now: int) -> "Message":
        report = super().report(now)
        if self._back_at < NEVER:
            report["back"] = self._back_at - now
        return report

    def saved(self) -> "Message":
        return {"home": self._home, "pressing": self._back_at < NEVER}

    def restore(self, saved: "Message", now: int, start_at: int) -> None:
        if "home" in saved:
            self.stores, self._home = True, saved["home"]
            if saved["pressing"]:
                self._back_at = self.due = now

    def _come_back(self, now: int) -> None:
        self._back_at = NEVER
        self._turn(self._home, now)

    def _turn(self, angle: "Any", now: int) -> None:
        look = {"level": 100, "angle": angle}
        self.driver.show(look)
        self._look, self.faulty = look, False
        self.revision += 1
        self.plan(now)


def _is_angle(value: "Any") -> bool:
    return isinstance(value, (int, float)) and 0 <= value <= 180
