"""A device's reported state, as a note."""

from bridge.commands import DeviceState, Note
from bridge.commands.readings import format_reading
from bridge.config import Device


def describe(device: Device, state: DeviceState | None, measure: str | None = None) -> Note:
    name = device.name
    if state is None:
        return Note("state_unknown", device=name)
    if state.failed:
        return Note("state_failed", device=name)
    if device.kind == "sensor":
        return _readings(device, state, measure)
    if device.kind == "servo":
        return _position(device, state)
    if not state.on:
        return Note("state_off", device=name)
    note = Note("state_on", device=name)
    if device.driver == "neopixel" and state.color:
        note = Note("state_color", device=name, level=state.level, color=state.color)
    elif device.dimmable:
        note = Note("state_level", device=name, level=state.level)
    if state.remaining is None:
        return note
    left = max(state.remaining - state.age, 0)
    left = round(left) if left >= 1 else round(left, 1)
    if device.kind == "buzzer":  # in English, one that "goes off" starts
        return Note("state_sounding", device=name, left=left)
    if state.capped:
        return Note("state_capped", state=note, left=left)
    return Note("state_timed", state=note, left=left)


def _readings(device: Device, state: DeviceState, only: str | None) -> Note:
    if device.driver == "digital":
        if any(state.readings.values()):
            return Note("state_on", device=device.name)
        return Note("state_off", device=device.name)
    readings = tuple(
        Note("reading", measure=measure, value=format_reading(value), unit=device.measures[measure])
        for measure, value in state.readings.items()
        if only in (None, measure)
    )
    return Note("state_readings", device=device.name, readings=readings)


def _position(device: Device, state: DeviceState) -> Note:
    if state.angle is None:
        return Note("state_no_angle", device=device.name)
    angle = f"{round(state.angle, 1):g}"
    for position, at in device.positions.items():
        if abs(at - state.angle) < 0.1:
            return Note("state_position", device=device.name, position=position, angle=angle)
    return Note("state_angle", device=device.name, angle=angle)
