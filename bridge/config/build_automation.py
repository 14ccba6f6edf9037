"""Scenes and rules from their keys, once the devices that they name are known."""

from typing import Any

from bridge.config.automation import Rule, Scene
from bridge.config.conditions import read_condition
from bridge.config.model import Config
from bridge.forms.errors import Source

AUTOMATION_SECTIONS = ("scenes", "rules")


def build_automation(data: dict[str, Any], config: Config, source: Source) -> dict[str, Any]:
    """Those fields of `Config`."""
    scenes = {n: Scene(**{"name": n, "run": (), **v}) for n, v in data["scenes"].items()}
    for name, scene in scenes.items():
        if not scene.run and source.sound(("scenes", name), "run"):
            source.error(("scenes", name, "run"), "This scene does nothing. Add a command.")
    built = {}
    for name, values in data["rules"].items():
        at = ("rules", name)
        if not (values.get("run") or values.get("tell")) and source.sound(at, "run", "tell"):
            source.error(at, "This rule does nothing. Add `run`, or `tell: true`.")
        when = values.get("when")
        if when and (condition := read_condition(when, config, (*at, "when"), source)):
            built[name] = Rule(name=name, condition=condition, **values)
    return {"scenes": scenes, "rules": built}
