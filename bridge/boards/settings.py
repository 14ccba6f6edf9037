"""What a board is given: its settings, and the firmware files that they need."""

import json
from pathlib import Path
from typing import Any

import firmware
from bridge.commands import Trait
from bridge.config.model import Config
from bridge.devices import Device
from firmware.settings import FORMAT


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
    drivers = set[str | Path](("__init__", "gpio")).union(
        *(device.declared_driver.firmware for device in config.targets_by_board[board])
    )
    root = Path(firmware.__file__).parent
    files = [*root.glob("*.py")]
    files += (root / "drivers" / f"{name}.py" for name in drivers if isinstance(name, str))
    if config.boards[board].link == "mqtt":
        files += root.glob("links/*.py")
    else:
        files += (root / "links" / "__init__.py", root / "links" / "serial.py")
    found = {path.relative_to(root.parent).as_posix(): path for path in files}
    found |= {f"firmware/drivers/{path.name}": path for path in drivers if isinstance(path, Path)}
    return dict(sorted(found.items()))


def milliseconds(seconds: float) -> int:
    return max(1, round(seconds * 1000))


def _spec(config: Config, device: Device) -> dict[str, Any]:
    spec: dict[str, Any] = {"driver": device.driver}
    for key, option in device.declared_options.items():
        if option.sent and device.options[key] is not False:
            spec[key] = device.options[key]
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
        }
    return {key: value for key, value in spec.items() if value is not None}
