"""Reading `devices.yaml`."""

from pathlib import Path

from ruamel.yaml import YAML

from bridge.config.model import Config


class ConfigError(Exception):
    """Bad configuration. Its text is complete and fit to show; the CLI exits with status 2."""


def load_config(path: Path) -> Config:
    return parse_config(path.read_text("utf-8-sig"), path)


def parse_config(text: str, path: Path | None = None) -> Config:
    data = YAML(typ="safe").load(text) or {}
    for section in ("boards", "devices", "scenes", "rules"):
        data[section] = {k: {**v, "name": k} for k, v in data.get(section, {}).items()}
    for device in data["devices"].values():
        if "room" in device:
            data.setdefault("rooms", {}).setdefault(device["room"], [])
    return Config(**data, path=path)


def example_path() -> Path:
    """The reference set-up: inside the wheel, or at the top of a checkout."""
    packaged = Path(__file__).with_name("example.yaml")
    return packaged if packaged.exists() else Path(__file__).parents[2] / "devices.yaml"
