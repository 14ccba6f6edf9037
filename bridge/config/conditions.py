"""A condition: `soil < 30`, `door is on`, `water is failed`, `attic is offline`, and `and`."""

import re
from typing import Any

from bridge.commands import Note, Refusal, Trait, fold, normalize, suggest
from bridge.commands.durations import whole
from bridge.config.automation import Clause, Condition, Test
from bridge.config.model import Config
from bridge.devices import Device
from bridge.forms.errors import KeyPath, Source, hint, listed, shown
from bridge.forms.values import NUMBER, Invalid

_OPERATOR = re.compile(r"(<=|>=|==|!=|[<>=≤≥≦≧]|(?<=\s)is(?: not)?(?=\s))", re.IGNORECASE)
_AND = re.compile(r"(\sand\s|&&|かつ)", re.IGNORECASE)
_SPELLINGS = {"≤": "<=", "≦": "<=", "≥": ">=", "≧": ">=", "=": "==", "is": "==", "is not": "!="}
_OPENINGS = {"open": 1, "unlocked": 1, "closed": 0, "locked": 0}
_STATES = {"on": 1, "true": 1, "1": 1, "off": 0, "false": 0, "0": 0}
_PRESENCE = {"offline": 1, "online": 0}


class _Unreadable(Invalid):
    """The text is for devices.yaml, and the notes are for the chat."""

    def __init__(self, message: str, *notes: Note, device: str | None = None) -> None:
        super().__init__(message)
        self.notes = notes
        self.device = device


def read_condition(text: str, config: Config, at: KeyPath, source: Source) -> Condition | None:
    """From the file. None if it cannot be read, in which case `source` has the reason."""
    try:
        condition = _condition(text, config)
    except _Unreadable as problem:
        own = ("devices", problem.device or "")
        if not problem.device or source.sound(own, "kind", "driver", "measure", "unit"):
            source.error(at, str(problem))
        return None
    for clause in condition.clauses:
        if clause.test is Test.READING and clause.operator != "==":
            device = config.devices[clause.subject]
            span = device.declared_driver.span
            if span and not any(map(clause.holds, span(device))):
                low, high = span(device)
                reads = f"`{device.name}` reads from {low:g} to {high:g}"
                source.warn(at, f"This never holds, as {reads}.")
    return condition


def parse_condition(text: str, config: Config) -> Condition:
    """From a command. Raises `Refusal`."""
    try:
        return _condition(text, config)
    except _Unreadable as problem:
        raise Refusal(*problem.notes) from None


def _condition(text: str, config: Config) -> Condition:
    written = [""]
    for index, piece in enumerate(_AND.split(normalize(text))):
        # An "and" before the comparison is part of a name.
        if index % 2 and _OPERATOR.search(written[-1]):
            written.append("")
        else:
            written[-1] += piece
    return Condition(text, tuple(_clause(part, config) for part in written))


def _clause(text: str, config: Config) -> Clause:
    parts = [part.strip() for part in _OPERATOR.split(text)]
    if len(parts) != 3 or not all(parts):
        message = "Write one comparison, like `soil.moisture < 30` or `button is on`."
        raise _Unreadable(f"{message} Join several with `and`.", Note("condition_form"))
    subject, written, value = parts
    operator: Any = _SPELLINGS.get(written.lower(), written)
    word, negated = value.lower() if operator in ("==", "!=") else "", operator == "!="
    if word in _PRESENCE:
        return Clause(_board(subject, config), Test.OFFLINE, "", "==", _PRESENCE[word] ^ negated)
    device, said = _subject(subject, config)
    if word in _OPENINGS and device.state_from:
        device = config.devices[device.state_from]
    states = _STATES | _OPENINGS
    if device.has(Trait.ON_OFF) and said is None:
        states = states if device.device_class.open_positions else _STATES
        return Clause(device.name, Test.OUTPUT, "", "==", _state(device, word, states) ^ negated)
    if not device.has(Trait.READS):
        message = f"`{device.name}` is of kind {device.kind}, which has nothing to compare."
        note = Note("condition_subject", device=device.name)
        raise _Unreadable(f"{message} Name a sensor.", note, device=device.name)
    if word == "failed":
        return Clause(device.name, Test.FAILED, "", "==", 1 ^ negated)
    measure = _measure(device, said)
    if device.has(Trait.BINARY):
        state = _state(device, word, states) ^ negated
        return Clause(device.name, Test.READING, measure, "==", state)
    level = _level(device, measure, value)
    if word:
        message = "A reading is seldom exactly one value. Compare with <, <=, > or >=."
        raise _Unreadable(message, Note("condition_exact"), device=device.name)
    return Clause(device.name, Test.READING, measure, operator, level)


def _board(said: str, config: Config) -> str:
    """A device stands for whatever carries it."""
    if fold(said) in config.board_names:
        return config.board_names[fold(said)]
    if fold(said) in config.device_names:
        return config.devices[config.device_names[fold(said)]].board
    message = f"There is no board {shown(said)}. {hint(said, config.boards)}"
    raise _Unreadable(message, Note("unknown_board", name=said), *suggest(said, config.boards))


def _subject(text: str, config: Config) -> tuple[Device, str | None]:
    """The whole text is tried first, since a name may hold a dot."""
    name, dot, measure = text.rpartition(".")
    names = config.device_names
    if fold(text) not in names and fold(name) not in names:  # a stored job may have an old name
        names = {fold(old): d.name for d in config.devices.values() for old in d.formerly}
    if fold(text) in names or not dot:
        name, measure = text, ""
    if fold(name) not in names:
        sensors = [device.name for device in config.select(trait=Trait.READS)]
        fix = hint(name, sensors, "Add it under `devices`.")
        notes = Note("unknown_device", name=name), *suggest(name, config.devices)
        raise _Unreadable(f"There is no sensor {shown(name)}. {fix}", *notes)
    return config.devices[names[fold(name)]], measure or None


def _measure(device: Device, said: str | None) -> str:
    matches = [name for name in device.measures if said is None or fold(name) == fold(said)]
    if len(matches) != 1:
        problem = f"does not measure {shown(said)}" if said else "measures more than one thing"
        options = tuple(f"{device.name}.{name}" for name in device.measures) or (device.name,)
        message = f"`{device.name}` {problem}. Write {listed(options)}."
        raise _Unreadable(message, Note("condition_measure", choices=options), device=device.name)
    return matches[0]


def _state(device: Device, word: str, states: dict[str, int]) -> int:
    if word not in states:
        what = "A digital input" if device.has(Trait.READS) else "An output"
        message = f"{what} is on or off. Write `{device.name} is on`, or `is off`."
        raise _Unreadable(message, Note("condition_state", name=device.name), device=device.name)
    return states[word]


def _level(device: Device, measure: str, text: str) -> float:
    unit = device.measures[measure]
    found = re.fullmatch(f"({NUMBER})(.*)", text.replace("−", "-"))
    if not found or fold(found[2]).lstrip("°") not in ("", fold(unit).lstrip("°")):
        wanted = f"a number in {unit}" if unit else "a number"
        message = f"{shown(text)} cannot be compared with {measure}. Write {wanted}."
        note = Note("condition_number", value=text[:40], name=device.name, unit=unit)
        raise _Unreadable(message, note, device=device.name)
    return whole(float(found[1]))
