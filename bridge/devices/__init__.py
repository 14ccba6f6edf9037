"""The device model, and the declarations that kinds, drivers and plugins are written with."""

from bridge.commands import Trait
from bridge.devices.board import Board
from bridge.devices.classes import CLASSES, DeviceClass
from bridge.devices.device import Device, Pin
from bridge.devices.driver import Driver
from bridge.devices.kind import Control, Kind
from bridge.devices.options import Option

__all__ = [
    "CLASSES",
    "Board",
    "Control",
    "Device",
    "DeviceClass",
    "Driver",
    "Kind",
    "Option",
    "Pin",
    "Trait",
]
