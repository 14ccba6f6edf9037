"""A device's buttons and sliders, and its state in a word or two, for tiles and panels.

They follow from its traits, its class and the declarations of its commands, so a plugin's kind gets
them too. Each only holds a step: the gate decides, as for a typed command.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

from bridge.commands import Command, DeviceState, Language, Note, Param, Result, Step, Trait, Value
from bridge.commands.arguments import Choice, ColorCode, Range, Text
from bridge.config import Config
from bridge.devices import Control, Device
from bridge.devices.describe import describe

MOST_BUTTONS = 4
"""More choices than this, for one parameter, are a menu."""

# Why a device is not doing what its "on" or "off" would suggest, the gravest first.
_ASIDES = {
    "blind": Note("control_blind"),
    "held": Note("control_held"),
    "waits": Note("control_waits"),
    "back": Note("control_back"),
}
_OF_ANY_OUTPUT = (*_ASIDES, "held_by", "fade", "fade_to", "target", "active")
_GRADED = (Control.LEVEL, Control.TRAVEL, Control.ANGLE, Control.COLOR)


@dataclass(frozen=True)
class Widget:
    type: Literal["button", "slider", "color", "menu", "text"]
    label: Note
    step: Step
    param: Param | None = None
    """The argument that the step still lacks, unless it is a button."""
    options: tuple[str, ...] = ()
    use: Control | None = None
    scale: Range | None = None
    """A slider's ends and unit."""


def widgets(config: Config, device: Device) -> list[Widget]:
    if not device.has(Trait.OUTPUT):
        return []
    found = list(_standard(config, device))
    declared = device.declared_kind.controls.values()
    covered = {(each[0] if isinstance(each, tuple) else each).name for each in declared}
    for command in config.catalog:
        # A command for any device, such as `status`, is no control of this one.
        own = command.target and (command.kind or command.needs) and command.effect == "moves"
        if own and device.accepts(command):
            found += list(_of_command(config, device, command, found, command.name in covered))
    return found


def shown_by(widget: Widget, device: Device, state: DeviceState) -> Value | None:
    """A slider's value, or whether a button names the present state. None if neither applies."""
    values = _values(device, state)
    if (travel := _param(device, Control.TRAVEL)) and "target" in values:
        values[travel] = values["target"]  # a control stays where it was put while the device moves
    if widget.param:
        if widget.use is Control.LEVEL:
            return state.level if state.on else 0
        return values.get(widget.param.name)
    if not _has_known_state(device):
        return None
    if asked := widget.step.without(*device.step_args).args:
        known = asked.keys() <= {*values, *(["position"] if device.has(Trait.POSITION) else [])}
        return all(values.get(name) == value for name, value in asked.items()) if known else None
    for control, on in ((Control.ON, True), (Control.OFF, False)):
        if widget.step == device.step_for(control) and device.step_for(Control.ON):
            return state.on is on
    return None


def openness(device: Device, state: DeviceState) -> float | None:
    """How far it is open or unlocked, from 0 to 1. None if that is unknown or does not apply."""
    values = _values(device, state)
    if travel := _param(device, Control.TRAVEL):
        return values[travel] / 100 if travel in values else None
    for control, amount in ((Control.OPEN, 1), (Control.CLOSE, 0)):
        step = device.step_for(control)
        if step and shown_by(Widget("button", _word(""), step), device, state):
            return amount
    return None


def brief_state(config: Config, device: Device, state: DeviceState) -> list[Note]:
    """Such as "On" and "80%", to stand under the device's name."""
    if device.has(Trait.BINARY):
        return [] if state.failed else [_on_or_off(device, any(state.readings.values()))]
    if not device.has(Trait.OUTPUT):
        return []
    params = {p.name: p for c in config.catalog if c.kind == device.kind for p in c.own_params}
    values = _values(device, state)
    is_plain = _has_known_state(device) and values.keys() <= {*params, *_OF_ANY_OUTPUT}
    if device.declared_kind.describe and not is_plain:
        return [describe(device, state)]  # it has more to say, such as that its place is assumed
    parts = [] if state.on is None else [_on_or_off(device, state.on)]
    asides = [note for name, note in _ASIDES.items() if values.get(name)][:1]
    if state.on is False:
        return parts + asides
    if state.level is not None and device.has(Trait.LEVEL):
        parts.append(Note("control_amount", value=state.level, unit="%"))
    if "fade_to" in values:
        parts.append(Note("control_fading", level=values["fade_to"]))
    if device.thermostat and not asides:
        asides = [Note("control_active" if values.get("active") else "control_idle")]
    parts += asides
    for name, value in values.items():
        match params[name].type if name in params else None:
            case Range(unit=unit) if isinstance(value, int | float):
                parts.append(Note("control_amount", value=round(value, 1), unit=unit))
            case Text() | Choice():
                parts.append(_word(value))
    return parts or [Note("control_unplaced" if device.has(Trait.POSITION) else "control_idle")]


def jobs_made(result: Result) -> list[int]:
    """The numbers of the jobs that a message has made, for its reply's Cancel buttons."""
    notes = [*(n for step in result.steps if step.status == "scheduled" for n in step.notes)]
    numbers = (note.facts.get("job") for note in notes)
    return list(dict.fromkeys(number for number in numbers if isinstance(number, int)))


