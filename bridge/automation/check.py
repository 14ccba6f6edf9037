"""Every command of every scene, schedule and rule, put through the gate before it is needed."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations

from bridge.automation.jobs import file_person, timing_of
from bridge.automation.steps import switches_on
from bridge.commands import Catalog, Note, Plan, Question, Refusal, parse_typed
from bridge.commands.builtin.automation import scene_run
from bridge.config import Config, ConfigError, Rule
from bridge.config.automation import Clause, Scene, Schedule, Test
from bridge.engine import Action, Gate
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
    for rule, message in _thermostats(gate, config):
        config.source.warn(("rules", rule.name), message)


def _thermostats(gate: Gate, config: Config) -> Iterator[tuple[Rule, str]]:
    """Two rules that switch one device on and off, on either side of one reading."""
    halves: dict[tuple[str, str, str], list[tuple[Rule, Clause, Action]]] = {}
    for rule in config.rules.values():
        clause, *more = rule.condition.clauses
        if clause.test is Test.READING and clause.operator != "==" and not more:
            for action in gate.actions(parse_typed(config.catalog, line) for line in rule.run):
                if (
                    action.device
                    and action.move
                    and not (action.step.scheduled or action.move.duration)
                ):
                    key = action.device.name, clause.subject, clause.measure
                    halves.setdefault(key, []).append((rule, clause, action))
    for (name, sensor, measure), found in halves.items():
        for pair in combinations(found, 2):
            (starter, on, start), (ender, off, end) = sorted(
                pair, key=lambda half: half[2].switches_off
            )
            heats = on.operator.startswith("<")
            opposed = heats != off.operator.startswith("<") and (on.value <= off.value) == heats
            if not (switches_on(start) and end.switches_off and (opposed or on.value == off.value)):
                continue
            probe, device = config.devices[sensor], config.devices[name]
            if device.thermostat:
                continue
            written = sensor if len(probe.measures) == 1 else f"{sensor}.{measure}"
            target, band = (on.value + off.value) / 2, abs(on.value - off.value) / 2 or 0.5
            keys = f"sensor: {written}, target: {target:g}, band: {band:g}"
            keys += "" if heats else ", mode: cool"
            wiring = (
                "" if probe.board == device.board else f" That needs `{sensor}` on the same board."
            )
            yield (
                starter,
                (
                    f"This and `{ender.name}` are a thermostat that works only while the bridge is"
                    f" running and in reach. For one that the board keeps, remove both and give"
                    f" `{name}` the key `thermostat: {{{keys}}}`.{wiring}"
                ),
            )
            break
