"""Reading `devices.yaml`: text, then each key's value, then how the parts fit together."""

import json
import os
from pathlib import Path
from typing import Any

from bridge.config.build_automation import AUTOMATION_SECTIONS, build_automation
from bridge.config.control import with_control
from bridge.config.declarations import Declarations
from bridge.config.devices import build_device
from bridge.config.gear import DeviceOrGearKeys, check_gear
from bridge.config.model import VERSION, Config
from bridge.config.names import resolve_names
from bridge.config.plugins import check_plugin_groups, load_plugins
from bridge.config.wiring import check_wiring
from bridge.devices import Board, Device
from bridge.forms.errors import ConfigError, Source
from bridge.forms.shapes import Key, Keys, Named, keys_of
from bridge.forms.tree import MAX_SIZE, TOO_LARGE, read_tree

NEEDS_OUTSIDE_BROKER = (
    "Home Assistant cannot use pintalk's own broker. Install its Mosquitto add-on, write"
    " `mqtt: {url: mqtt://ITS_ADDRESS}`, put a login in .env as MQTT_USERNAME and MQTT_PASSWORD,"
    " and flash Wi-Fi boards again."
)
_SECTIONS = ("boards", "rooms", "devices", "groups", "discord", "mqtt", *AUTOMATION_SECTIONS)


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
        return content.decode(json.detect_encoding(content))  # PowerShell writes UTF-16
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
    folder = path.parent if path else Path()
    plugins = _plugin_files(folder, source)
    declared = load_plugins(plugins, source)
    form = file_form(declared)
    source.sections = dict(form.sections())
    data |= form.attempt(source.root, (), source) or {}
    data |= {"plugins": plugins, "declared": declared}
    resolve_names(data, source)
    _resolve_ca_file(data["mqtt"], folder, source)
    _check_broker(data["mqtt"], source)
    config = with_control(_build(data, path, source), source)
    check_wiring(config, source)
    check_gear(config, source)
    _check_homeassistant(config, source)
    check_plugin_groups(config, source)
    if source.errors:
        raise source.failure()
    return config


def file_form(declared: Declarations) -> Keys:
    device = DeviceOrGearKeys(Device, ("kind",), declared=declared)
    return Keys(Config, also={"devices": Key(Named(device), "Devices, by name.")})


def _refuse_newer(source: Source) -> None:
    """Said alone: complaints about a newer format's keys would only mislead."""
    top = source.root.value
    version = top["version"].value if isinstance(top, dict) and "version" in top else None
    if isinstance(version, str) and version.isdecimal() and int(version[:9]) > VERSION:
        message = f"This file has format {version[:9]}, and this pintalk reads format {VERSION}."
        raise ConfigError(source.describe(("version",), f"{message} Upgrade pintalk."))


def _absolute(folder: Path, written: str) -> Path:
    return Path(os.path.abspath(folder / os.path.expanduser(written)))


def _plugin_files(folder: Path, source: Source) -> tuple[Path, ...]:
    """Read before the rest, which may use what they declare."""
    top = source.root.value
    if not (isinstance(top, dict) and "plugins" in top):
        return ()
    written = keys_of(Config)["plugins"].form.attempt(top["plugins"], ("plugins",), source)
    return tuple(_absolute(folder, each) for each in written or ())


def _resolve_ca_file(mqtt: dict[str, Any], folder: Path, source: Source) -> None:
    if "ca_file" in mqtt:
        mqtt["ca_file"] = _absolute(folder, mqtt["ca_file"])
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


def _check_homeassistant(config: Config, source: Source) -> None:
    """Only a warning, as `sim --broker` needs no broker in the file."""
    if config.homeassistant.discovery and not config.mqtt.url and source.sound(("mqtt",), "url"):
        source.warn(("homeassistant", "discovery"), NEEDS_OUTSIDE_BROKER)


def _build(data: dict[str, Any], path: Path | None, source: Source) -> Config:
    """The models. Stand-ins fill the gaps left by errors, so that the checks can go on."""
    automation = {section: data.pop(section) for section in AUTOMATION_SECTIONS}
    data["boards"] = {
        name: Board(**{"name": name, "model": "esp32", "link": "serial", **values})
        for name, values in data["boards"].items()
    }
    data["devices"] = {n: build_device(n, values, source) for n, values in data["devices"].items()}
    config = Config(**data, path=path, source=source)
    return config.model_copy(update=build_automation(automation, config, source))