def _has_known_state(device: Device) -> bool:
    """Of an infrared appliance, say, only what was last sent is known."""
    return device.has(Trait.ON_OFF) or device.has(Trait.POSITION)


def _standard(config: Config, device: Device) -> Iterator[Widget]:
    def button(control: Control, label: Note, value: str | None = None) -> Iterator[Widget]:
        if (step := device.step_for(control, value)) and step not in taken:
            taken.append(step)
            yield Widget("button", label, step, use=control)

    taken: list[Step] = []
    words = device.device_class
    if device.step_for(Control.OPEN) and device.step_for(Control.CLOSE):
        yield from button(Control.CLOSE, _verb(words.off_verbs, "control_close"))
        yield from button(Control.OPEN, _verb(words.on_verbs, "control_open"))
    yield from button(Control.OFF, Note("control_off"))
    yield from button(Control.ON, Note("control_on"))
    yield from button(Control.HALT, Note("control_halt"))
    yield from button(Control.BEEP, Note("control_beep"))
    for position in device.choices("position"):
        yield from button(Control.POSITION, _word(position), position)
    for control in _GRADED:
        step, name = device.step_for(control), _param(device, control)
        # An angle between a lock's two positions would only jam it.
        if step and name and not (control is Control.ANGLE and device.choices("position")):
            param = config.catalog[step.command].params[name]
            if isinstance(param.type, Range):
                yield Widget("slider", _word(name), step, param, use=control, scale=param.type)
            elif isinstance(param.type, ColorCode):
                yield Widget("color", _word(name), step, param, use=control)
    if step := device.step_for(Control.ON):  # such as a motor's direction
        command = config.catalog[step.command]
        for param in command.own_params:
            if isinstance(param.type, Choice) and device.accepts(command, param):
                yield from _choices(step, param, param.type.options)


def _of_command(
    config: Config, device: Device, command: Command, others: list[Widget], covered: bool
) -> Iterator[Widget]:
    """One that the kind's controls have `covered` can only add the device's other choices."""
    step = Step(command.name, device.step_args)
    own = [p for p in command.own_params if p.name != "device" and device.accepts(command, p)]
    wanted = [p for p in own if p.required or p.name in command.needs_one_of[:1]]
    if not wanted and not covered:
        yield Widget("button", Note("control_command", words=_short_name(command)), step)
    if len(wanted) != 1 or (covered and not (wanted[0].of_device and wanted[0].required)):
        return
    (param,) = wanted
    if options := config.choices(command, param, device):
        taken = [widget.step for widget in others]
        rest = tuple(x for x in options if step.given({param.name: x}) not in taken)
        yield from _choices(step, param, rest)
    elif scale := _scale(device, command, param):
        yield Widget("slider", _word(param.name), step, param, scale=scale)
    elif isinstance(param.type, Text) and param.type.names is None and not others:
        yield Widget("text", _word(param.name), step, param)


def _choices(step: Step, param: Param, options: tuple[str, ...]) -> Iterator[Widget]:
    if len(options) > MOST_BUTTONS or (len(options) > 2 and not param.of_device):
        yield Widget("menu", _word(param.name), step, param, options)
    else:
        yield from (Widget("button", _word(x), step.given({param.name: x})) for x in options)


def _scale(device: Device, command: Command, param: Param) -> Range | None:
    if command.needs is Trait.THERMOSTAT and device.thermostat:
        return Range(*device.thermostat.limits, device.thermostat.unit)
    return param.type if isinstance(param.type, Range) and param.type.bounded else None


def _param(device: Device, control: Control) -> str | None:
    found = device.declared_kind.controls.get(control)
    return found[1] if isinstance(found, tuple) else None


def _values(device: Device, state: DeviceState) -> dict[str, Any]:
    if state.values.get("lost"):  # it has lost count of its place, so its numbers mean nothing
        return {"lost": True}
    named = {
        "position": device.declared_kind.position_of(device, state.values),
        "color": state.color,
    }
    return {name: x for name, x in {**named, **state.values}.items() if x is not None}


def _on_or_off(device: Device, on: bool) -> Note:
    if words := device.device_class.on_state if on else device.device_class.off_state:
        alone = {"en": words["en"].removeprefix("is "), "ja": words["ja"].removeprefix("は")}
        return Note("control_command", words=alone)
    return Note("control_on" if on else "control_off")


def _verb(verbs: Mapping[Language, list[str]], otherwise: str) -> Note:
    if not all(verbs.get(language) for language in get_args(Language)):
        return Note(otherwise)
    words = {"en": verbs["en"][0], "ja": verbs["ja"][0].removesuffix("する")}
    return Note("control_command", words=words)


def _short_name(command: Command) -> Mapping[Language, str]:
    """Its verb; in Japanese its summary, which is all that it has."""
    return {"en": command.name.split()[-1].replace("_", " "), "ja": command.summary["ja"]}


def _word(term: str) -> Note:
    return Note("control_word", term=term)
