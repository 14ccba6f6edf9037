"""Reading a device, whose keys follow from its kind and driver. An ignored key is an error."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

from bridge.commands import Trait, closest
from bridge.config.declarations import STANDARD, Declarations
from bridge.devices import Control, Device, Driver, Kind, Option
from bridge.forms import keys
from bridge.forms.errors import KeyPath, Node, Source, listed, shown
from bridge.forms.shapes import Key, Keys, Scalar, Schema
from bridge.forms.unsupported import PLUGIN
from bridge.forms.values import Invalid, choice

_TRAIT_OF = {
    info.alias or name: trait
    for name, info in Device.model_fields.items()
    for trait in info.metadata
    if isinstance(trait, Trait)
}


@dataclass(frozen=True)
class DeviceKeys(Keys):
    declared: Declarations = STANDARD

    @cached_property
    def keys(self) -> Mapping[str, Key]:
        """All that any device may have. Two drivers may give one key different forms."""
        return {**self._choosing, **super().keys, **dict(reversed(list(self._options())))}

    @cached_property
    def _choosing(self) -> Mapping[str, Key]:
        kinds, drivers = tuple(self.declared.kinds), tuple(self.declared.drivers)
        return {
            "kind": Key(keys.one_of(kinds), f"How it is commanded: {listed(kinds)}."),
            "driver": Key(
                Scalar(self._read_driver, {"enum": list(drivers)}), "Its chip or circuit."
            ),
        }

    def _read_driver(self, text: str) -> str:
        drivers = self.declared.drivers
        also = {other: driver.name for driver in drivers.values() for other in driver.also}
        try:
            return choice(tuple(drivers), also)(text)
        except Invalid:
            # A BME680 is no misspelt BME280.
            digits, near = re.findall("[0-9]", text), closest(text, drivers)
            if near and (not digits or sorted(digits) == sorted(re.findall("[0-9]", near))):
                raise Invalid(f"{shown(text)} is not known. Did you mean `{near}`?") from None
            known = f"The drivers are {listed(drivers, 'and')}."
            raise Invalid(f"{shown(text)} is not supported. {known} {PLUGIN}") from None

    def _options(self) -> Iterator[tuple[str, Option]]:
        for declaration in self.declared.all:
            if isinstance(declaration, Kind | Driver):
                yield from declaration.options.items()

    def read(self, node: Node, path: KeyPath, source: Source) -> dict[str, Any]:
        """The values, among them `declared_kind` and `declared_driver`, for `build_device`."""
        written = node.value if isinstance(node.value, dict) else {}
        chosen = {
            name: key.form.attempt(written[name], (*path, name), source)
            for name, key in self._choosing.items()
            if name in written and written[name].value is not None
        }
        kind = self.declared.kinds.get(chosen.get("kind") or "")
        driver = self._driver(kind, chosen.get("driver"), path, source) if kind else None
        own = {**(kind.options if kind else {}), **(driver.options if driver else {})}
        if kind and not driver:  # Only the driver could say what its keys may hold.
            unread = {key for each in self.declared.drivers_of(kind) for key in each.options}
            node = replace(node, value={k: v for k, v in written.items() if k not in unread})
        values = Keys(Device, self.required, {**self.keys, **own}).read(node, path, source)
        if kind:
            self._drop_unused(values, kind, driver, path, source)
        for key, option in own.items():
            if option.required and key not in values and source.sound(path, key):
                fix = (
                    f"Add `{key}:` with the GPIO number."
                    if option.pin and key != "pins"
                    else option.about
                )
                source.error((*path, key), f"This key is missing. {fix}")
        if kind and driver:
            values |= {"declared_kind": kind, "declared_driver": driver}
        return values

    def _driver(self, kind: Kind, named: str | None, at: KeyPath, source: Source) -> Driver | None:
        able = [driver.name for driver in self.declared.drivers_of(kind)]
        name = named or kind.default_driver
        if not source.sound(at, "driver"):
            return None
        if name in able:
            return self.declared.drivers[name]
        if name is None:
            message = f"A {kind.name} needs a driver. Add {listed(able)}."
        else:
            fix = f"Use {listed(able)}" if len(able) > 1 else "Remove this line"
            message = f"Kind {kind.name} has no driver `{name}`. {fix}, or change the kind."
        source.error((*at, "driver"), message)
        return None

    def _drop_unused(
        self, values: dict[str, Any], kind: Kind, driver: Driver | None, at: KeyPath, source: Source
    ) -> None:
        for key in list(values):
            if key in kind.options or (driver and key in driver.options):
                continue
            if key in _TRAIT_OF and _TRAIT_OF[key] in {*kind.traits, *(driver or kind).traits}:
                continue
            kinds, drivers = _homes(self.declared, key)
            if kinds:
                homes = f"kind {listed(kinds)}, not {kind.name}. Remove it, or change the kind"
            elif drivers and driver:
                homes = f"driver {listed(drivers)}" if len(drivers) < 7 else "other drivers"
                homes += f", and {driver.name} has no {key}. Remove it, or change the driver"
            else:
                continue
            del values[key]
            source.error((*at, key), f"This would be ignored: it is for {homes}.")

    def schema(self) -> Schema:
        schema = super().schema()
        forms: dict[str, list[Schema]] = {}
        for name, option in self._options():
            if (shape := option.form.schema()) not in forms.setdefault(name, []):
                forms[name].append(shape)
        for name, shapes in forms.items():
            if len(shapes) > 1:
                schema["properties"][name] = {"description": self.keys[name].about, "anyOf": shapes}
        return schema


@cache
def _homes(declared: Declarations, key: str) -> tuple[list[str], list[str]]:
    """The kinds and the drivers that have a use for a key. Neither, if every device has."""
    kinds = declared.kinds.values()
    return (
        [kind.name for kind in kinds if key in kind.options or _TRAIT_OF.get(key) in kind.traits],
        [driver.name for driver in declared.drivers.values() if key in driver.options],
    )


def build_device(name: str, values: dict[str, Any], source: Source) -> Device:
    """A device from its keys. What is missing or wrong gets a stand-in, for the later checks."""
    stand_in = STANDARD.free_pin("", 0)
    kind: Kind = values.get("declared_kind", stand_in.declared_kind)
    driver: Driver = values.get("declared_driver", stand_in.declared_driver)
    declared = {**kind.options, **driver.options}
    fields = {key: value for key, value in values.items() if key in _FIELDS}
    device = Device.model_validate(
        {
            "board": "",
            "on_link_loss": kind.on_link_loss,
            **fields,
            "name": name,
            "declared_kind": kind,
            "declared_driver": driver,
            "options": {key: values.get(key, option.default) for key, option in declared.items()},
        }
    )
    if "declared_kind" in values:
        _check(device, ("devices", name), source)
    return device


_FIELDS = {info.alias or name for name, info in Device.model_fields.items()}


def _check(device: Device, at: KeyPath, source: Source) -> None:
    kind, its_class = device.declared_kind, device.device_class
    if device.written_class and not device.has(
        Trait.BINARY if its_class.is_input else Trait.OUTPUT
    ):
        wanted = "a digital input" if its_class.is_input else "an output"
        source.error(
            (*at, "class"), f"Class {its_class.name} is for {wanted}. Change or remove it."
        )
    if "LED" in device.pins and kind.classes[0] != "light":
        source.error((*at, "pin"), "`LED` is the board's own plain LED. Write a GPIO number.")
    if device.on_phrases and not device.step_for(Control.ON):
        message = f"This would be ignored, as kind {kind.name} has no `on`. Remove it."
        source.error((*at, "on_phrases"), message)
