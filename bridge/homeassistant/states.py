"""A device's state, as the payloads of its topics."""

import json
from collections.abc import Callable

from bridge.commands import DeviceState, Trait
from bridge.devices import Control, Device
from bridge.homeassistant.entities import Json, color_mode, slug

UNKNOWN = "None"
"""An empty payload, or any other word, would leave the old value standing."""


def payloads(device: Device, state_of: Callable[[str], DeviceState | None]) -> dict[str, str]:
    """By the last part of each topic."""
    state = state_of(device.name)
    if state is None or state.failed or state.values.get("fault"):
        return {"available": "offline"}
    position = device.declared_kind.position_of(device, state.values)
    values: Json = {f"reading/{slug(name)}": value for name, value in state.readings.items()}
    on = _on_or_open(device, state, position)
    if device.state_from and device.device_class.name == "cover":  # a lock's tells only of its door
        sensed = state_of(device.state_from)
        on = any(sensed.readings.values()) if sensed and not sensed.failed else None
    values |= {
        "on": {True: "ON", False: "OFF", None: None}[on],
        "level": state.level,
        "position": position,
    }
    for control, key in ((Control.ANGLE, "angle"), (Control.TRAVEL, "travel")):
        if step := device.step_for(control, 0):
            values[key] = state.values.get(next(reversed(list(step.args))))
    if thermostat := device.thermostat:
        sensed = state_of(thermostat.sensor)
        values["mode"] = thermostat.mode if state.on else "off"
        values["target"] = state.values.get("target")
        values["current"] = sensed.readings.get(thermostat.measure) if sensed else None
    if device.has(Trait.ON_OFF):
        values["light"] = json.dumps(_light(device, state))
    # Last, or Home Assistant would show the old state as the present one for a moment.
    values["available"] = "online"
    return {key: UNKNOWN if value is None else str(value) for key, value in values.items()}


def _on_or_open(device: Device, state: DeviceState, position: str | None) -> bool | None:
    if device.has(Trait.BINARY):
        return any(state.readings.values())
    if device.has(Trait.ON_OFF):
        return state.on
    if not state.values or state.values.get("lost"):
        return None
    return (position or "").casefold() not in device.device_class.closed_positions


def _light(device: Device, state: DeviceState) -> Json:
    """A colour is ignored without `color_mode`."""
    light: Json = {"state": "ON" if state.on else "OFF", "color_mode": color_mode(device)}
    if state.on and state.level:
        light["brightness"] = state.level
    if state.color:
        light["color"] = dict(zip("rgb", bytes.fromhex(state.color[1:]), strict=True))
    return light
