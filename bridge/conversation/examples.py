"""Sentences to start with, about the devices that a set-up really has."""

from collections.abc import Callable

from bridge.commands import Note, Trait
from bridge.config import Config
from bridge.devices import Control, Device


def _can(control: Control) -> Callable[[Device], bool]:
    return lambda device: device.step_for(control) is not None


def _is_light(device: Device) -> bool:
    return device.device_class.harmless and _can(Control.ON)(device)


def _runs(device: Device) -> bool:
    return _can(Control.ON)(device) and not _is_light(device) and (device.max_on or 30) >= 30


def _opens(device: Device) -> bool:
    """Not one that runs while it is open, as a valve does: an example should leave nothing on."""
    return _can(Control.OPEN)(device) and not device.has(Trait.ON_OFF)


def _is_fit_to_try(device: Device) -> bool:
    """Not a guarded one, nor one that is meant to keep running, as a tank's pump is."""
    keeps_running = device.thermostat or device.on_boot != "off" or device.on_stop == "keep"
    return not (device.confirm or device.allow is not None or keeps_running)


_EXAMPLES: dict[str, Callable[[Device], bool]] = {
    "example_on": _is_light,
    "example_color": _can(Control.COLOR),
    "example_level": _can(Control.LEVEL),
    "example_timed": _runs,
    "example_open": _opens,
    "example_later": _can(Control.ON),
    "example_read": lambda device: device.has(Trait.READS) and not device.has(Trait.BINARY),
}


def examples(config: Config) -> list[Note]:
    """Each is about another device, as far as there are enough."""
    devices = list(filter(_is_fit_to_try, config.devices.values()))
    found: list[Note] = []
    for code, fits in _EXAMPLES.items():
        used = {note.facts["device"] for note in found}
        if device := min(filter(fits, devices), key=lambda d: d.name in used, default=None):
            found.append(Note(code, device=device.name))
    return found
