"""What the page draws for a device: its name, its controls and its state, in each language."""

from collections.abc import Iterable
from typing import Any, get_args

from bridge.commands import DeviceState, Language, Note, Step
from bridge.conversation import Conversation
from bridge.conversation.controls import Widget, brief_state, openness, shown_by, widgets
from bridge.devices import Control, Device

LANGUAGES: tuple[Language, ...] = get_args(Language)

Json = dict[str, Any]


class Tiles:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._widgets: dict[str, list[Widget]] = {}

    def is_outdated(self, device: Device) -> bool:
        """Whether its controls have changed since its `tile` was made."""
        return self._widgets.get(device.name) != widgets(self._conversation.config, device)

    def tile(self, device: Device) -> Json:
        wording = self._conversation.wording
        self._widgets[device.name] = widgets(self._conversation.config, device)
        pins = [f"GPIO {pin}" if isinstance(pin, int) else pin for pin in device.pins]
        return {
            "label": {x: wording.device(device.name, x) for x in LANGUAGES},
            "wiring": " · ".join([device.name, device.via or device.board, *pins]),
            "controls": [self._control(device, widget) for widget in self._widgets[device.name]],
            "shown": self.shown(device, self._conversation.state(device.name)),
        }

    def shown(self, device: Device, state: DeviceState | None) -> Json | None:
        if state is None:
            return None
        return {
            "text": self._words(brief_state(self._conversation.config, device, state)),
            "open": openness(device, state),
            "controls": [shown_by(widget, device, state) for widget in self._widgets[device.name]],
        }

    def scene(self, name: str) -> Json:
        label = {x: self._conversation.wording.scene(name, x) for x in LANGUAGES}
        return {"label": label, "step": step_json(Step("scene run", {"scene": name}))}

    def _control(self, device: Device, widget: Widget) -> Json:
        shape: Json = {
            "type": widget.type,
            "use": widget.use,
            "label": self._words([widget.label]),
            "step": step_json(widget.step),
            "rests": widget.step in map(device.step_for, (Control.OFF, Control.HALT)),
        }
        if widget.param:
            shape["param"] = widget.param.name
        if widget.options:
            shape["options"] = [
                {"value": option, "label": self._words([Note("control_word", term=option)])}
                for option in widget.options
            ]
        if scale := widget.scale:
            fine = not scale.integer and scale.high - scale.low <= 50
            increment = min(0.5, (scale.high - scale.low) / 20) if fine else 1
            shape |= {
                "low": scale.low,
                "high": scale.high,
                "unit": scale.unit,
                "increment": increment,
            }
        return shape

    def _words(self, notes: Iterable[Note]) -> dict[str, str]:
        wording, notes = self._conversation.wording, list(notes)
        texts = {x: " · ".join(wording.note(note, x) for note in notes) for x in LANGUAGES}
        return {x: (text[:1].upper() + text[1:]).replace("_", " ") for x, text in texts.items()}


def step_json(step: Step) -> Json:
    return {"command": step.command, "args": dict(step.args)}


def limits(device: Device, measure: str) -> tuple[float | None, float | None]:
    """The least and the most that a chart's axis may show, where that is known."""
    if span := device.declared_driver.span:
        return span(device)
    return (0, 100) if device.measures.get(measure) == "%" else (None, None)
