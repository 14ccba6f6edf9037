"""Devices with a `via`: other makers' gear, in place of one of our boards."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from bridge.commands import Trait, fold
from bridge.config.devices import DeviceKeys
from bridge.config.model import Config
from bridge.devices import Device, Driver, Kind
from bridge.devices.via import UNITS, Via
from bridge.forms import keys
from bridge.forms.errors import KeyPath, Node, Source, listed
from bridge.forms.shapes import Key, Keys, Schema, keys_of


@dataclass(frozen=True)
class DeviceOrGearKeys(DeviceKeys):
    @cached_property
    def _gear_keys(self) -> Mapping[str, Key]:
        vias = self.declared.vias
        options = {key: option for via in vias.values() for key, option in via.options.items()}
        return {
            "via": Key(keys.one_of(tuple(vias)), "Who carries it, if no board does."),
            **options,
        }

    def read(self, node: Node, path: KeyPath, source: Source) -> dict[str, Any]:
        written = node.value if isinstance(node.value, dict) else {}
        if "via" not in written:
            for key in written.keys() & self._gear_keys.keys() - self.keys.keys():
                source.error(
                    (*path, key), "This is for a device with `via`. Add that, or remove it."
                )
            return super().read(node, path, source)

        def chosen(name: str, key: Key) -> Any:
            return key.form.attempt(written[name], (*path, name), source) if name in written else ""

        via = self.declared.vias.get(chosen("via", self._gear_keys["via"]))
        kind = self.declared.kinds.get(chosen("kind", self.keys["kind"]))
        driver = via and kind and _driver(via, kind, chosen, path, source)
        if not (via and kind and driver):
            if "kind" not in written:
                source.error((*path, "kind"), "This key is missing. Add relay, led or sensor.")
            source.faulty |= {(*path, "board"), (*path, "driver")}
            return {}
        own = {"via": self._gear_keys["via"], "kind": self.keys["kind"], "driver": _ANY_NAME}
        for key in written.keys() & {*self.keys, *self._gear_keys} - {*own, *driver.options}:
            if key not in keys_of(Device) or key == "board":
                source.error((*path, key), f"A {kind.name} via {via.name} has no {key}. Remove it.")
        required = tuple(key for key, option in driver.options.items() if option.required)
        values = Keys(Device, required, {**own, **driver.options}).read(node, path, source)
        self._drop_unused(values, kind, driver, path, source)
        if values.get("on_link_loss") == "off":
            message = "Only our own boards notice that the bridge is gone. Use `max_on`."
            source.error((*path, "on_link_loss"), message)
        if Trait.READS in kind.traits:
            values.setdefault("interval", via.interval)
        return values | {
            "declared_kind": kind,
            "declared_driver": _measuring(driver, values),
            "board": values.get("topic", path[-1]),
            "on_link_loss": "keep",
        }

    def schema(self) -> Schema:
        schema = super().schema()
        drivers = [driver for via in self.declared.vias.values() for driver in via.drivers]
        names = tuple(dict.fromkeys(driver.name for driver in drivers))
        extra = [*self._gear_keys.items(), ("driver", Key(keys.one_of(names), ""))]
        extra += {
            key: option for driver in drivers for key, option in driver.options.items()
        }.items()
        extra += [item for via in self.declared.vias.values() for item in via.options.items()]
        for name, key in extra:
            shape, known = key.form.schema(), schema["properties"].get(name, {})
            about = known.pop("description", key.about)
            shapes = known.get("anyOf", [known] if known else [])
            shapes = shapes if shape in shapes else [*shapes, shape]
            schema["properties"][name] = {"description": about, "anyOf": shapes}
        return schema


_ANY_NAME = Key(keys.NAME, "")


def _driver(via: Via, kind: Kind, chosen: Any, at: KeyPath, source: Source) -> Driver | None:
    able = {driver.name: driver for driver in via.drivers_of(kind.name)}
    if not able:
        kinds = dict.fromkeys(name for driver in via.drivers for name in driver.kinds)
        source.error((*at, "via"), f"{via.name} carries kind {listed(kinds)}, not {kind.name}.")
        return None
    name = chosen("driver", Key(keys.one_of(tuple(able)), ""))
    return None if name is None else able[name or next(iter(able))]


def _measuring(driver: Driver, values: dict[str, Any]) -> Driver:
    """A meter measures what its device's `measure` lists."""
    if driver.measures or "measure" not in driver.options:
        return driver
    options = dict(driver.options)
    default = options.pop("measure").default
    measures = {name: UNITS[name] for name in values.pop("measure", None) or default}
    return replace(driver, measures=measures, options=options)


def check_gear(config: Config, source: Source) -> None:
    outputs: dict[tuple[Any, ...], str] = {}
    for device in config.devices.values():
        at = ("devices", device.name)
        if not device.via or not source.sound(at, "kind", "driver", "via", "topic"):
            continue
        first = config.targets_by_board[device.board][0]
        if config.declared.vias[device.via].needs_broker and not config.mqtt.url:
            fix = "Name it, as in `mqtt: {url: mqtt://192.168.1.9}`."
            source.error((*at, "via"), f"This needs the broker that {device.via} is on. {fix}")
        elif fold(device.board) in config.board_names or first.via != device.via:
            source.error(at, f"`{device.board}` is also the name of other hardware. Rename one.")
        elif device.has(Trait.OUTPUT):
            place = (device.board, *map(str, device.options.values()))
            if (other := outputs.setdefault(place, device.name)) != device.name:
                message = f"`{other}` is the same output. Give each its own, or use `aliases`."
                source.error(at, message)
