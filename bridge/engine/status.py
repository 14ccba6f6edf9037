"""`status` and `sensor read`."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from bridge.commands import DeviceState, Note, Person, StepResult, Trait
from bridge.commands.notes import some
from bridge.config import Device
from bridge.devices import Control
from bridge.devices.describe import describe, time_left
from bridge.engine.devices import Devices
from bridge.engine.execution import outcome_of
from bridge.engine.gate import Action

if TYPE_CHECKING:
    from bridge.engine.engine import Engine

StateOf = Callable[[str], DeviceState | None]


class Status:
    def __init__(self, engine: "Engine", devices: Devices) -> None:
        self._engine = engine
        self._devices = devices

    async def read(self, action: Action, person: Person) -> StepResult:
        """Ask one device now."""
        assert action.device
        result = outcome_of(action, await self._devices.read(action.device.name))
        return replace(result, status="refused") if result.state and result.state.failed else result

    async def status(self, action: Action, person: Person) -> StepResult:
        if "only" in action.step.args:
            return StepResult(action.step, "done", self._count(action))
        if action.device is None:
            result = StepResult(action.step, "done", self._overview())
        elif sensor := action.device.state_from:
            result, sensed = await asyncio.gather(
                self.read(action, person), self._devices.read(sensor)
            )
            result = replace(result, notes=(_sensed(action.device, sensed.state), *result.notes))
        else:
            result = await self.read(action, person)
        ends = self._engine.will_end(action.device.name) if action.device else ()
        # Said once, and not for each member of a group.
        standing = () if action.step.beside else self._engine.standing()
        return replace(result, notes=result.notes + ends + standing)

    def _overview(self) -> tuple[Note, ...]:
        state = self._engine.state
        notes: list[Note] = []
        for board, devices in self._engine.config.targets_by_board.items():
            presence = self._engine.presence(board)
            if not presence.online:
                notes.append(Note("status_offline", board=board))
                notes += [presence.trouble] if presence.trouble else []
                continue
            notes += [describe_fully(d, state) for d in devices if not d.free or _is_on(d, state)]
        return tuple(notes) or (Note("no_devices"),)

    def _count(self, action: Action) -> tuple[Note, ...]:
        """Answers "are any lights on?" in one sentence."""
        state, wanted = self._engine.state, action.step.args["only"] == "on"
        asked = [member.device for member in action.inner if member.device]
        if not any(name in action.step.args for name in ("device", "pin", "kind", "class")):
            asked = [
                d for d in asked or self._engine.config.targets.values() if d.has(Trait.ON_OFF)
            ]
            asked = [d for d in asked if not d.free or _is_on(d, state)]
        found = [device for device in asked if _is_on(device, state) is wanted]
        unknown = [device.name for device in asked if _is_on(device, state) is None]
        known = len(asked) - len(unknown)
        notes = []
        if found:
            listed = some([_with_time_left(device, state(device.name)) for device in found])
            facts = {"count": len(found), "of": len(asked), "devices": listed}
            notes.append(Note("count_on", **facts) if wanted else Note("count_off", **facts))
        elif known:
            notes.append(Note("none_on", of=known) if wanted else Note("none_off", of=known))
        if unknown:
            notes.append(Note("count_unknown", devices=some(unknown)))
        return tuple(notes) or (Note("no_devices"),)


def describe_fully(device: Device, state: StateOf) -> Note:
    """With what its `state_from` sensor says, if it has one."""
    own = describe(device, state(device.name))
    if device.state_from is None:
        return own
    return Note("state_and_sensed", sensed=_sensed(device, state(device.state_from)), state=own)


def _sensed(device: Device, state: DeviceState | None) -> Note:
    facts = {"device": device.name, "sensor": device.state_from}
    if state is None or state.failed:
        return Note("sensed_unknown", **facts)
    if any(state.readings.values()):
        return Note("sensed_open", **facts)
    return Note("sensed_closed", **facts)


def _is_on(device: Device, state_of: StateOf) -> bool | None:
    """Whether it is away from rest: on, open or unlocked. None if that is not known."""
    sensed = device.state_from and not device.has(Trait.ON_OFF)
    state = state_of(device.state_from if sensed and device.state_from else device.name)
    if state is None or state.in_doubt:
        return None
    if sensed or device.has(Trait.BINARY):
        return any(state.readings.values())
    if device.has(Trait.ON_OFF):
        return bool(state.on)
    if "percent" in state.values:
        return bool(state.values["percent"])
    position = device.declared_kind.position_of(device, state.values)
    closed = device.step_for(Control.CLOSE)
    return position not in closed.args.values() if closed and state.values else None


def _with_time_left(device: Device, state: DeviceState | None) -> Note:
    if state and state.on and (left := time_left(state)) is not None:
        return Note("named_with_time", device=device.name, left=left)
    return Note("named", device=device.name)
