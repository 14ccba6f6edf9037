"""What a device is to Home Assistant. `states.py` fills these topics, and `orders.py` reads them.

Nothing here is a template, so a name from `devices.yaml` stays text.
"""

import hashlib
import re
from collections.abc import Iterator
from typing import Any

from bridge.commands import Trait, fold
from bridge.devices import Control, Device

Json = dict[str, Any]

_SENSOR_CLASSES = {
    ("temperature", "°C"): "temperature",
    ("humidity", "%"): "humidity",
    ("moisture", "%"): "moisture",
    ("pressure", "hPa"): "atmospheric_pressure",
    ("illuminance", "lx"): "illuminance",
    ("co2", "ppm"): "carbon_dioxide",
    ("distance", "cm"): "distance",
    ("voltage", "V"): "voltage",
    ("current", "A"): "current",
}
"""Home Assistant rejects a class whose unit does not fit it."""
_BINARY_CLASSES = {
    "door": "door", "motion": "motion", "leak": "moisture", "lock": "lock", "light": "light",
    "cover": "opening", "valve": "opening",
}  # fmt: skip
_OPENED: dict[str, Json] = {
    "lock": {
        "payload_unlock": "OPEN", "payload_lock": "CLOSE",
        "state_unlocked": "ON", "state_locked": "OFF",
    },
    "valve": {"state_open": "ON", "state_closed": "OFF"},
    "cover": {"state_open": "ON", "state_closed": "OFF", "payload_stop": None},
}  # fmt: skip
"""The classes that have a platform of the same name, on which they are opened and closed."""


def slug(name: str) -> str:
    """For topics and ids. Two names that pintalk tells apart never share one."""
    words = fold(name).replace(" ", "_")
    if re.fullmatch(r"[a-z0-9]+(_[a-z0-9]+)*", words):
        return words
    readable = re.sub(r"[^a-z0-9]+", "_", words).strip("_") or "device"
    return f"{readable}_{hashlib.sha256(words.encode()).hexdigest()[:6]}"


def components(device: Device, topic: str, *, read_only: bool) -> Iterator[tuple[str, Json]]:
    """Each entity by its key, which is "main" for the one that bears the device's name."""
    if device.has(Trait.READS) and not device.has(Trait.BINARY):
        for measure, unit in device.measures.items():
            sensor = {"platform": "sensor", "state_topic": f"{topic}/reading/{slug(measure)}"}
            sensor |= {"state_class": "measurement", "unit_of_measurement": unit}
            sensor |= {"device_class": _SENSOR_CLASSES.get((measure, unit), "")}
            key = slug(measure) if len(device.measures) > 1 else "main"
            yield key, {name: value for name, value in sensor.items() if value}
    elif device.has(Trait.BINARY) or read_only:
        yield from _shown(device, topic)
    else:
        yield from _commanded(device, topic)


def _opens(device: Device) -> bool:
    return bool(device.step_for(Control.OPEN) and device.step_for(Control.CLOSE))


def _shown(device: Device, topic: str) -> Iterator[tuple[str, Json]]:
    if device.has(Trait.BINARY) or device.has(Trait.ON_OFF) or _opens(device):
        its_class = _BINARY_CLASSES.get(device.device_class.name)
        sensor = {"platform": "binary_sensor", "state_topic": f"{topic}/on"}
        yield "main", sensor | ({"device_class": its_class} if its_class else {})
    elif device.choices("position"):
        yield "main", {"platform": "sensor", "state_topic": f"{topic}/position"}


def _commanded(device: Device, topic: str) -> Iterator[tuple[str, Json]]:
    def wired(platform: str, state: str, order: str) -> Json:
        topics = {"state_topic": f"{topic}/{state}", "command_topic": f"{topic}/set/{order}"}
        return {"platform": platform, **topics}

    its_class, thermostat = device.device_class.name, device.thermostat
    dims = bool(device.step_for(Control.LEVEL)) and not thermostat
    if thermostat and thermostat.unit == "°C":
        yield "main", _climate(device, topic)
    elif its_class in _OPENED and _opens(device):
        entity = wired(its_class, "on", "opening") | _OPENED[its_class]
        if its_class == "cover" and device.step_for(Control.TRAVEL):
            entity["position_topic"] = f"{topic}/travel"
            entity["set_position_topic"] = f"{topic}/set/travel"
        yield "main", entity
    elif device.has(Trait.ON_OFF) and device.step_for(Control.ON):
        if its_class == "light":
            light: Json = {"schema": "json", "supported_color_modes": [color_mode(device)]}
            # Without `brightness`, it would dim a colour by darkening it.
            light |= {"brightness": dims, "brightness_scale": 100}
            light |= {"flash": False, "transition": False}
            yield "main", wired("light", "light", "light") | light
        elif its_class == "fan":
            speed = {"percentage_state_topic": f"{topic}/level"}
            speed["percentage_command_topic"] = f"{topic}/set/level"
            yield "main", wired("fan", "on", "power") | (speed if dims else {})
        else:
            yield "main", wired("switch", "on", "power")
            if dims:
                yield "level", wired("number", "level", "level") | {"unit_of_measurement": "%"}
        if thermostat:
            low, high = thermostat.limits
            yield (
                "target",
                wired("number", "target", "target") | {"min": low, "max": high, "step": 0.1},
            )
    elif positions := device.choices("position"):
        yield "main", wired("select", "position", "position") | {"options": list(positions)}
    elif device.step_for(Control.ANGLE):
        yield "main", wired("number", "angle", "angle") | {"max": 180, "unit_of_measurement": "°"}


def _climate(device: Device, topic: str) -> Json:
    assert device.thermostat
    low, high = device.thermostat.limits
    return {
        "platform": "climate",
        "modes": ["off", device.thermostat.mode],
        "mode_state_topic": f"{topic}/mode",
        "mode_command_topic": f"{topic}/set/mode",
        "temperature_state_topic": f"{topic}/target",
        "temperature_command_topic": f"{topic}/set/target",
        "current_temperature_topic": f"{topic}/current",
        "temperature_unit": "C",
        "min_temp": low,
        "max_temp": high,
        "temp_step": 0.5,
    }


def color_mode(device: Device) -> str:
    return (
        "rgb" if device.has(Trait.COLOR) else "brightness" if device.has(Trait.LEVEL) else "onoff"
    )
