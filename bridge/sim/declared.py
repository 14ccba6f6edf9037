"""What the simulator takes from the drivers' declarations, a plugin's among them."""

import importlib.util
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import firmware.drivers
from bridge.commands import Trait
from bridge.config import Config, ConfigError
from bridge.config.declarations import STANDARD
from bridge.config.layout import on_expander, own_spec
from bridge.devices import Board, Device, Driver
from bridge.devices.fake import Fake, I2cFake, PinId
from bridge.drivers.expanders import EXPANDERS

if TYPE_CHECKING:
    from bridge.sim.hardware import FakeHardware

_USUAL_SPANS = {"°C": (-20, 60), "%": (0, 100), "hPa": (900, 1100), "W": (0, 3000), "V": (0, 250)}
"""By unit, for other makers' gear, which has no fake of a chip to say."""


def fake_of(driver: str, plugins: Mapping[str, Driver]) -> type[Fake] | None:
    declared = plugins.get(driver) or STANDARD.drivers.get(driver) or EXPANDERS.get(driver)
    return declared.fake if declared else None


def install_plugins(config: Config, hardware: "FakeHardware") -> None:
    """Make the plugins' firmware importable, under the names that it has on a board."""
    hardware.plugins = config.declared.drivers
    for driver in config.declared.drivers.values():
        for name, file in reversed(driver.modules.items()):
            if file:
                _import(name, file)


def _import(name: str, file: Path) -> None:
    spec = importlib.util.spec_from_file_location(f"firmware.drivers.{name}", file)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    setattr(firmware.drivers, name, module)
    try:
        exec(compile(file.read_bytes(), file, "exec"), vars(module))
    except Exception as error:
        raise ConfigError(f"{file}: {type(error).__name__}: {error}") from None


def span(device: Device, measure: str) -> tuple[float, float]:
    """The least and the most that a sensor can be made to read."""
    driver = device.declared_driver
    if driver.span:
        return driver.span(device)
    if not driver.fake:
        usual = _USUAL_SPANS.get(device.measures[measure], (0, 1000))
        return (0, 1) if device.has(Trait.BINARY) else usual
    gain, offset = driver.line(device, measure)
    ends = driver.fake.SPANS[list(device.measures).index(measure)][1:]
    low, high = sorted(round(gain * end + offset, 6) for end in ends)
    return low, high


def chosen_measure(device: Device, said: str | None) -> str:
    names = list(device.measures)
    if said not in names and (said is not None or len(names) > 1):
        raise ValueError(f"Say {' or '.join(f'{device.name}.{name}' for name in names)}.")
    return said or names[0]


def feeling(
    device: Device,
    measure: str | None,
    value: float | None,
    inputs: Mapping[PinId, list[float] | None],
) -> tuple[PinId, list[float] | None]:
    """Where a sensor's chip is, and what it must feel there to read this."""
    names, fake = list(device.measures), device.declared_driver.fake
    if not names:
        raise ValueError(f"{device.name} is not a sensor.")
    if not fake:
        raise ValueError(f"The driver {device.driver} has no fake, so it cannot be simulated.")
    spec = own_spec(device)
    if value is None:
        return fake.place(spec), None
    measure = chosen_measure(device, measure)
    low, high = span(device, measure)
    if not low <= value <= high:
        raise ValueError(f"{device.name} reads from {low:g} to {high:g}.")
    gain, offset = device.declared_driver.line(device, measure)
    values = list(inputs.get(fake.place(spec)) or [rest for rest, _, _ in fake.SPANS])
    values[names.index(measure)] = fake.as_felt(spec, (value - offset) / gain)
    return fake.place(spec), values


def chip_of(device: Device, board: Board) -> PinId:
    """The place of the chip that carries a device."""
    if place := on_expander(device):
        return I2cFake.place({"address": board.expanders[place[0]].address})
    driver = device.declared_driver
    if driver.fake and (driver.measures or driver.on_i2c):
        return driver.fake.place(own_spec(device))
    raise ValueError(f"{device.name} has no chip that its board would miss.")
