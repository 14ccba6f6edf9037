"""The times that outputs went on or off with no command for them: a cut-off, a reboot, a hand."""

from bridge.commands import DeviceState, Trait
from bridge.devices import Device
from bridge.store.log import Switching

EXPLAINED_WITHIN = 5
"""Seconds from a board's report to the result of the command that caused it, at most."""


class Switchings:
    def __init__(self) -> None:
        self._running: dict[str, bool] = {}
        self._recent: dict[str, Switching] = {}
        self._unexplained: list[Switching] = []

    def see(self, device: Device, state: DeviceState, time: float) -> None:
        if state.on is None or not (device.has(Trait.OUTPUT) and device.has(Trait.ON_OFF)):
            return
        running = state.on and bool(state.values.get("active", True))
        if self._running.get(device.name) == running:
            return
        first = device.name not in self._running
        self._running[device.name] = running
        if earlier := self._recent.pop(device.name, None):
            self._unexplained.append(earlier)
        if first or device.thermostat:
            self._unexplained.append(Switching(time, device.name, running))
        else:
            self._recent[device.name] = Switching(time, device.name, running)

    def explain(self, device: str, state: DeviceState, now: float) -> None:
        """A command was done, and its own entry in the log says as much."""
        recent = self._recent.get(device)
        if recent and recent.on == state.on and now - recent.time <= EXPLAINED_WITHIN:
            del self._recent[device]

    def take(self, until: float) -> list[Switching]:
        """Any after `until` may yet be explained, and stay."""
        old = [name for name, recent in self._recent.items() if recent.time <= until]
        taken, self._unexplained = self._unexplained + [self._recent.pop(name) for name in old], []
        return taken
