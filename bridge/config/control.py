"""The keys by which a board looks after an output alone: `thermostat`, `off_when`, `on_boot`."""

from itertools import permutations
from typing import Any

from bridge.commands import Refusal, Trait, fold, parse_typed
from bridge.config.automation import Condition, Rule, Test
from bridge.config.conditions import read_condition
from bridge.config.model import Config
from bridge.devices import Control, Device
from bridge.forms.errors import KeyPath, Source, hint, listed, shown
from bridge.forms.values import Invalid


def with_control(config: Config, source: Source) -> Config:
    """Check those keys, and give each thermostat its sensor as that is configured."""
    devices = dict(config.devices)
    for name, device in config.devices.items():
        at = ("devices", name)
        if not source.sound(at, "kind", "driver", "board"):
            continue
        _check_starts(device, config, at, source)
        if device.thermostat and not device.via:
            devices[name] = _with_sensor(device, config, (*at, "thermostat"), source)
        for index, text in enumerate(device.off_when):
            condition = read_condition(text, config, (*at, "off_when", index), source)
            if condition and not _board_keeps(condition, device, config):
                message = (
                    "The bridge keeps this one, so it holds only while pintalk is running. A board"
                    " keeps a comparison of its own sensors by itself."
                )
                source.warn((*at, "off_when", index), message)
    _suggest_thermostats(config, source)
    return config.model_copy(update={"devices": devices})


def off_when(config: Config, device: Device) -> list[tuple[Condition, bool]]:
    """Each of its conditions, and whether its board keeps that one."""
    conditions = (read_condition(text, config, (), Source()) for text in device.off_when)
    return [(each, _board_keeps(each, device, config)) for each in conditions if each]


def off_when_on_bridge(config: Config) -> dict[str, tuple[Condition, ...]]:
    """By device, the conditions that its board cannot keep."""
    found = {
        device.name: tuple(condition for condition, kept in off_when(config, device) if not kept)
        for device in config.devices.values()
    }
    return {name: conditions for name, conditions in found.items() if conditions}


def comparisons(condition: Condition) -> list[tuple[str, str, str, float]]:
    """Sensor, measure, operator and value of each part. Empty if any part is of another form."""
    if any(clause.test is not Test.READING for clause in condition.clauses):
        return []
    return [(each.subject, each.measure, each.operator, each.value) for each in condition.clauses]


def _board_keeps(condition: Condition, device: Device, config: Config) -> bool:
    sensors = [config.devices[name] for name, *_ in comparisons(condition)]
    local = all(sensor.board == device.board and not sensor.via for sensor in sensors)
    return bool(sensors) and local and not device.via


def _check_starts(device: Device, config: Config, at: KeyPath, source: Source) -> None:
    if not device.thermostat and device.on_boot == "off":
        return
    at = (*at, "thermostat" if device.thermostat else "on_boot")
    if device.via:
        source.error(at, "Only one of pintalk's own boards can keep this. Remove it.")
    elif not device.step_for(Control.ON):
        source.error(at, f"This would be ignored, as kind {device.kind} has no `on`. Remove it.")
    elif device.on_link_loss == "off":
        message = "With `on_link_loss: off`, it still goes off after 15 s without the bridge."
        source.warn(at, message)
    elif device.on_boot != "off" and device.device_class.name == "lock":
        source.warn(at, "This lets a power cut leave it unlocked, with nobody asked.")
    if device.on_boot == "on" and not device.thermostat:
        for name in sorted(config.interlocks[device.name]):
            other = config.devices[name]
            if other.on_boot == "on" and not other.thermostat and name < device.name:
                source.error(at, f"`{name}` is interlocked with it, and has this too. Remove one.")


def _with_sensor(device: Device, config: Config, at: KeyPath, source: Source) -> Device:
    thermostat = device.thermostat
    assert thermostat
    try:
        sensor, measure = _sensor(thermostat.sensor, device, config)
    except Invalid as problem:
        source.error((*at, "sensor"), str(problem))
        return device
    low, high = thermostat.limits
    span = sensor.declared_driver.span
    least, most = span(sensor) if span else (-1e9, 1e9)
    if not low <= thermostat.target <= high:
        source.error((*at, "target"), f"This is outside `range`, {low:g} to {high:g}. Change one.")
    elif not least < thermostat.target - thermostat.band < most - 2 * thermostat.band:
        reach = f"`{sensor.name}` reads from {least:g} to {most:g}"
        source.error((*at, "target"), f"{reach}, and this band must lie inside that.")
    found = {"sensor": sensor.name, "measure": measure, "unit": sensor.measures[measure]}
    return device.model_copy(update={"thermostat": thermostat.model_copy(update=found)})


