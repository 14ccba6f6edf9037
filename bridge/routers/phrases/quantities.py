"""Numbers with their units and markers, each joined into one token that fills a `slot`.

"for 5 minutes" and 5分間 fill `for`; "in 5 minutes" and 5分後に fill `after`. A marker is a word
with a role `before_X` or `after_X`, so one reader serves prepositions and particles alike.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import webcolors

from bridge.routers.phrases.lexer import Roles, Token

_PALE = {name for name in webcolors.names() if name.startswith("light")}
_NOTHING: Roles = {}
_NOUNS = frozenset({"device", "kind", "head", "pronoun", "attribute"})
_SCALES = {"tenths": ("level", 10), "kilotone": ("tone", 1000)}
# The slot that each sort of quantity fills, by its marker. None is no marker.
_SLOTS: dict[str, dict[str | None, str]] = {
    "seconds": {
        "period": "since",
        "delay": "after",
        "duration": "for",
        "within": "within",
        None: "span",
    },
    "clock": {"clock": "at", None: "at"},
    "level": {"old": "old", "amount": "by", "value": "level", None: "share"},
    "color": {"old": "old", "value": "color", None: "shade"},
    "number": {"old": "old", "amount": "by", "clock": "hour_or_level", "number": "level"},
    "angle": {"value": "angle", None: "angle"},
    "tone": {"value": "tone", None: "tone"},
    "times": {"duration": "times", None: "times"},
    "position": {"value": "position"},
}


class Clock(NamedTuple):
    minutes: float
    """Since midnight, as said."""
    sure: bool
    """Whether it is on the 24-hour clock, rather than a morning or an evening."""
    likely: bool = False
    """Whether it is at least written as that clock writes it: 7:30, 7時."""


class Named(float):
    """A level that was given by a word, such as "full": always a level, never an amount."""


class Unitless(float):
    """A number said without its unit, which is a percentage to a light but an angle to a servo."""


class _Found(NamedTuple):
    sort: str
    value: Any
    stop: int


def join_quantities(tokens: list[Token]) -> list[Token]:
    return _Reader(tokens).read()


class _Reader:
    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens
        self._joined: list[Token] = []
        self._readers: tuple[Callable[[int], _Found | None], ...] = (
            self._clock,
            self._seconds,
            self._scaled,
            self._color,
        )

    def read(self) -> list[Token]:
        index = 0
        while index < len(self._tokens):
            index = self._join(index)
        return self._joined

    def _roles(self, index: int) -> Roles:
        return self._tokens[index].roles if index < len(self._tokens) else _NOTHING

    def _join(self, index: int) -> int:
        token = self._tokens[index]
        if self._is_further_pin(index):
            self._joined.append(self._joined[-3])
            self._joined.append(token)
            return index + 1
        found = None
        if not _STARTERS.isdisjoint(token.roles) and not self._is_name(index):
            found = next((it for reader in self._readers if (it := reader(index))), None)
        if found is None:
            self._joined.append(token)
            return index + 1
        back = 2 if self._joined and "determiner" in self._joined[-1].roles else 1
        before = self._joined[-back].roles if len(self._joined) >= back else _NOTHING
        if "state" in before and not (found.sort == "level" and self._follows_noun(back)):
            before = _NOTHING  # the "on" of "turn on 50%" is no preposition
        after = self._roles(found.stop)
        for marker, slot in _SLOTS[found.sort].items():
            leads, trails = f"before_{marker}" in before, f"after_{marker}" in after
            if found.sort == "number" and marker == "clock" and not leads:
                continue  # a Japanese hour always has its 時
            if leads or trails or marker is None:
                if leads:
                    del self._joined[-back:]
                # あと5分 is "for five more minutes"; only あと5分で is a delay.
                if leads and slot == "after" and not trails and "and" in before:
                    trails = "after_within" in after
                    slot = "after" if trails else "span"
                stop = found.stop + trails
                text = " ".join(token.text for token in self._tokens[index:stop])
                roles: dict[str, Any] = {"slot": (slot, found.value)}
                if stop == index + 1 and "position" in token.roles:
                    roles["position"] = token.roles["position"]
                if found.sort == "color" and "attribute" in self._roles(found.stop - 1):
                    roles["tint"] = True  # "a red colour"
                if "thermal" in token.roles:
                    roles["thermal"] = token.roles["thermal"]
                self._joined.append(Token(text, roles, token.start, self._tokens[stop - 1].end))
                return stop
        roles = {**token.roles, found.sort: found.value}
        self._joined.append(token._replace(roles=roles))
        return found.stop

    def _is_further_pin(self, index: int) -> bool:
        """The 5 of "pins 4 and 5"."""
        if "number" not in self._roles(index) or len(self._joined) < 3:
            return False
        pin, number, joiner = (token.roles for token in self._joined[-3:])
        counted = not self._roles(index + 1).keys().isdisjoint({"unit", "scale", "meridiem"})
        listed = "pin" in pin and "number" in number and "and" in joiner
        return listed and not counted and "pin" not in self._roles(index + 1)

    def _follows_noun(self, back: int) -> bool:
        return len(self._joined) > back and not _NOUNS.isdisjoint(self._joined[-back - 1].roles)

    def _is_name(self, index: int) -> bool:
        """A name that looks like a quantity: a device "amber", the "red" of "red lamp", a pin."""
        roles, after = self._roles(index), self._roles(index + 1)
        if "device" in roles or "room" in roles or "scene" in roles:
            return "color" not in roles or "kind" not in roles or "color" not in after
        if "number" in roles:
            return "pin" in after or (index > 0 and "pin" in self._roles(index - 1))
        listed = "and" in after and "part" in self._roles(index + 2)  # "the red and green LEDs"
        modifies = listed or "kind" in after or "head" in after
        return "part" in roles and "pale" not in roles and modifies

    def _number(self, index: int) -> tuple[float, int] | None:
        roles = self._roles(index)
        if "number" not in roles:
            return None
        if "point" in self._roles(index + 1) and 0 <= self._roles(index + 2).get("number", -1) < 10:
            return roles["number"] + self._roles(index + 2)["number"] / 10, index + 3
        return roles["number"], index + 1

    def _seconds(self, index: int) -> _Found | None:
        """An hour and a half, 1h30m, two and a half minutes, 1時間半."""
        roles = self._roles(index)
        if "duration" in roles:
            return _Found("seconds", roles["duration"], index + 1)
        if "unit" in roles and index and "before_period" in self._roles(index - 1):
            return _Found("seconds", roles["unit"], index + 1)
        total, last, stop = 0.0, float("inf"), index
        while True:
            at = stop + (stop > index and "and" in self._roles(stop))
            counted = (1, at + 1) if "indefinite" in self._roles(at) else self._number(at)
            if counted is None:
                break
            count, at = counted
            if "remainder" in self._roles(at):
                count, at = count + self._roles(at)["remainder"], at + 1
            at += "another" in self._roles(at)
            unit = self._roles(at).get("unit")
            if unit is None or unit >= last:
                break
            total, last, stop = total + count * unit, unit, at + 1
            if "remainder" in self._roles(stop):
                total, stop = total + unit * self._roles(stop)["remainder"], stop + 1
                break
        return _Found("seconds", total, stop) if stop > index else None

    def _clock(self, index: int) -> _Found | None:
        """7:30, seven thirty pm, half past six, 7時半."""
        offset = self._roles(index).get("offset", 0)
        stop = index + bool(offset)
        roles, text = self._roles(stop), self._tokens[min(stop, len(self._tokens) - 1)].text
        if "clock" in roles:
            sure = not re.match("([1-9]|1[0-2]):", text)
            return _Found("clock", Clock(roles["clock"] + offset, sure, likely=True), stop + 1)
        if "number" not in roles or not 0 <= roles["number"] <= 24:
            return None
        hour, minute, stop = int(roles["number"]), 0.0, stop + 1
        if hour != roles["number"]:  # 6.30, as speech recognition writes it
            if len(text.partition(".")[2]) != 2:
                return None
            minute = int(text.partition(".")[2])
        marked = "hour_mark" in self._roles(stop)
        likely = "full_clock" in self._roles(stop)
        stop += marked
        after, beyond = self._roles(stop), self._roles(stop + 1)
        if marked and "remainder" in after:
            minute, stop = 30, stop + 1
        elif marked and "number" in after and beyond.get("unit") == 60:
            minute, stop = after["number"], stop + 2
        elif "zero" in after and 0 < beyond.get("number", 0) < 10:
            minute, stop = beyond["number"], stop + 2
        elif after.get("number", 0) >= 10 and "unit" not in beyond and "scale" not in beyond:
            minute, stop = after["number"], stop + 1
        timed = index > 0 and "before_clock" in self._roles(index - 1)
        halved = not {"meridiem", "daypart"}.isdisjoint(self._roles(stop))
        measured = not {"unit", "scale"}.isdisjoint(self._roles(stop))
        if not (marked or offset or halved or (timed and minute and not measured)):
            return None
        if minute >= 60 or minute != int(minute):
            return None
        sure = hour > 12 or hour == 0 or text.startswith("0")
        return _Found("clock", Clock(hour * 60 + minute + offset, sure, likely), stop)

    def _scaled(self, index: int) -> _Found | None:
        roles = self._roles(index)
        if "count" in roles:
            return _Found("times", roles["count"], index + 1)
        if "level" in roles or "half" in roles:
            level = 50 if "half" in roles else Named(roles["level"])
            return _Found("level", level, self._past_attribute(index + 1))
        if counted := self._number(index):
            number, stop = counted
            if scale := self._roles(stop).get("scale"):
                sort, factor = _SCALES.get(scale, (scale, 1))
                return _Found(sort, number * factor, self._past_attribute(stop + 1))
            return _Found("number", Unitless(number), stop)
        if "position" in roles and "state" not in roles and "verb" not in roles:
            return _Found("position", roles["position"], index + 1)
        return None

    def _past_attribute(self, index: int) -> int:
        """In 最大の明るさに the marker comes after the attribute, so they are one phrase."""
        at = index + ("of" in self._roles(index))
        marked = "attribute" in self._roles(at) and "after_value" in self._roles(at + 1)
        return at + 1 if marked else index

    def _color(self, index: int) -> _Found | None:
        roles = self._roles(index)
        color, stop = roles.get("color"), index + 1
        # "make the strip light blue", but "make the light blue".
        pale = f"light{self._roles(stop).get('color')}" if "pale" in roles else ""
        if pale in _PALE and any(not _NOUNS.isdisjoint(t.roles) for t in self._joined[-8:]):
            color, stop = pale, stop + 1
        elif "vivid" in roles and "color" in self._roles(stop):
            color, stop = self._roles(stop)["color"], stop + 1
        if color is None:
            return None
        stop += self._roles(stop).get("attribute") == "color"
        return _Found("color", color, stop)


_STARTERS = frozenset(
    {"number", "clock", "offset", "duration", "indefinite", "unit", "count", "level", "half"}
    | {"color", "pale", "vivid", "position"}
)
