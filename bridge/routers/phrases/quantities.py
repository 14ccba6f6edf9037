"""Numbers with their units and markers, each joined into one token that fills a `slot`.

"for 5 minutes" and 5分間 fill `for`; "in 5 minutes" and 5分後に fill `after`. A marker is a word
with a role `before_X` or `after_X`, so one reader serves prepositions and particles alike.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import webcolors

from bridge.routers.phrases.lexer import Roles, Token
from bridge.routers.phrases.roles import Role

_PALE = {name for name in webcolors.names() if name.startswith("light")}
_NOTHING: Roles = {}
_NOUNS = frozenset({Role.DEVICE, Role.KIND, Role.HEAD, Role.PRONOUN, Role.ATTRIBUTE})
_SCALES = {"tenths": ("level", 10), "kilotone": ("tone", 1000)}
_MARKERS = {
    "amount": (Role.BEFORE_AMOUNT, Role.AFTER_AMOUNT),
    "clock": (Role.BEFORE_CLOCK, Role.AFTER_CLOCK),
    "delay": (Role.BEFORE_DELAY, Role.AFTER_DELAY),
    "duration": (Role.BEFORE_DURATION, Role.AFTER_DURATION),
    "number": (Role.BEFORE_NUMBER, Role.AFTER_NUMBER),
    "old": (Role.BEFORE_OLD, Role.AFTER_OLD),
    "period": (Role.BEFORE_PERIOD, Role.AFTER_PERIOD),
    "value": (Role.BEFORE_VALUE, Role.AFTER_VALUE),
    "within": (None, Role.AFTER_WITHIN),
    None: (None, None),
}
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


class TimeOfDay(NamedTuple):
    minutes: float
    """Since midnight, as said."""
    sure: bool
    """Whether it is on the 24-hour clock, rather than a morning or an evening."""
    likely: bool = False
    """Whether it is at least written as that clock writes it: 7:30, 7時."""


Clock = TimeOfDay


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
        back = 2 if self._joined and Role.DETERMINER in self._joined[-1].roles else 1
        before = self._joined[-back].roles if len(self._joined) >= back else _NOTHING
        if Role.STATE in before and not (found.sort == "level" and self._follows_noun(back)):
            before = _NOTHING  # the "on" of "turn on 50%" is no preposition
        after = self._roles(found.stop)
        for marker, slot in _SLOTS[found.sort].items():
            leads, trails = _MARKERS[marker][0] in before, _MARKERS[marker][1] in after
            if found.sort == "number" and marker == "clock" and not leads:
                continue  # a Japanese hour always has its 時
            if leads or trails or marker is None:
                if leads:
                    del self._joined[-back:]
                # あと5分 is "for five more minutes"; only あと5分で is a delay.
                if leads and slot == "after" and not trails and Role.AND in before:
                    trails = Role.AFTER_WITHIN in after
                    slot = "after" if trails else "span"
                stop = found.stop + trails
                text = " ".join(token.text for token in self._tokens[index:stop])
                roles: dict[str, Any] = {Role.SLOT: (slot, found.value)}
                if stop == index + 1 and Role.POSITION in token.roles:
                    roles[Role.POSITION] = token.roles[Role.POSITION]
                if found.sort == "color" and Role.ATTRIBUTE in self._roles(found.stop - 1):
                    roles[Role.TINT] = True  # "a red colour"
                if Role.THERMAL in token.roles:
                    roles[Role.THERMAL] = token.roles[Role.THERMAL]
                self._joined.append(Token(text, roles, token.start, self._tokens[stop - 1].end))
                return stop
        roles = {**token.roles, found.sort: found.value}
        self._joined.append(token._replace(roles=roles))
        return found.stop

    def _is_further_pin(self, index: int) -> bool:
        """The 5 of "pins 4 and 5"."""
        if Role.NUMBER not in self._roles(index) or len(self._joined) < 3:
            return False
        pin, number, joiner = (token.roles for token in self._joined[-3:])
        counted = (
            not self._roles(index + 1).keys().isdisjoint({Role.UNIT, Role.SCALE, Role.MERIDIEM})
        )
        listed = Role.PIN in pin and Role.NUMBER in number and Role.AND in joiner
        return listed and not counted and Role.PIN not in self._roles(index + 1)

    def _follows_noun(self, back: int) -> bool:
        return len(self._joined) > back and not _NOUNS.isdisjoint(self._joined[-back - 1].roles)

    def _is_name(self, index: int) -> bool:
        """A name that looks like a quantity: a device "amber", the "red" of "red lamp", a pin."""
        roles, after = self._roles(index), self._roles(index + 1)
        if Role.DEVICE in roles or Role.ROOM in roles or Role.SCENE in roles:
            return Role.COLOR not in roles or Role.KIND not in roles or Role.COLOR not in after
        if Role.NUMBER in roles:
            return Role.PIN in after or (index > 0 and Role.PIN in self._roles(index - 1))
        listed = Role.AND in after and Role.PART in self._roles(
            index + 2
        )  # "the red and green LEDs"
        modifies = listed or Role.KIND in after or Role.HEAD in after
        return Role.PART in roles and Role.PALE not in roles and modifies

    def _number(self, index: int) -> tuple[float, int] | None:
        roles = self._roles(index)
        if Role.NUMBER not in roles:
            return None
        if (
            Role.POINT in self._roles(index + 1)
            and 0 <= self._roles(index + 2).get(Role.NUMBER, -1) < 10
        ):
            return roles[Role.NUMBER] + self._roles(index + 2)[Role.NUMBER] / 10, index + 3
        return roles[Role.NUMBER], index + 1

    def _seconds(self, index: int) -> _Found | None:
        """An hour and a half, 1h30m, two and a half minutes, 1時間半."""
        roles = self._roles(index)
        if Role.DURATION in roles:
            return _Found("seconds", roles[Role.DURATION], index + 1)
        if Role.UNIT in roles and index and Role.BEFORE_PERIOD in self._roles(index - 1):
            return _Found("seconds", roles[Role.UNIT], index + 1)
        total, last, stop = 0.0, float("inf"), index
        while True:
            at = stop + (stop > index and Role.AND in self._roles(stop))
            counted = (1, at + 1) if Role.INDEFINITE in self._roles(at) else self._number(at)
            if counted is None:
                break
            count, at = counted
            if Role.REMAINDER in self._roles(at):
                count, at = count + self._roles(at)[Role.REMAINDER], at + 1
            at += Role.ANOTHER in self._roles(at)
            unit = self._roles(at).get(Role.UNIT)
            if unit is None or unit >= last:
                break
            total, last, stop = total + count * unit, unit, at + 1
            if Role.REMAINDER in self._roles(stop):
                total, stop = total + unit * self._roles(stop)[Role.REMAINDER], stop + 1
                break
        return _Found("seconds", total, stop) if stop > index else None

    def _clock(self, index: int) -> _Found | None:
        """7:30, seven thirty pm, half past six, 7時半."""
        offset = self._roles(index).get(Role.OFFSET, 0)
        stop = index + bool(offset)
        roles, text = self._roles(stop), self._tokens[min(stop, len(self._tokens) - 1)].text
        if Role.CLOCK in roles:
            sure = not re.match("([1-9]|1[0-2]):", text)
            return _Found(
                "clock", TimeOfDay(roles[Role.CLOCK] + offset, sure, likely=True), stop + 1
            )
        if Role.NUMBER not in roles or not 0 <= roles[Role.NUMBER] <= 24:
            return None
        hour, minute, stop = int(roles[Role.NUMBER]), 0.0, stop + 1
        if hour != roles[Role.NUMBER]:  # 6.30, as speech recognition writes it
            if len(text.partition(".")[2]) != 2:
                return None
            minute = int(text.partition(".")[2])
        marked = Role.HOUR_MARK in self._roles(stop)
        likely = Role.FULL_CLOCK in self._roles(stop)
        stop += marked
        after, beyond = self._roles(stop), self._roles(stop + 1)
        if marked and Role.REMAINDER in after:
            minute, stop = 30, stop + 1
        elif marked and Role.NUMBER in after and beyond.get(Role.UNIT) == 60:
            minute, stop = after[Role.NUMBER], stop + 2
        elif Role.ZERO in after and 0 < beyond.get(Role.NUMBER, 0) < 10:
            minute, stop = beyond[Role.NUMBER], stop + 2
        elif (
            after.get(Role.NUMBER, 0) >= 10 and Role.UNIT not in beyond and Role.SCALE not in beyond
        ):
            minute, stop = after[Role.NUMBER], stop + 1
        timed = index > 0 and Role.BEFORE_CLOCK in self._roles(index - 1)
        halved = not {Role.MERIDIEM, Role.DAYPART}.isdisjoint(self._roles(stop))
        measured = not {Role.UNIT, Role.SCALE}.isdisjoint(self._roles(stop))
        if not (marked or offset or halved or (timed and minute and not measured)):
            return None
        if minute >= 60 or minute != int(minute):
            return None
        sure = hour > 12 or hour == 0 or text.startswith("0")
        return _Found("clock", TimeOfDay(hour * 60 + minute + offset, sure, likely), stop)

    def _scaled(self, index: int) -> _Found | None:
        roles = self._roles(index)
        if Role.COUNT in roles:
            return _Found("times", roles[Role.COUNT], index + 1)
        if Role.LEVEL in roles or Role.HALF in roles:
            level = 50 if Role.HALF in roles else Named(roles[Role.LEVEL])
            return _Found("level", level, self._past_attribute(index + 1))
        if counted := self._number(index):
            number, stop = counted
            if scale := self._roles(stop).get(Role.SCALE):
                sort, factor = _SCALES.get(scale, (scale, 1))
                return _Found(sort, number * factor, self._past_attribute(stop + 1))
            return _Found("number", Unitless(number), stop)
        if Role.POSITION in roles and Role.STATE not in roles and Role.VERB not in roles:
            return _Found("position", roles[Role.POSITION], index + 1)
        return None

    def _past_attribute(self, index: int) -> int:
        """In 最大の明るさに the marker comes after the attribute, so they are one phrase."""
        at = index + (Role.OF in self._roles(index))
        marked = Role.ATTRIBUTE in self._roles(at) and Role.AFTER_VALUE in self._roles(at + 1)
        return at + 1 if marked else index

    def _color(self, index: int) -> _Found | None:
        roles = self._roles(index)
        color, stop = roles.get(Role.COLOR), index + 1
        # "make the strip light blue", but "make the light blue".
        pale = f"light{self._roles(stop).get(Role.COLOR)}" if Role.PALE in roles else ""
        if pale in _PALE and any(not _NOUNS.isdisjoint(t.roles) for t in self._joined[-8:]):
            color, stop = pale, stop + 1
        elif Role.VIVID in roles and Role.COLOR in self._roles(stop):
            color, stop = self._roles(stop)[Role.COLOR], stop + 1
        if color is None:
            return None
        stop += self._roles(stop).get(Role.ATTRIBUTE) == "color"
        return _Found("color", color, stop)


_STARTERS = frozenset(
    {
        Role.NUMBER,
        Role.CLOCK,
        Role.OFFSET,
        Role.DURATION,
        Role.INDEFINITE,
        Role.UNIT,
        Role.COUNT,
        Role.LEVEL,
        Role.HALF,
    }
    | {Role.COLOR, Role.PALE, Role.VIVID, Role.POSITION}
)
