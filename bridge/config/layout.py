"""What a board must be told of its devices' wiring, and the drivers that it needs for that."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bridge.commands import Trait
from bridge.devices import Board, Device
from bridge.devices.driver import SharedPart
from bridge.devices.fake import Spec

I2C_BUS = "i2c bus"
"""No expander can have this name, since it has a space."""


@dataclass(frozen=True)
class Layout:
    shared: list[Spec]
    """Buses and expanders, each after those that it needs."""
    specs: dict[str, Spec]
    """By device. They still lack its limits and its interval."""
    modules: dict[str, Path | None]
    """By their names in `firmware/drivers`. A plugin's has its file."""


def lay_out(board: Board, devices: Sequence[Device]) -> Layout:
    specs = {device.name: own_spec(device) for device in devices}
    parts = list(_expanders(board, devices))
    if board.i2c and (parts or any(device.declared_driver.on_i2c for device in devices)):
        bus = {"name": I2C_BUS, "driver": "i2c", "pins": [board.i2c.sda, board.i2c.scl]}
        parts.insert(0, SharedPart(bus, ("i2c",)))
    modules: dict[str, Path | None] = {"__init__": None}
    for driver in dict.fromkeys(device.declared_driver for device in devices):
        if driver.share:
            parts += driver.share(
                board, [specs[d.name] for d in devices if d.driver == driver.name]
            )
        modules |= driver.modules
    modules |= dict.fromkeys(module for part in parts for module in part.firmware)
    return Layout([part.spec for part in parts], specs, modules)


def own_spec(device: Device) -> Spec:
    """A device's spec, as far as that does not depend on its neighbours."""
    spec: Spec = {"driver": device.driver}
    for key, option in device.declared_options.items():
        if option.sent and device.options[key] is not None and device.options[key] is not False:
            spec[key] = device.options[key]
    return spec | ({"bus": I2C_BUS} if device.declared_driver.on_i2c else {})


def on_expander(device: Device) -> tuple[str, int] | None:
    """The name of the expander that has its pin, and the pin's number there."""
    name, dot, number = str(device.pin).rpartition(".")
    return (name, int(number)) if dot else None


def _expanders(board: Board, devices: Sequence[Device]) -> Iterator[SharedPart]:
    """Also one that nothing uses any more, as it may still be holding a relay on."""
    for name, expander in board.expanders.items():
        masks = dict.fromkeys(("outputs", "idle", "inputs", "pulls"), 0)
        for device in devices:
            if (place := on_expander(device)) and place[0] == name:
                masks["inputs" if device.has(Trait.READS) else "outputs"] |= 1 << place[1]
                if device.has(Trait.OUTPUT) and device.options.get("active_low"):
                    masks["idle"] |= 1 << place[1]
                if device.options.get("pull") == "up":
                    masks["pulls"] |= 1 << place[1]
        spec = {"name": name, "driver": expander.chip, "bus": I2C_BUS, "address": expander.address}
        yield SharedPart(spec | masks, (expander.chip, "expander"))
