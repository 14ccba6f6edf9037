"""A *look* is what a driver shows while it is lit: a level, a colour and its own arguments."""

from firmware.protocol import Refused

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from firmware.protocol import Message

_LONGEST = 432000000
_RANGES = {
    "level": (0, 100),
    "step": (-100, 100),
    "color": (0, 0xFFFFFF),
    "times": (1, 100),
    "interval": (50, 60000),
    "tone": (20, 20000),
    "for": (1, _LONGEST),
    "fade": (1, _LONGEST),
}
_KEPT = ("level", "color", "tone")
"""What a look keeps from one run to the next."""
_PLAIN_OPS = ("on", "off", "toggle", "set", "adjust", "blink", "beep")


class Looks:
    """Checks a command against what one driver takes, and works out the look that it asks for."""

    def __init__(self, driver: "Any") -> None:
        self._driver = driver
        self._args: dict[str, Any] = getattr(driver, "ARGS", {})
        self.extended = bool(self._args) or any(op not in _PLAIN_OPS for op in driver.OPS)
        """Whether the driver has ops or arguments of its own."""

    def after(self, look: "Message", order: "Message", on: bool) -> "Message":
        """`look` is never changed. Raises `Refused`."""
        op, ranges = order["op"], _RANGES
        if op not in self._driver.OPS:
            raise Refused("value")
        for key in order:
            if key in ranges:
                value, takes = order[key], self._driver.TAKES
                low, high = ranges[key]
                if not (isinstance(value, int) and low <= value <= high):
                    raise Refused("value")
                if key in _KEPT:
                    if key not in takes and (key != "level" or 0 < value < 100):
                        raise Refused("value")
                    look = look.copy()
                    look[key] = value
                elif key == "fade" and "level" not in takes:
                    raise Refused("value")
        if op == "adjust":
            level = (look["level"] if on else 0) + order.get("step", 0)
            look = dict(look, level=min(100, max(0, level)))
        return self._with_args(look, order, on) if self.extended else look

    def plain(self, look: "Message") -> "Message":
        """A copy without what is too long for a report, or is worthless after a restart."""
        if not self.extended:
            return look.copy()
        return {
            key: value
            for key, value in look.items()
            if key != "began" and self._args.get(key) not in (str, bytes)
        }

    def _with_args(self, look: "Message", order: "Message", on: bool) -> "Message":
        op = order["op"]
        if on and op in ("set", "adjust"):
            look = look.copy()
        else:
            look = {key: look[key] for key in _KEPT if key in look}
            if op not in _PLAIN_OPS:
                look["op"] = op
        for key, allowed in self._args.items():
            if key in order:
                if not _allows(allowed, order[key]):
                    raise Refused("value")
                look[key] = order[key]
        if hasattr(self._driver, "amend"):
            self._driver.amend(look, order)
        return look


def _allows(allowed: "Any", value: "Any") -> bool:
    if not isinstance(allowed, tuple):
        return isinstance(value, allowed)
    if isinstance(allowed[0], str):
        return value in allowed
    return isinstance(value, (int, float)) and allowed[0] <= value <= allowed[1]
