"""`help`, from the catalog."""

from collections.abc import Iterator

from bridge.commands import Catalog, Command, Note, Person, Refusal, StepResult, fold, suggest
from bridge.commands.builtin.automation import scene_run
from bridge.commands.builtin.core import EVERY_COMMAND
from bridge.commands.notes import some
from bridge.config import Config
from bridge.conversation.examples import examples
from bridge.engine import Action


async def serve_help(
    catalog: Catalog, config: Config, action: Action, person: Person
) -> StepResult:
    said = fold(str(action.step.args.get("command", "")))
    if said and said not in EVERY_COMMAND:
        shown = [c for c in catalog if said in (fold(c.name), c.name.split()[0])]
        if not shown:
            names = [command.name for command in catalog]
            raise Refusal(Note("unknown_command", name=said[:40]), *suggest(said, names))
    else:
        shown = [command for command in catalog if config.offers(command)]
    if said:
        notes = [Note("help_line", usage=c.usage, summary=c.summary) for c in shown]
    else:
        notes = [*_introduction(config), *_overview(shown)]
    aimed = [command for command in shown if command.target]
    devices = [d.name for d in config.devices.values() if any(map(d.accepts, aimed))]
    if devices:
        notes += [Note("help_devices", devices=some(devices, 50)), Note("help_aim")]
    if config.scenes and any(command is scene_run for command in shown):
        notes.append(Note("help_scenes", scenes=tuple(config.scenes)))
    if any(command.takes_schedule for command in shown):
        notes.append(Note("help_timing"))
    return StepResult(action.step, "done", tuple(notes))


def _introduction(config: Config) -> list[Note]:
    """Sentences about this set-up's own devices come first: most people need nothing more."""
    sentences = [*examples(config), Note("help_example_stop")]
    return [
        Note("help_sentences"),
        *(Note("help_example", sentence=sentence) for sentence in sentences),
        Note("help_typed"),
    ]


def _overview(commands: list[Command]) -> Iterator[Note]:
    """One line for the commands that share their first word, and one for those of one word."""
    lines: dict[str, list[str]] = {}
    for command in commands:
        word, _, verb = command.name.partition(" ")
        lines.setdefault(word if verb else "", []).append(command.name)
    return (Note("help_names", names=names) for names in lines.values())
