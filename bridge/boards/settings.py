"""What a board is given: its settings, and the firmware files that they need."""

import json
from pathlib import Path
from typing import Any

import firmware
from bridge.config.model import Config, Device
from firmware.settings import FORMAT, driver_module

_BUILDS_ON = {"pwm": "gpio", "neopixel": "gpio", "servo": "pwm", "buzzer": "pwm"}
_SHORTEST_INTERVAL = {"dht11": 2.0, "dht22": 2.0, "ds18b20": 1.0}


def board_settings(config: Config, board: str) -> bytes:
    """The contents of a board's `firmware.settings.SETTINGS_FILE`.

    It holds nothing that the board does not need, so renaming a device disturbs no output. Frames
    name a device by its place in `config.targets_by_board`.
    """
    devices = [_spec(config, device) for device in config.targets_by_board[board]]
    settings = {"v": FORMAT, "model": config.boards[board].model, "devices": devices}
    return json.dumps(settings, separators=(",", ":")).encode()


def firmware_files(config: Config, board: str) -> dict[str, Path]:
    """The source files that a board needs, by their path on it (`firmware/board.py`)."""
    drivers = {"gpio"}
    for device in config.targets_by_board[board]:
        driver: str | None = device.driver
        while driver:
            drivers.add(driver_module(driver).rpartition(".")[2])
            driver = _BUILDS_ON.get(driver)
    root = Path(firmware.__file__).parent
    files = [*root.glob("*.py"), *(root / "drivers" / f"{n}.py" for n in (*drivers, "__init__"))]
    if config.boards[board].link == "mqtt":
        files += root.glob("links/*.py")
    else:
        files += (root / "links" / "__init__.py", root / "links" / "serial.py")
    return {path.relative_to(root.parent).as_posix(): path for path in sorted(files)}


def milliseconds(seconds: float) -> int:
    return max(1, round(seconds * 1000))


def _spec(config: Config, device: Device) -> dict[str, Any]:
    spec: dict[str, Any] = {
        "driver": device.driver,
        "pin": device.pin,
        "echo_pin": device.echo_pin,
        "active_low": device.active_low or None,
        "count": device.count if device.driver == "neopixel" else None,
        "pulse_us": device.pulse_us if device.driver == "servo" else None,
        "pull": device.pull if device.driver == "digital" else None,
    }
    if device.kind == "sensor":
        shortest = _SHORTEST_INTERVAL.get(device.driver, 0.1)
        spec["interval"] = milliseconds(max(device.interval, shortest))
    else:
        rivals = [config.targets[name].pin for name in config.interlocks[device.name]]
        spec |= {
            "max_on": None if device.max_on is None else milliseconds(device.max_on),
            "min_off": milliseconds(device.min_off) if device.min_off else None,
            "interlock": sorted(rivals, key=str) or None,
            "on_link_loss": device.on_link_loss,
        }
    return {key: value for key, value in spec.items() if value is not None}
