"""A rule's `when`: `soil < 30`, `climate.temperature >= 28` or `button is on`."""

import re
from typing import Any

from bridge.commands import Trait, fold
from bridge.commands.durations import whole
from bridge.config.automation import Condition
from bridge.config.model import Config
from bridge.devices import Device
from bridge.forms.errors import KeyPath, Source, hint, listed, shown
from bridge.forms.values import NUMBER, Invalid

_OPERATOR = re.compile(r"(<=|>=|==|!=|[<>=≤≥≦≧]|(?<=\s)is(?: not)?(?=\s))", re.IGNORECASE)
_SPELLINGS = {"≤": "<=", "≦": "<=", "≥": ">=", "≧": ">=", "=": "==", "is": "==", "is not": "!="}
_STATES = {"on": 1, "true": 1, "1": 1, "off": 0, "false": 0, "0": 0}


def read_condition(text: str, config: Config, at: KeyPath, source: Source) -> Condition | None:
    """None if it cannot be read, in which case `source` has the reason."""
    try:
        parts = [part.strip() for part in _OPERATOR.split(text)]
        if len(parts) != 3 or not all(parts):
            raise Invalid("Write one comparison, like `soil.moisture < 30` or `button is on`.")
        subject, written, value = parts
        device, measure = _subject(subject, config)
        if not source.sound(("devices", device.name), "kind", "driver", "measure", "unit"):
            return None
        measure = _measure(device, measure)
        operator: Any = _SPELLINGS.get(written.lower(), written)
        if device.has(Trait.BINARY):
            return Condition(device.name, measure, "==", _state(device, operator, value))
        condition = Condition(device.name, measure, operator, _level(device, measure, value))
        if operator in ("==", "!="):
            raise Invalid("A reading is seldom exactly one value. Compare with <, <=, > or >=.")
    except Invalid as problem:
        source.error(at, str(problem))
        return None
    span = device.declared_driver.span
    if span and not any(map(condition.holds, span(device))):
        low, high = span(device)
        source.warn(at, f"This never holds, as `{device.name}` reads from {low:g} to {high:g}.")
    return condition


def _subject(text: str, config: Config) -> tuple[Device, str | None]:
    """The whole text is tried first, since a name may hold a dot."""
    name, dot, measure = text.rpartition(".")
    if fold(text) in config.device_names or not dot:
        name, measure = text, ""
    if fold(name) not in config.device_names:
        sensors = [device.name for device in config.select(trait=Trait.READS)]
        fix = hint(name, sensors, "Add it under `devices`.")
        raise Invalid(f"There is no sensor {shown(name)}. {fix}")
    return config.devices[config.device_names[fold(name)]], measure or None


def _measure(device: Device, said: str | None) -> str:
    if not device.has(Trait.READS):
        raise Invalid(f"`{device.name}` is of kind {device.kind}. A rule watches a sensor.")
    matches = [name for name in device.measures if said is None or fold(name) == fold(said)]
    if len(matches) != 1:
        problem = f"does not measure {shown(said)}" if said else "measures more than one thing"
        options = listed(f"{device.name}.{name}" for name in device.measures)
        raise Invalid(f"`{device.name}` {problem}. Write {options}.")
    return matches[0]


def _state(device: Device, operator: str, text: str) -> int:
    if operator not in ("==", "!=") or text.lower() not in _STATES:
        raise Invalid(f"A digital input is on or off. Write `{device.name} is on`, or `is off`.")
    return _STATES[text.lower()] ^ (operator == "!=")


def _level(device: Device, measure: str, text: str) -> float:
    unit = device.measures[measure]
    found = re.fullmatch(f"({NUMBER})(.*)", text.replace("−", "-"))
    if not found or fold(found[2]).lstrip("°") not in ("", fold(unit).lstrip("°")):
        wanted = f"a number in {unit}" if unit else "a number"
        raise Invalid(f"{shown(text)} cannot be compared with {measure}. Write {wanted}.")
    return whole(float(found[1]))
