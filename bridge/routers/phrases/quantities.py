"""Numbers with their units and markers, each joined into one token that fills a slot.

"for 5 minutes" and 5分間 fill `for`; "in 5 minutes" and 5分後に fill `after`. A marker is a word
with a role `BEFORE_X` or `AFTER_X`, so one reader serves prepositions and particles alike.
"""

import re
from collections.abc import Callable, Set
from typing import Any, NamedTuple

import webcolors

from bridge.routers.phrases.lexer import Roles, Token, any_has
from bridge.routers.phrases.numbered import join_numbered
from bridge.routers.phrases.roles import Role

_PALE = {name for name in webcolors.names() if name.startswith("light")}
_NOTHING: Roles = {}
_NOUNS = frozenset({Role.DEVICE, Role.KIND, Role.HEAD, Role.PRONOUN, Role.ATTRIBUTE})
_HALVES = frozenset({Role.MERIDIEM, Role.DAYPART})
_UNITS = frozenset({Role.UNIT, Role.SCALE})
_JUST = ("一時", "一度", "1度", "一回", "1回", "いっかい")
_SCALES = {"tenths": ("level", 10), "kilotone": ("tone", 1000)}
_MARKERS = {
    "amount": (Role.BEFORE_AMOUNT, Role.AFTER_AMOUNT),
    "clock": (Role.BEFORE_CLOCK, Role.AFTER_CLOCK),
    "delay": (Role.BEFORE_DELAY, Role.AFTER_DELAY),
    "duration": (Role.BEFORE_DURATION, Role.AFTER_DURATION),
    "end": (Role.BEFORE_END, Role.AFTER_END),
    "fade": (Role.BEFORE_FADE, Role.AFTER_FADE),
    "interval": (Role.EACH, Role.AFTER_INTERVAL),
    "more": (Role.ANOTHER, None),
    "number": (Role.BEFORE_NUMBER, Role.AFTER_NUMBER),
    "old": (Role.BEFORE_OLD, Role.AFTER_OLD),
    "period": (Role.BEFORE_PERIOD, Role.AFTER_PERIOD),
    "start": (Role.BEFORE_START, None),
    "value": (Role.BEFORE_VALUE, Role.AFTER_VALUE),
    "within": (None, Role.AFTER_WITHIN),
    None: (None, None),
}
# The slot that each sort of quantity fills, by its marker. None is no marker.
_SLOTS: dict[str, dict[str | None, str]] = {
    "seconds": {
        "period": "since",
        "interval": "interval",
        "fade": "fade",
        "delay": "after",
        "duration": "for",
        "within": "within",
        None: "span",
    },
    "interval": {None: "interval"},
    "clock": {"end": "until", "start": "at", "clock": "at", None: "at"},
    "sun": {"end": "until", "start": "sun", "clock": "sun", None: "sun"},
    "date": {"clock": "date", "period": "date", "value": "date", None: "date"},
    "level": {"old": "old", "amount": "by", "value": "level", None: "share"},
    "color": {"old": "old", "value": "color", None: "shade"},
    "number": {
        "end": "until",
        "old": "old",
        "amount": "by",
        "start": "hour_or_level",
        "clock": "hour_or_level",
        "number": "level",
    },
    "angle": {"old": "old", "amount": "turn", "value": "angle", "more": "turn", None: "degrees"},
    "celsius": {"old": "old", "amount": "turn", "value": "target", None: "degrees"},
    "tone": {"value": "tone", None: "tone"},
    "times": {"duration": "times", None: "times"},
    "position": {"value": "position"},
    "choice": {"value": "choice", None: "choice"},
}


class TimeOfDay(NamedTuple):
    minutes: float
    """Since midnight, as said: 25時 is more than a day."""
    sure: bool
    """Whether it is on the 24-hour clock, rather than a morning or an evening."""
    likely: bool = False
    """Whether it is at least written as that clock writes it: 7:30, 7時."""
    daypart: str | None = None
    """Of a second time in a clause. That of the first is a slot of its own."""


class SunTime(NamedTuple):
    event: str
    minutes: float = 0


class CalendarDay(NamedTuple):
    month: int
    day: int


class DayOfWeek(NamedTuple):
    day: str
    week: str
    """`this`, `following`, or the `next` that may be either."""


class Named(float):
    """A level that was given by a word, such as "full": always a level, never an amount."""


class Fraction(float):
    """As an amount it is a share of the present level, not so many points."""


class Unitless(float):
    """A number said without its unit, which is a percentage to a light but an angle to a servo."""


