"""A device's reported state, as a note."""

from bridge.commands import DeviceState, Note, Trait
from bridge.commands.readings import format_reading
from bridge.devices.describe_control import with_control
from bridge.devices.device import Device
from bridge.devices.failures import describe_failure


def describe(device: Device, state: DeviceState | None, measure: str | None = None) -> Note:
    if state is None:
        return Note("state_unknown", device=device.name)
    if state.failed:
        return describe_failure(device, state)
    if device.has(Trait.OUTPUT):
        own = (device.declared_kind.describe or describe_switched)(device, state)
        return with_control(device, state, own)
    if device.declared_kind.describe:
        return device.declared_kind.describe(device, state)
    if device.has(Trait.BINARY):
        return _on_or_off(device, any(state.readings.values()))
    return _readings(device, state, measure)


def describe_switched(device: Device, state: DeviceState) -> Note:
    name, note = device.name, _on_or_off(device, bool(state.on))
    if not state.on:
        return note
    if state.color:
        note = Note("state_color", device=name, level=state.level, color=state.color)
    elif state.level is not None:
        note = Note("state_level", device=name, level=state.level)
    if (left := time_left(state)) is None:
        return note
    if words := device.device_class.off_state:  # a lock does not "go off"
        return Note("state_timed_class", state=note, words=words, left=left)
    if state.capped:
        return Note("state_capped", state=note, left=left)
    return Note("state_timed", state=note, left=left)


def time_left(state: DeviceState) -> float | None:
    if state.remaining is None:
        return None
    left = max(state.remaining - state.age, 0)
    return round(left) if left >= 1 else round(left, 1)


def _on_or_off(device: Device, on: bool) -> Note:
    if words := device.device_class.on_state if on else device.device_class.off_state:
        return Note("state_of_class", device=device.name, words=words)
    return Note("state_on", device=device.name) if on else Note("state_off", device=device.name)


def _readings(device: Device, state: DeviceState, only: str | None) -> Note:
    readings = tuple(
        Note("reading", measure=measure, value=format_reading(value), unit=device.measures[measure])
        for measure, value in state.readings.items()
        if only in (None, measure)
    )
    return Note("state_readings", device=device.name, readings=readings)
