"""Steps that stand for other steps: a scene, and the commands of a rule."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from bridge.commands import MAX_COMMANDS, Catalog, Note, Refusal, Step, fold, parse_typed, suggest
from bridge.commands.builtin.automation import resume, rule_add, scene_run
from bridge.commands.timing import CommandLines
from bridge.config import Config
from bridge.engine.targets import Missing

if TYPE_CHECKING:
    from bridge.engine.gate import Action


def unfold(step: Step, catalog: Catalog, config: Config) -> Iterator[Step]:
    """A scene is its steps, each with the scene's timing. Anything else is itself."""
    command = catalog[step.command]
    timing = command.timing(step.args)
    if (isinstance(timing.get("every"), str) or "date" in timing) and "at" not in timing:
        raise Missing("at", Note("what_time"))
    if command is not scene_run:
        yield step
        return
    scenes = config.scenes
    if not scenes:
        raise Refusal(Note("no_scenes"))
    if "scene" not in step.args:
        raise Missing("scene", Note("which_scene", choices=tuple(scenes)[:25]), tuple(scenes))
    said = str(step.args["scene"])
    name = config.scene_names.get(fold(said))
    if name is None:
        raise Refusal(Note("unknown_scene", name=said), *suggest(said, scenes))
    conditions = (step.guard, timing.pop("only_if", None), scenes[name].only_if)
    guard = " and ".join(str(condition) for condition in conditions if condition) or None
    for line in scenes[name].run:
        inner = parse_typed(catalog, line)
        if catalog[inner.command] is scene_run:
            raise Refusal(Note("scene_in_scene"))
        if timing and inner.scheduled:
            raise Refusal(Note("scene_has_timing", scene=name))
        if timing and not catalog[inner.command].takes_schedule:
            raise Refusal(Note("scene_takes_no_timing", scene=name, command=inner.command))
        timed = catalog.read(inner.command, inner.given(timing).args)
        yield from unfold(replace(timed, scene=name, guard=guard), catalog, config)


def inner_steps(step: Step, catalog: Catalog) -> list[Step]:
    """The commands that a step carries as text, as `rule add` does in its `run`."""
    params = catalog[step.command].params
    texts = (v for name, v in step.args.items() if isinstance(params[name].type, CommandLines))
    lines = [line for text in texts for line in re.split("[;；]", str(text)) if line.strip()]
    if len(lines) > MAX_COMMANDS:
        raise Refusal(Note("too_many_in_rule", limit=MAX_COMMANDS))
    steps = [parse_typed(catalog, line) for line in lines]
    if any(catalog[inner.command] is rule_add for inner in steps):
        raise Refusal(Note("only_a_person", command=rule_add.name))
    return steps


def needs_yes(action: "Action") -> str | None:
    """The device or command for which a person must have said yes, if it runs with nobody there."""
    if action.command.confirm:
        return action.command.name
    if action.device and action.device.confirm and not (action.reads or action.switches_off):
        return action.device.name
    return None


def check_unattended(actions: Iterable["Action"]) -> None:
    """Refuse what a rule or a schedule may not do."""
    for action in actions:
        if name := needs_yes(action):
            raise Refusal(Note("nobody_to_ask", name=name))
        if "every" in action.step.args:
            raise Refusal(Note("repeats_inside"))
        if action.command is resume or action.command is rule_add:
            raise Refusal(Note("only_a_person", command=action.command.name))
