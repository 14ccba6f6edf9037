"""Reading `devices.yaml`: text, then each key's value, then how the parts fit together."""

import os
from pathlib import Path
from typing import Any

from bridge.config.conditions import read_condition
from bridge.config.errors import ConfigError, Source
from bridge.config.forms import Keys
from bridge.config.kinds import build_device
from bridge.config.model import VERSION, Board, Config, Rule, Scene
from bridge.config.names import resolve_names
from bridge.config.tree import MAX_SIZE, TOO_LARGE, read_tree
from bridge.config.wiring import check_wiring

_SECTIONS = ("boards", "rooms", "devices", "groups", "discord", "mqtt", "scenes", "rules")


def load_config(path: Path) -> Config:
    try:
        return parse_config(read_text(path), path)
    except FileNotFoundError:
        fix = "Run `pintalk init` to write one, or name yours with --config."
        raise ConfigError(f"{path}: There is no such file. {fix}") from None


def read_text(path: Path) -> str:
    """A file's text. Only its absence is left for the caller to judge."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_SIZE + 1)
        if len(content) > MAX_SIZE:
            raise ConfigError(f"{path}: The file is too large. {TOO_LARGE}")
        return content.decode("utf-8-sig")
    except FileNotFoundError:
        raise
    except OSError as error:
        raise ConfigError(f"{path}: This file cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"{path}:{line}: This is not UTF-8. Save the file as UTF-8.") from None


def parse_config(text: str, path: Path | None = None) -> Config:
    """Raises one `ConfigError` for everything that is wrong, in the order of the lines."""
    source = Source(str(path or "devices.yaml"))
    source.root = read_tree(text, source)
    data: dict[str, Any] = {section: {} for section in _SECTIONS}
    _refuse_newer(source)
    data |= Keys(Config).attempt(source.root, (), source) or {}
    resolve_names(data, source)
    _resolve_files(data, path.parent if path else Path(), source)
    _check_broker(data["mqtt"], source)
    config = _build(data, path, source)
    check_wiring(config, source)
    if source.errors:
        raise source.failure()
    return config


def example_path() -> Path:
    """The reference set-up: inside the wheel, or at the top of a checkout."""
    packaged = Path(__file__).with_name("example.yaml")
    return packaged if packaged.exists() else Path(__file__).parents[2] / "devices.yaml"


def _refuse_newer(source: Source) -> None:
    """Said alone: complaints about a newer format's keys would only mislead."""
    top = source.root.value
    version = top["version"].value if isinstance(top, dict) and "version" in top else None
    if isinstance(version, str) and version.isdecimal() and int(version[:9]) > VERSION:
        message = f"This file has format {version[:9]}, and this pintalk reads format {VERSION}."
        raise ConfigError(source.describe(("version",), f"{message} Upgrade pintalk."))


def _resolve_files(data: dict[str, Any], folder: Path, source: Source) -> None:
    def absolute(written: str) -> Path:
        return Path(os.path.abspath(folder / os.path.expanduser(written)))

    data["plugins"] = tuple(map(absolute, data.get("plugins", ())))
    if "ca_file" in (mqtt := data["mqtt"]):
        mqtt["ca_file"] = absolute(mqtt["ca_file"])
        if not os.path.isfile(mqtt["ca_file"]):
            fix = "Write its path, starting from the folder of this file."
            source.error(("mqtt", "ca_file"), f"There is no such file. {fix}")


def _check_broker(mqtt: dict[str, Any], source: Source) -> None:
    if "url" in mqtt and "listen" in mqtt:
        message = "This is for the embedded broker, which `url` replaces. Remove one of the two."
        source.error(("mqtt", "listen"), message)
    plain = source.sound(("mqtt",), "url") and not mqtt.get("url", "").startswith("mqtts:")
    if "ca_file" in mqtt and plain:
        message = "This would be ignored, and nothing encrypted. Write a `url` with mqtts://."
        source.error(("mqtt", "ca_file"), message)


def _build(data: dict[str, Any], path: Path | None, source: Source) -> Config:
    """The models. Stand-ins fill the gaps left by errors, so that the checks can go on."""
    rules = data.pop("rules")
    data["boards"] = {
        name: Board(**{"name": name, "model": "esp32", "link": "serial", **values})
        for name, values in data["boards"].items()
    }
    data["devices"] = {n: build_device(n, values, source) for n, values in data["devices"].items()}
    data["scenes"] = {n: Scene(**{"name": n, "run": (), **v}) for n, v in data["scenes"].items()}
    for name, scene in data["scenes"].items():
        if not scene.run and source.sound(("scenes", name), "run"):
            source.error(("scenes", name, "run"), "This scene does nothing. Add a command.")
    config = Config(**data, path=path, source=source)
    built = {}
    for name, values in rules.items():
        at = ("rules", name)
        if not (values.get("run") or values.get("tell")) and source.sound(at, "run", "tell"):
            source.error(at, "This rule does nothing. Add `run`, or `tell: true`.")
        when = values.get("when")
        if when and (condition := read_condition(when, config, (*at, "when"), source)):
            built[name] = Rule(name=name, condition=condition, **values)
    return config.model_copy(update={"rules": built})
