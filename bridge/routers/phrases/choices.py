"""What a device offers by name: its positions, codes, tunes, effects and directions."""

from collections.abc import Mapping
from typing import NamedTuple

from bridge.commands import Command, fold
from bridge.commands.arguments import Choice
from bridge.devices import Device


class NamedChoice(NamedTuple):
    command: Command
    param: str
    value: str


def choices_of(device: Device) -> Mapping[str, NamedChoice]:
    """By their folded names. They come from its kind's commands, so a plugin's kind has them."""
    found: dict[str, NamedChoice] = {}
    for command in device.declared_kind.commands:
        for param in command.own_params if command.effect == "moves" else ():
            listed = param.type.options if isinstance(param.type, Choice) else ()
            values = device.choices(param.of_device) if param.of_device else listed
            for value in values if values and device.accepts(command, param) else ():
                found.setdefault(fold(value), NamedChoice(command, param.name, value))
    return found