def _sensor(text: str, device: Device, config: Config) -> tuple[Device, str]:
    name, dot, said = text.rpartition(".")
    if fold(text) in config.device_names or not dot:
        name, said = text, ""
    if fold(name) not in config.device_names:
        sensors = [sensor.name for sensor in config.select(trait=Trait.READS)]
        raise Invalid(f"There is no sensor {shown(name)}. {hint(name, sensors, 'Add one.')}")
    sensor = config.devices[config.device_names[fold(name)]]
    if not sensor.has(Trait.READS) or sensor.has(Trait.BINARY):
        raise Invalid(f"`{sensor.name}` does not measure a quantity. Name a sensor that does.")
    if sensor.board != device.board:
        raise Invalid(
            f"`{sensor.name}` is on `{sensor.board}`, and a thermostat runs on one board, so that"
            " it needs no link. Wire both to the same one."
        )
    measures = [each for each in sensor.measures if not said or fold(each) == fold(said)]
    if not said and "temperature" in measures:
        return sensor, "temperature"
    if len(measures) != 1:
        problem = f"does not measure {shown(said)}" if said else "measures more than one thing"
        choices = listed(f"{sensor.name}.{each}" for each in sensor.measures)
        raise Invalid(f"`{sensor.name}` {problem}. Write {choices}.")
    return sensor, measures[0]


def _suggest_thermostats(config: Config, source: Source) -> None:
    """One rule switches an output on below a reading, and another off above it, or the reverse."""
    switching: dict[tuple[str, str, str], list[tuple[Rule, Control, str, float]]] = {}
    for rule in config.rules.values():
        parts = comparisons(rule.condition)
        if len(parts) == 1 and parts[0][2] != "==":
            sensor, measure, operator, value = parts[0]
            for name, control in _switched(rule, config):
                found = switching.setdefault((name, sensor, measure), [])
                found.append((rule, control, operator[0], value))
    for (name, sensor, measure), rules in switching.items():
        for (rule, first, side, on_at), (other, second, far, off_at) in permutations(rules, 2):
            apart = on_at <= off_at if side == "<" else on_at >= off_at
            if (first, second) == (Control.ON, Control.OFF) and side != far and apart:
                key = _key(config.devices[sensor], measure, on_at, off_at, cools=side == ">")
                same_board = config.devices[name].board == config.devices[sensor].board
                where = f"`{name}`" if same_board else f"`{name}`, with both on one board"
                source.warn(
                    ("rules", rule.name),
                    f"This and `{other.name}` are a thermostat, which fails when the bridge or its"
                    f" link does. The board can keep it: replace both with this under {where}:"
                    f" `{key}`",
                )
                break


def _switched(rule: Rule, config: Config) -> list[tuple[str, Control]]:
    found = []
    for line in rule.run:
        try:
            step = parse_typed(config.catalog, line)
        except Refusal:
            continue  # Reported where the rule's commands are checked.
        name = config.device_names.get(fold(str(step.args.get("device"))))
        # A timed run is a dose and no thermostat, and other makers' gear can have none.
        if name is None or "for" in step.args or config.devices[name].via:
            continue
        for control in (Control.ON, Control.OFF):
            wanted = config.devices[name].step_for(control)
            if wanted and wanted.command == step.command:
                found.append((name, control))
    return found


def _key(sensor: Device, measure: str, on_at: float, off_at: float, *, cools: bool) -> str:
    values: dict[str, Any] = {
        "sensor": f"{sensor.name}.{measure}" if len(sensor.measures) > 1 else sensor.name,
        "target": f"{(on_at + off_at) / 2:g}",
        "band": f"{abs(off_at - on_at) / 2 or 0.5:g}",
    }
    pairs = (f"{key}: {value}" for key, value in values.items())
    return f"thermostat: {{{', '.join(pairs)}{', mode: cool' if cools else ''}}}"
