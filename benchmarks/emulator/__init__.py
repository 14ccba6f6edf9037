"""The firmware on an emulated Pico. README.md says how to set it up."""

from benchmarks.emulator.pico import BoardError, Edge, Pico
from benchmarks.emulator.port import serial_port

__all__ = ["BoardError", "Edge", "Pico", "serial_port"]