class _Found(NamedTuple):
    sort: str
    value: Any
    stop: int


def join_quantities(tokens: list[Token]) -> list[Token]:
    if not any_has(tokens, _STARTERS):
        return tokens
    return _Reader(join_numbered(tokens)).read()


class _Reader:
    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens
        self._joined: list[Token] = []
        self._opened: str | None = None
        """The word before the last time, if it began a range: "from", "between"."""

    def read(self) -> list[Token]:
        index, tokens, joined = 0, self._tokens, self._joined
        while index < len(tokens):
            if _STARTERS.isdisjoint(tokens[index].roles):
                joined.append(tokens[index])
                index += 1
            else:
                index = self._join(index)
        return joined

    def _roles(self, index: int) -> Roles:
        return self._tokens[index].roles if 0 <= index < len(self._tokens) else _NOTHING

    def _back(self, count: int) -> Roles:
        return self._joined[-count].roles if len(self._joined) >= count else _NOTHING

    def _join(self, index: int) -> int:
        token = self._tokens[index]
        if self._is_further_pin(index):
            self._joined += [self._joined[-3], token]
            return index + 1
        found = None
        if not self._is_name(index):
            for reader, starters in _READERS:
                if not starters.isdisjoint(token.roles) and (found := reader(self, index)):
                    break
        if found is None:
            self._joined.append(token)
            return index + 1
        if self._is_just(index, found):
            return self._fill(index, found.stop, {Role.FILLER: True})
        if stop := self._second_time(index, found):
            return stop
        back = 2 if Role.DETERMINER in self._back(1) else 1
        before, after = self._back(back), self._roles(found.stop)
        if Role.STATE in before and not (
            found.sort in ("level", "date") and self._follows_noun(back)
        ):
            before = _NOTHING  # the "on" of "turn on 50%" is no preposition
        for marker, slot in _SLOTS[found.sort].items():
            leads, trails = _MARKERS[marker][0] in before, _MARKERS[marker][1] in after
            if found.sort == "number" and marker in ("clock", "end") and not leads:
                continue  # a Japanese hour always has its 時
            if not (leads or trails or marker is None):
                continue
            if marker is None and self._is_ordinary_word(index, found):
                break
            roles = self._hints(index, found, before if leads else _NOTHING)
            if leads:
                self._opened = before.get(Role.BEFORE_START)
                del self._joined[-back:]
            # あと5分 is "for five more minutes"; only あと5分で is a delay.
            if leads and slot == "after" and not trails and Role.AND in before:
                trails = Role.AFTER_WITHIN in after
                slot = "after" if trails else "span"
                roles |= {} if trails else {Role.ANOTHER: True}
            stop, value = found.stop + trails, found.value
            if slot == "until":
                value, stop = self._with_daypart(value, stop)
            if slot == "interval" and trails and after[Role.AFTER_INTERVAL] == "gap":
                if value > 86400:  # 2日おき is every third day to some, and every second to others
                    break
                value *= 2 if self._roles(found.stop - 1).get(Role.UNIT) == 86400 else 1
            return self._fill(index, stop, roles | {Role.SLOT: (slot, value)})
        if found.sort == "number":
            token = token._replace(roles={**token.roles, Role.NUMBER: found.value})
        self._joined.append(token)
        return found.stop

    def _fill(self, index: int, stop: int, roles: Roles) -> int:
        said = self._tokens[index:stop]
        text = " ".join(token.text for token in said)
        self._joined.append(Token(text, roles, said[0].start, said[-1].end))
        return stop

    def _hints(self, index: int, found: _Found, marker: Roles) -> dict[str, Any]:
        """What the grammar has to know of a quantity besides its value."""
        first = self._roles(index)
        roles: dict[str, Any] = {
            role: first[role]
            for role in (Role.THERMAL, Role.ACTS, Role.DESCRIPTIVE)
            if role in first
        }
        if found.stop == index + 1 and Role.POSITION in first:
            roles[Role.POSITION] = first[Role.POSITION]
        if found.sort == "color" and Role.ATTRIBUTE in self._roles(found.stop - 1):
            roles[Role.TINT] = True  # "a red colour"
        said = [marker, *map(self._roles, range(index, found.stop))]
        if found.sort == "seconds" and any(Role.ANOTHER in each for each in said):
            roles[Role.ANOTHER] = True
        if marker:
            roles[Role.ACTS] = False
        if Role.WAIT in marker:
            roles[Role.WAIT] = True
        return roles

    def _is_just(self, index: int, found: _Found) -> bool:
        """The 一度 of 一度止めて is no number, but "just for now"."""
        after = self._roles(found.stop)
        action = after.get(Role.STATE) or (Role.VERB in after and after[Role.VERB].alone)
        said = "".join(token.text for token in self._tokens[index : found.stop])
        timed = said == "一時" and not _HALVES.isdisjoint(self._back(1))
        return said in _JUST and action in ("on", "off", "stop", "close") and not timed

    def _is_ordinary_word(self, index: int, found: _Found) -> bool:
        """Without a marker, 一時 is "for a while", 十分 "enough", and "a second lamp" no time."""
        said = "".join(token.text for token in self._tokens[index : found.stop])
        if found.sort == "clock":
            return said == "一時" and _HALVES.isdisjoint(self._back(1))
        if found.sort == "seconds":
            return said == "十分" or said.lower() in ("asecond", "asec", "amin", "aminute")
        return False

    def _second_time(self, index: int, found: _Found) -> int:
        """The end of "from 9am to 5pm", or the other time of "at 7am and 7pm"."""
        if found.sort not in ("clock", "sun", "number"):
            return 0
        joiner = 1 + (Role.OF in self._back(1) and Role.DAYPART in self._back(2))
        joiner = joiner + 1 if Role.DAYPART in self._back(joiner) else 1
        start = joiner + 1 + (not _HALVES.isdisjoint(self._back(joiner + 1)))
        slot, first = self._back(start).get(Role.SLOT, ("", None))
        hour = slot in ("old", "hour_or_level") and isinstance(first, Unitless) and first <= 24
        if not (slot in ("at", "sun") or (hour and found.sort != "number")):
            return 0
        between = self._back(joiner)
        listed = Role.AND in between or Role.WITH in between
        if not (listed or Role.RANGE in between or Role.BEFORE_END in between):
            return 0
        ends = self._opened == "between" or not listed
        if found.sort == "number" and not (ends and found.value <= 24):
            return 0
        if hour:
            roles: Roles = {Role.SLOT: ("at", as_hour(first))}
            self._joined[-start] = self._joined[-start]._replace(roles=roles)
        after = self._roles(found.stop)
        stop = found.stop + (Role.AFTER_END in after or Role.AFTER_CLOCK in after)
        value, stop = self._with_daypart(found.value, stop)
        del self._joined[-1]
        return self._fill(index, stop, {Role.SLOT: ("until" if ends else "also_at", value)})

    def _with_daypart(self, time: Any, stop: int) -> tuple[TimeOfDay | SunTime, int]:
        """Takes the "pm" after a time, or the 朝 before it, which would else go to the start."""
        if isinstance(time, SunTime):
            return time, stop
        if not isinstance(time, TimeOfDay):
            time = as_hour(time)
        back = 1 + (Role.OF in self._back(1))
        before, after = self._back(back), self._roles(stop)
        if (
            Role.DAYPART in before
            and Role.EVERY not in before
            and not self._joined[-1].text.isascii()
        ):
            del self._joined[-back:]
            return time._replace(daypart=before[Role.DAYPART]), stop
        daypart = after.get(Role.MERIDIEM) or after.get(Role.DAYPART)
        if daypart and Role.EVERY not in after:
            return time._replace(daypart=daypart), stop + 1
        return time, stop

    def _is_further_pin(self, index: int) -> bool:
        """The 5 of "pins 4 and 5"."""
        if Role.PIN not in self._back(3) or Role.NUMBER not in self._roles(index):
            return False
        counted = not self._roles(index + 1).keys().isdisjoint({*_UNITS, Role.MERIDIEM, Role.PIN})
        return Role.NUMBER in self._back(2) and Role.AND in self._back(1) and not counted

    def _follows_noun(self, back: int) -> bool:
        return not _NOUNS.isdisjoint(self._back(back + 1))

    def _is_name(self, index: int) -> bool:
        """A name that looks like a quantity: a device "amber", the "red" of "red lamp", a pin."""
        roles, after = self._roles(index), self._roles(index + 1)
        if Role.DEVICE in roles or Role.ROOM in roles or Role.SCENE in roles:
            if Role.SUN in roles:  # "run sunrise at sunrise"
                return Role.BEFORE_CLOCK not in self._back(1) and Role.BEFORE_END not in self._back(
                    1
                )
            return Role.COLOR not in roles or Role.KIND not in roles or Role.COLOR not in after
        if Role.NUMBER in roles:
            return Role.PIN in after or Role.PIN in self._roles(index - 1)
        listed = Role.AND in after and Role.PART in self._roles(index + 2)  # "red and green LEDs"
        modifies = listed or Role.KIND in after or Role.HEAD in after
        return Role.PART in roles and Role.PALE not in roles and modifies

    def _number(self, index: int) -> tuple[float, int] | None:
        roles = self._roles(index)
        if Role.NUMBER not in roles:
            return None
        tenths = self._roles(index + 2).get(Role.NUMBER, -1)
        if Role.POINT in self._roles(index + 1) and 0 <= tenths < 10:
            return roles[Role.NUMBER] + tenths / 10, index + 3
        return roles[Role.NUMBER], index + 1

    def _date(self, index: int) -> _Found | None:
        """January 8th, the 8th of January, 1月8日."""
        first = self._roles(index)
        if Role.MONTH in first:
            at = index + 1 + (Role.DETERMINER in self._roles(index + 1))
            month, day = first[Role.MONTH], self._roles(at).get(Role.NUMBER)
            stop = at + 1 + (Role.DAY_MARK in self._roles(at + 1))
        elif Role.NUMBER in first:
            at = index + 1 + (Role.DAY_MARK in self._roles(index + 1))
            at += Role.OF in self._roles(at)
            month, day, stop = self._roles(at).get(Role.MONTH), first[Role.NUMBER], at + 1
        else:
            return None
        return _Found("date", CalendarDay(int(month), int(day)), stop) if month and day else None

    def _day_of_week(self, index: int) -> _Found | None:
        """Next Friday, Friday next week, 来週の金曜."""
        first, second = self._roles(index), self._roles(index + 1)
        day, week = (first.get(role) or second.get(role) for role in (Role.WEEKDAY, Role.WEEK))
        if not (day and week) or second.get(Role.WEEK) == "next":
            return None
        return _Found("date", DayOfWeek(day, week), index + 2)

    def _sun(self, index: int) -> _Found | None:
        """Sunset, half an hour before sunset, 日没の30分前."""
        if event := self._roles(index).get(Role.SUN):
            offset = self._seconds(index + 1 + (Role.OF in self._roles(index + 1)))
            side = self._roles(offset.stop).get(Role.SIDE) if offset else None
            if offset and side and not self._tokens[index].text.isascii():
                return _Found("sun", SunTime(event, side * offset.value / 60), offset.stop + 1)
            return _Found("sun", SunTime(event), index + 1)
        if not any(Role.SUN in token.roles for token in self._tokens[index + 2 : index + 7]):
            return None
        offset = self._seconds(index)
        side = self._roles(offset.stop).get(Role.SIDE) if offset else None
        if offset and side and (event := self._roles(offset.stop + 1).get(Role.SUN)):
            if Role.BEFORE_DURATION in self._back(1):  # how long, or when?
                return None
            return _Found("sun", SunTime(event, side * offset.value / 60), offset.stop + 2)
        return None

    def _seconds(self, index: int) -> _Found | None:
        """An hour and a half, 1h30m, two and a half minutes, 1時間半."""
        roles, before = self._roles(index), self._roles(index - 1)
        if Role.INTERVAL in roles:
            return _Found("interval", roles[Role.INTERVAL], index + 1)
        if Role.DURATION in roles:
            return _Found("seconds", roles[Role.DURATION], index + 1)
        if Role.UNIT in roles and not before.keys().isdisjoint(
            (Role.BEFORE_PERIOD, Role.EACH, Role.ANOTHER)
        ):
            return _Found("seconds", roles[Role.UNIT], index + 1)
        total, last, stop = 0.0, float("inf"), index
        while True:
            at = stop + (stop > index and Role.AND in self._roles(stop))
            count = self._roles(at).get(Role.COUPLE) or int(Role.INDEFINITE in self._roles(at))
            counted = (count, at + 1) if count else self._number(at)
            if counted is None:
                break
            count, at = counted
            if Role.REMAINDER in self._roles(at):
                count, at = count + self._roles(at)[Role.REMAINDER], at + 1
            at += Role.ANOTHER in self._roles(at) or self._is_hyphen(at)
            unit = self._roles(at).get(Role.UNIT)
            if unit is None or unit >= last:
                break
            total, last, stop = total + count * unit, unit, at + 1
            if Role.REMAINDER in self._roles(stop):
                total, stop = total + unit * self._roles(stop)[Role.REMAINDER], stop + 1
                break
        if stop > index and self._roles(stop).get(Role.ANOTHER) == "after":
            stop += 1  # "5 minutes longer"
        return _Found("seconds", total, stop) if stop > index else None

    def _is_hyphen(self, index: int) -> bool:
        """As in "a 30-second run"."""
        return index < len(self._tokens) and self._tokens[index].text == "-"

    def _clock(self, index: int) -> _Found | None:
        """7:30, seven thirty pm, half past six, 7時半."""
        offset = self._roles(index).get(Role.OFFSET, 0)
        stop = index + bool(offset)
        roles, text = self._roles(stop), self._tokens[min(stop, len(self._tokens) - 1)].text
        if Role.CLOCK in roles and roles[Role.CLOCK] <= 24 * 60:
            sure = not re.match("([1-9]|1[0-2]):", text)
            return _Found("clock", TimeOfDay(roles[Role.CLOCK] + offset, sure, True), stop + 1)
        likely = Role.FULL_CLOCK in self._roles(stop + 1)
        if Role.NUMBER not in roles or not 0 <= roles[Role.NUMBER] <= (29 if likely else 24):
            return None
        hour, minute, stop = int(roles[Role.NUMBER]), 0.0, stop + 1
        if hour != roles[Role.NUMBER]:  # 6.30, as speech recognition writes it
            if len(text.partition(".")[2]) != 2:
                return None
            minute = int(text.partition(".")[2])
        marked = Role.HOUR_MARK in self._roles(stop)
        stop += marked
        after, beyond = self._roles(stop), self._roles(stop + 1)
        if marked and Role.REMAINDER in after:
            minute, stop = 30, stop + 1
        elif marked and Role.NUMBER in after and beyond.get(Role.UNIT) == 60:
            if Role.AFTER_DURATION not in self._roles(stop + 2):  # 7時 10分間
                minute, stop = after[Role.NUMBER], stop + 2
        elif Role.ZERO in after and 0 < beyond.get(Role.NUMBER, 0) < 10:
            minute, stop = beyond[Role.NUMBER], stop + 2
        elif after.get(Role.NUMBER, 0) >= 10 and _UNITS.isdisjoint(beyond):
            minute, stop = after[Role.NUMBER], stop + 1
        timed = not self._roles(index - 1).keys().isdisjoint((Role.BEFORE_CLOCK, Role.BEFORE_END))
        halved = not _HALVES.isdisjoint(self._roles(stop))
        measured = not _UNITS.isdisjoint(self._roles(stop))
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
            level = (Fraction if Role.FRACTION in roles or Role.HALF in roles else Named)(
                roles.get(Role.LEVEL, 50)
            )
            return _Found("level", level, self._past_attribute(index + 1))
        if counted := self._number(index):
            number, stop = counted
            scale = self._roles(stop).get(Role.SCALE)
            if scale == "fahrenheit":
                return _Found("celsius", round((number - 32) / 1.8, 1), stop + 1)
            if scale:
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

    def _choice(self, index: int) -> _Found | None:
        """A code, tune or effect, where the word can be nothing else."""
        roles = self._roles(index)
        if Role.CHOICE not in roles or not roles.keys() <= {
            Role.CHOICE,
            Role.ACTS,
            Role.DESCRIPTIVE,
        }:
            return None
        return _Found(
            "choice", roles[Role.CHOICE], index + 1 + (Role.MODE in self._roles(index + 1))
        )


_LENGTHS = frozenset({Role.NUMBER, Role.DURATION, Role.INDEFINITE, Role.COUPLE})
# In the order in which they are tried, each with the roles of the words that it may begin at.
_READERS: tuple[tuple[Callable[[_Reader, int], _Found | None], Set[str]], ...] = (
    (_Reader._date, {Role.MONTH, Role.NUMBER}),
    (_Reader._day_of_week, {Role.WEEK, Role.WEEKDAY}),
    (_Reader._sun, _LENGTHS | {Role.SUN}),
    (_Reader._clock, {Role.NUMBER, Role.CLOCK, Role.OFFSET}),
    (_Reader._seconds, _LENGTHS | {Role.UNIT, Role.INTERVAL}),
    (_Reader._scaled, {Role.NUMBER, Role.COUNT, Role.LEVEL, Role.HALF, Role.POSITION}),
    (_Reader._color, {Role.COLOR, Role.PALE, Role.VIVID}),
    (_Reader._choice, {Role.CHOICE}),
)
_STARTERS = frozenset({Role.NUMBERED}).union(*(starters for _, starters in _READERS))


def as_hour(number: float) -> TimeOfDay:
    return TimeOfDay(number * 60, sure=number > 12 or number == 0)
