"""`help`, from the catalog."""

from bridge.commands import Catalog, Note, Person, Refusal, StepResult, fold, suggest
from bridge.config import Config
from bridge.engine import Action


async def serve_help(
    catalog: Catalog, config: Config, action: Action, person: Person
) -> StepResult:
    said = fold(str(action.step.args.get("command", "")))
    if said:
        shown = [c for c in catalog if said in (fold(c.name), c.name.split()[0])]
        if not shown:
            names = [command.name for command in catalog]
            raise Refusal(Note("unknown_command", name=said[:40]), *suggest(said, names))
    else:
        shown = [command for command in catalog if config.offers(command)]
    notes = [Note("help_line", usage=command.usage, summary=command.summary) for command in shown]
    kinds = {command.kind for command in shown if command.target}
    devices = [d.name for d in config.devices.values() if None in kinds or d.kind in kinds]
    if devices:
        listed = (*devices[:50], "…") if len(devices) > 50 else tuple(devices)
        notes += [Note("help_devices", devices=listed), Note("help_aim")]
    if config.scenes and any(command.name == "scene run" for command in shown):
        notes.append(Note("help_scenes", scenes=tuple(config.scenes)))
    if any(command.takes_schedule for command in shown):
        notes.append(Note("help_timing"))
    if not said:
        notes.append(Note("help_sentences"))
    return StepResult(action.step, "done", tuple(notes))
