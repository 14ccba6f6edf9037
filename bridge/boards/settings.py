"""The settings that a board is given."""

import json
from typing import Any

from bridge.commands import Trait
from bridge.config.control import comparisons, off_when
from bridge.config.layout import lay_out
from bridge.config.model import Config
from bridge.devices import Device
from firmware.settings import FORMAT

ADC_RAIL = 1 / 128
"""An input at a rail still reads this far from it, through noise and the ADC's own offset."""


def board_settings(config: Config, board: str) -> bytes:
    """The contents of a board's `firmware.settings.SETTINGS_FILE`.

    It holds nothing that the board does not need, so renaming a device disturbs no output. Frames
    name a device by its place in `config.targets_by_board`.
    """
    targets = config.targets_by_board[board]
    layout = lay_out(config.boards[board], targets)
    devices = [layout.specs[device.name] | _limits(config, device) for device in targets]
    settings = {"v": FORMAT, "model": config.boards[board].model, "devices": devices}
    settings |= {"shared": layout.shared} if layout.shared else {}
    # An upload writes ' for ", so a real one, as in an expander's name, must look otherwise.
    return json.dumps(settings, separators=(",", ":")).replace("'", "\\u0027").encode()


def milliseconds(seconds: float) -> int:
    return max(1, round(seconds * 1000))


def _limits(config: Config, device: Device) -> dict[str, Any]:
    spec: dict[str, Any] = {}
    if device.has(Trait.READS):
        shortest = device.declared_driver.shortest_interval
        spec["interval"] = milliseconds(max(device.interval, shortest))
    else:
        rivals = [config.targets[name].pin for name in config.interlocks[device.name]]
        spec |= {
            "max_on": None if device.max_on is None else milliseconds(device.max_on),
            "min_off": milliseconds(device.min_off) if device.min_off else None,
            "interlock": sorted(rivals, key=str) or None,
            "on_link_loss": device.on_link_loss,
            "on_boot": None if device.on_boot == "off" else device.on_boot,
            "on_stop": None if device.on_stop == "off" else device.on_stop,
            **_following(config, device),
        }
    return {key: value for key, value in spec.items() if value is not None}


def _following(config: Config, device: Device) -> dict[str, Any]:
    """Its thermostat and its `off_when`, which name a sensor by its place under `sensors`."""
    spec: dict[str, Any] = {}
    sensors: list[list[float]] = []
    if thermostat := device.thermostat:
        sensors.append(_probe(config, thermostat.sensor, thermostat.measure, steers=True))
        spec["thermostat"] = {
            "target": thermostat.target,
            "band": thermostat.band,
            "cool": thermostat.mode == "cool",
            "range": thermostat.limits,
        }
    # One that the bridge keeps has no terms, so that each keeps its place.
    conditions: list[list[Any]] = []
    for condition, on_board in off_when(config, device):
        conditions.append([])
        for sensor, measure, operator, value in comparisons(condition) if on_board else ():
            conditions[-1].append([len(sensors), operator, value])
            sensors.append(_probe(config, sensor, measure))
    if any(conditions):
        spec["off_when"] = conditions
    return spec | {"sensors": sensors or None}


def _probe(config: Config, name: str, measure: str, *, steers: bool = False) -> list[float]:
    """Its place, which of its values, their gain and offset, and the least and most to believe."""
    sensor = config.devices[name]
    far = 1e9
    driver = sensor.declared_driver
    gain, offset = driver.line(sensor, measure)
    believed = [-far, far]
    if steers and driver.full_scale:
        # A broken wire pulls the input to a rail, which would read as very cold for ever.
        full = driver.full_scale(sensor)
        believed = sorted(offset + gain * full * part for part in (ADC_RAIL, 1 - ADC_RAIL))
    place = config.targets_by_board[sensor.board].index(sensor)
    line = (float(f"{number:.7g}") for number in (gain, offset, *believed))
    return [place, list(sensor.measures).index(measure), *line]
