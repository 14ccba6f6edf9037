"""Short replies: yes or no, and the bare answer to a question of ours."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import groupby, takewhile

import webcolors

from bridge.commands import Question, Value, fold
from bridge.commands.durations import format_duration, whole
from bridge.routers.phrases.clause_reader import ClauseReader
from bridge.routers.phrases.clauses import NAMES, THINGS, Clause, Unplaced
from bridge.routers.phrases.gaps import ALL, DeviceName, OpenSentence, RoomName
from bridge.routers.phrases.lexer import Token
from bridge.routers.phrases.quantities import TimeOfDay, join_quantities
from bridge.routers.phrases.roles import Flag, Role
from bridge.routers.phrases.targets import DeviceFinder
from bridge.routers.phrases.timing import clock_times, in_the_small_hours
from bridge.routers.phrases.vocabulary import choice_names

_PADDING = frozenset(
    {Role.PAUSE, Role.PLEASE, Role.THANKS, Role.NAME, Role.EMOJI, Role.TAG, Role.NOW, Role.DOES}
)
_LISTING = frozenset({Role.AND, Role.WITH, Role.PAUSE})
_REFUSING = frozenset({Role.NO, Role.NEGATION})
_NUMBERS = ("level", "speed", "by", "angle", "times", "tone", "job", "pin", "percent", "target")
_DURATIONS = ("for", "after", "since", "interval", "fade", "duration")


def agreement(tokens: list[Token]) -> bool | None:
    """True only for a plain yes. "Yes, but not now" and "ok?" are neither."""
    roles = [token.roles for token in tokens]
    if any(not THINGS.isdisjoint(each) for each in roles):
        return None  # "stop pump" is an order, not a refusal
    if any(not _REFUSING.isdisjoint(each) for each in roles):
        allowed = (
            _PADDING | _REFUSING | {Role.PRONOUN, Role.COPULA, Role.GREETING, Role.YES, Role.VERB}
        )
        mixed = Role.YES in roles[0] and Role.GREETING not in roles[0]
        return False if all(not allowed.isdisjoint(each) for each in roles) and not mixed else None
    agreed = any(Role.YES in each for each in roles)
    exclaims = bool(roles) and not {Role.GREETING, Role.INTERJECTION}.isdisjoint(roles[0])
    plain = all(Role.YES in each or not _PADDING.isdisjoint(each) for each in roles[exclaims:])
    return True if agreed and plain else None


def after_yes(tokens: list[Token]) -> Token | None:
    """The first word after the "yes" that opens a reply."""
    opening = list(takewhile(lambda t: not {Role.YES, Role.PAUSE}.isdisjoint(t.roles), tokens))
    return tokens[len(opening)] if 0 < len(opening) < len(tokens) else None


def answer(
    question: Question,
    text: str,
    tokens: list[Token],
    finder: DeviceFinder,
    now: datetime,
    *,
    verb_last: bool,
) -> Value | None:
    """The value that the text gives for the missing argument, if it is that and no more."""
    for choice in question.choices:
        if fold(choice) == fold(text).rstrip(".!。"):
            return choice
    tokens = _bare(tokens)
    argument = question.argument
    if argument in ("brand", "alias", "name"):
        return _free_name(text, tokens)
    if picked := _picked(question, tokens):
        return picked
    if argument == "date":
        return _date(question, tokens, now)
    try:
        if argument == "timing":
            return _fade_or_delay(question, tokens)
        if argument == "hours":
            return _times(question, tokens, verb_last=verb_last)
        if len(tokens) == 1 and Role.NUMBER in tokens[0].roles and argument in _NUMBERS:
            return whole(tokens[0].roles[Role.NUMBER])
        if len(tokens) == 1 and argument == "position":
            return _position(question, tokens[0])
        clause = ClauseReader(join_quantities(tokens), verb_last=verb_last).read()
        if clause.verb or clause.states or clause.excepted or clause.flags & {Flag.MARK, Flag.ASKS}:
            return None
        if argument in ("device", "room", "board", "scene", "measure"):
            return None if clause.slots else _named(question, clause, finder)
        return None if clause.targets else _quantity(question, clause)
    except Unplaced:
        return None


def _picked(question: Question, tokens: list[Token]) -> str | None:
    """One of the choices, by its place among them or by another word for it."""
    said = [token.roles for token in tokens if token.roles.keys() != {Role.DETERMINER}]
    choices = [choice for choice in question.choices if choice != ALL]
    if len(said) != 1:
        return None
    place = int(said[0].get(Role.ORDINAL, 0))
    if 0 < abs(place) <= len(choices) and NAMES.isdisjoint(said[0]):
        return choices[place - (place > 0)]
    return next(
        (choice for choice in choices if fold(choice) in said[0].get(Role.CHOICE, ())), None
    )


def _bare(tokens: list[Token]) -> list[Token]:
    """Without the "please", "one" and です of "the office one, please" and 書斎です."""
    ending = _PADDING | {Role.COPULA, Role.PLACE, Role.OF, Role.OBJECT}
    while len(tokens) > 1 and NAMES.isdisjoint(tokens[-1].roles) and (
        not ending.isdisjoint(tokens[-1].roles) or tokens[-1].text.lower() in ("one", "ones")
    ):  # fmt: skip
        tokens = tokens[:-1]
    if [token.text.lower() for token in tokens[:2]] == ["the", "one"]:  # "the one in the shed"
        return tokens[2:]
    return tokens


def _free_name(text: str, tokens: list[Token]) -> str | None:
    """Anything could be a company, so only what is no sentence is taken for one."""
    grammar = {
        Role.VERB,
        Role.YES,
        Role.NO,
        Role.NEGATION,
        Role.QUESTION,
        Role.GREETING,
        Role.PLEASE,
        Role.THANKS,
    }
    spoken = [t for t in tokens if len(t.text) > 1 or t.text.isascii()]
    if not tokens or len(text.split()) > 4 or any(grammar & t.roles.keys() for t in spoken):
        return None
    return text[tokens[0].start : tokens[-1].end].strip('"「」') or None


def _position(question: Question, token: Token) -> str | None:
    roles = token.roles
    action = roles.get(Role.STATE) or (roles[Role.VERB].alone if Role.VERB in roles else "")
    choices = {fold(choice): choice for choice in question.choices}
    names = [roles.get(Role.POSITION), *choice_names(action)]
    if Role.NEGATION in roles or Role.CONDITION in roles:
        return None
    return next((choices[name] for name in names if name in choices), roles.get(Role.POSITION))


def _named(question: Question, clause: Clause, finder: DeviceFinder) -> Value | None:
    if len(clause.targets) != 1:
        return None
    target, argument = clause.targets[0], question.argument
    if argument == "board":
        return target.board
    if argument == "measure":
        return target.measure[0] if target.measure else None
    if argument == "scene":
        return target.nouns[0].roles.get(Role.SCENE) if len(target.nouns) == 1 else None
    ours = isinstance(question, OpenSentence)
    whole_group = target.flags & {Flag.ALL, Flag.EVERYWHERE} and not (target.room or target.parts)
    if whole_group and ours and Flag.HERE not in target.flags:
        return ALL
    if target.pin is not None or not (target.named or target.parts or target.room):
        return None
    names = finder.to_read(
        replace(target, flags=target.flags | {Flag.ALL} if not target.named else target.flags)
    ).names
    if argument == "device" and (len(names) > 1 or not target.named):
        names &= set(question.choices)
    elif not target.named:
        names = names if target.parts else frozenset()
    if len(names) == 1 and (argument == "device" or ours):
        return DeviceName(min(names))
    if target.room and (argument == "room" or ALL in question.choices):
        return RoomName(target.room)
    return None


def _quantity(question: Question, clause: Clause) -> Value | None:
    slots, argument = clause.slots, question.argument
    if argument in ("at", "until"):
        return _time(question, clause)
    if argument == "every" and len(clause.days) == 1 and not slots:
        return clause.days[0]
    if len(slots) != 1 or clause.days:
        return None
    ((slot, value),) = slots.items()
    if argument == "color" and slot in ("color", "shade"):
        return str(value if value.startswith("#") else webcolors.name_to_hex(value))
    fits = {
        **dict.fromkeys(
            ("level", "speed", "by", "percent"), ("level", "share", "by", "bare", "hour_or_level")
        ),
        **dict.fromkeys(_DURATIONS, ("span", argument)),
        "angle": ("angle", "degrees", "bare"),
        "target": ("target", "angle", "degrees", "level", "share", "bare"),
    }.get(argument, (argument,))
    if slot not in fits:
        return None
    return value if isinstance(value, str) else whole(float(value))


def _fade_or_delay(question: Question, tokens: list[Token]) -> str | None:
    """One of "over 10m" and "after 10m", in any words for the same length or in none."""
    joined = join_quantities(tokens)
    roles = joined[0].roles if len(joined) == 1 else {}
    slot, seconds = roles.get(Role.SLOT, ("", 0))
    fades = slot == "fade" or Role.BEFORE_FADE in roles or Role.NOW in roles
    if not (fades or slot == "after" or Role.BEFORE_DELAY in roles):
        return None
    choice = question.choices[not fades]
    return choice if not slot or choice.endswith(f" {format_duration(seconds)}") else None


def _date(question: Question, tokens: list[Token], now: datetime) -> str | None:
    """One of two days: "today", "this week", "the 8th", 1月8日."""
    around = {Role.DETERMINER, Role.DAY_MARK, Role.MONTH, Role.OF, Role.WEEKDAY}
    said = [t.roles for t in tokens if around.isdisjoint(t.roles) or Role.WEEK in t.roles]
    if len(said) != 1 or not question.choices:
        return None
    if (ahead := said[0].get(Role.DATE)) is not None:
        day = (now.date() + timedelta(ahead)).isoformat()
        return day if day in question.choices and not (ahead and in_the_small_hours(now)) else None
    if week := {"this": 1, "following": 2}.get(said[0].get(Role.WEEK, "")):
        return question.choices[week - 1]
    number = said[0].get(Role.NUMBER) or said[0].get(Role.ORDINAL)
    return next((day for day in question.choices if date.fromisoformat(day).day == number), None)


def _times(question: Question, tokens: list[Token], *, verb_last: bool) -> str | None:
    """A list of times, each of which must be plain by itself: "7am, noon and 6pm"."""
    times = []
    for joins, words in groupby(tokens, lambda token: not _LISTING.isdisjoint(token.roles)):
        if not joins:
            clause = ClauseReader(join_quantities([*words]), verb_last=verb_last).read()
            plain = not (clause.targets or clause.verb or clause.states)
            times.append(_time(question, clause) if plain else None)
    return ",".join(filter(None, times)) if times and all(times) else None


def _time(question: Question, clause: Clause) -> str | None:
    slots = clause.slots
    clock = slots.get("at")
    if (hour := slots.get("hour_or_level", slots.get("bare"))) is not None:
        clock = TimeOfDay(hour * 60, sure=hour > 12)
    if clock is None and question.choices and "daypart" in slots:  # "in the evening"
        hours, minutes = map(int, question.choices[0].split(":"))
        clock = TimeOfDay(hours * 60 + minutes, sure=False)
    if clock is None or slots.keys() - {"at", "hour_or_level", "bare", "daypart"} or clause.days:
        return None
    times = clock_times(clock, slots.get("daypart"))
    if clock.likely and not question.choices and "daypart" not in slots:
        times = [int(clock.minutes) % (24 * 60)]
    return f"{times[0] // 60:02}:{times[0] % 60:02}" if len(times) == 1 else None
