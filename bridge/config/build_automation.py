"""Scenes, schedules and rules from their keys, once the devices that they name are known."""

from typing import Any

from bridge.commands import fold
from bridge.commands.timing import sun_time
from bridge.config.automation import Alert, Location, Rule, Scene, Schedule
from bridge.config.conditions import read_condition
from bridge.config.model import Config
from bridge.forms.errors import KeyPath, Source, hint, shown

AUTOMATION_SECTIONS = ("location", "scenes", "schedules", "rules")

Values = dict[str, Any]


def build_automation(data: Values, config: Config, source: Source) -> Values:
    """Those fields of `Config`."""
    for section in ("scenes", "schedules"):
        for name, values in data[section].items():
            at = (section, name)
            if not values.setdefault("run", ()) and source.sound(at, "run"):
                source.error((*at, "run"), f"This {section[:-1]} does nothing. Add a command.")
            if "only_if" in values:
                read_condition(values["only_if"], config, (*at, "only_if"), source)
    located = len(data["location"]) == len(Location.model_fields)
    rules = (_rule(name, values, config, source) for name, values in data["rules"].items())
    return {
        "location": Location(**data["location"]) if located else None,
        "scenes": {name: Scene(name=name, **values) for name, values in data["scenes"].items()},
        "schedules": {
            name: _schedule(name, values, located, source)
            for name, values in data["schedules"].items()
        },
        "rules": {rule.name: rule for rule in rules if rule},
    }


def _schedule(name: str, values: Values, located: bool, source: Source) -> Schedule:
    at = ("schedules", name)
    if "date" not in values:
        values.setdefault("every", "day")
    by_interval = isinstance(values.get("every"), int | float) and "date" not in values
    if "at" not in values and not by_interval and source.sound(at, "at", "every"):
        source.error(at, "This schedule has no time. Add `at: 07:30`, or `every: 2h`.")
    unplaced = not located and source.sound(("location",), *Location.model_fields)
    if sun_time(values.get("at", "")) and unplaced:
        fix = "Add `location: {latitude: 35.68, longitude: 139.77}`, with your own."
        source.error((*at, "at"), f"The sun's times depend on where you are. {fix}")
    return Schedule(name=name, **values)


def _rule(name: str, values: Values, config: Config, source: Source) -> Rule | None:
    at = ("rules", name)
    tell = values.pop("tell", False)
    if not values.get("run") and tell is False and source.sound(at, "run", "tell"):
        source.error(at, "This rule does nothing. Add `run`, or `tell: true`.")
    alert = None if tell is False else _alert(tell, config, (*at, "tell", "ping"), source)
    when = values.get("when")
    condition = read_condition(when, config, (*at, "when"), source) if when else None
    return Rule(name=name, condition=condition, tell=alert, **values) if condition else None


def _alert(values: Values, config: Config, at: KeyPath, source: Source) -> Alert:
    groups = {fold(group): group for group in config.groups}
    pinged = []
    for said in values.get("ping", ()):
        if fold(said) in groups:
            pinged.append(groups[fold(said)])
        else:
            fix = hint(said, config.groups, "Add it under `groups`.")
            source.error(at, f"There is no group {shown(said)}. {fix}")
    return Alert(text=values.get("text"), channel=values.get("channel"), ping=tuple(pinged))
