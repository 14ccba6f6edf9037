"""Every command of every scene and rule, put through the gate before it is needed."""

from collections.abc import Callable, Iterator, Sequence

from bridge.automation.rules import rule_person
from bridge.commands import Catalog, Note, Plan, Question, Refusal, parse_typed
from bridge.config import Config, ConfigError
from bridge.engine import Checked, Gate


def check_setup(catalog: Catalog, config: Config, word: Callable[[Note], str]) -> None:
    """Raises one `ConfigError` for all that is wrong. `word` puts a note into English."""
    gate = Gate(catalog, config)

    def fault(section: str, lines: Sequence[str]) -> str:
        try:
            steps = tuple(parse_typed(catalog, line) for line in lines)
            if section == "scenes" and any(step.command == "scene run" for step in steps):
                raise Refusal(Note("scene_in_scene"))
            checked = gate.check(Plan(steps, "rule"), rule_person("check"))
        except Refusal as refusal:
            return " ".join(map(word, refusal.notes))
        except Question as question:
            return f"Give the {question.argument}, as there is nobody to ask. {word(question.note)}"
        return " ".join(_unfit_for_rule(checked, word)) if section == "rules" else ""

    problems = []
    for section, items in (("scenes", config.scenes), ("rules", config.rules)):
        for name, item in items.items():
            at = (section, name, "run")
            found = [
                config.problem((*at, index), message)
                for index, line in enumerate(item.run)
                if (message := fault(section, [line]))
            ]
            if not found and (message := fault(section, item.run)):  # only together
                found.append(config.problem(at, message))
            problems += found
    if problems:
        raise ConfigError(*problems)


def _unfit_for_rule(checked: Checked, word: Callable[[Note], str]) -> Iterator[str]:
    if checked.confirmations:
        yield from map(word, checked.confirmations)
        yield "A rule has nobody to ask, so it may not do that."
    if any("every" in action.step.args for action in checked.actions):
        yield "A rule would add another repeating job each time. Remove `every`."
    if any(action.command.name == "resume" for action in checked.actions):
        yield "Only a person may `resume`."
