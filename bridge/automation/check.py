"""Every command of every scene, schedule and rule, put through the gate before it is needed."""

import time
from collections.abc import Callable, Mapping, Sequence

from bridge.automation.jobs import file_person, timing_of
from bridge.commands import Catalog, Note, Plan, Question, Refusal, parse_typed
from bridge.commands.builtin.automation import scene_run
from bridge.config import Config, ConfigError, Rule
from bridge.config.automation import Scene, Schedule
from bridge.engine import Gate
from bridge.engine.scenes import check_unattended
from bridge.engine.timing import ANY_TIME, check_interval


def check_setup(catalog: Catalog, config: Config, word: Callable[[Note], str]) -> None:
    """Raises one `ConfigError` for all that is wrong, and adds to the config's warnings.

    `word` puts a note into English.
    """
    gate = Gate(catalog, config)
    gate.now = lambda: ANY_TIME

    def fault(section: str, lines: Sequence[str], interval: float | None = None) -> str:
        try:
            steps = tuple(parse_typed(catalog, line) for line in lines)
            if section == "scenes" and any(step.command == scene_run.name for step in steps):
                raise Refusal(Note("scene_in_scene"))
            actions = gate.actions(steps) if len(lines) > 1 else []
            # Alone, since beside a `stop` the gate would let that pass and drop the rest.
            rest = tuple(step for step in steps if not Plan((step,), "rule").holds_stop)
            checked = gate.check(Plan(rest, "rule"), file_person("check"))
            if section != "scenes":
                check_unattended(checked.actions)
            check_interval(actions or checked.actions, interval)
        except Refusal as refusal:
            return " ".join(map(word, refusal.notes))
        except Question as question:
            return f"Give the {question.argument}, as there is nobody to ask. {word(question.note)}"
        return ""

    problems = []
    sections: dict[str, Mapping[str, Scene | Schedule | Rule]] = {
        "scenes": config.scenes,
        "schedules": config.schedules,
        "rules": config.rules,
    }
    for section, items in sections.items():
        for name, item in items.items():
            at = (section, name, "run")
            found = [
                config.problem((*at, index), message)
                for index, line in enumerate(item.run)
                if (message := fault(section, [line]))
            ]
            interval = (
                timing_of(config.schedules[name]).interval if section == "schedules" else None
            )
            if not found and (message := fault(section, item.run, interval)):  # only together
                found.append(config.problem(at, message))
            problems += found
    if problems:
        raise ConfigError(*problems)
    for name, schedule in config.schedules.items():
        try:
            timing_of(schedule).first(config, time.time())
        except Refusal as refusal:
            config.source.warn(("schedules", name), f"It will not run. {word(refusal.notes[0])}")
