"""What Home Assistant publishes, as a step for the gate, which checks its values."""

from bridge.commands import Step
from bridge.devices import Control, Device
from bridge.devices.broker import JsonReader, Message, dig, number

_WORDS = {
    "power": {"ON": Control.ON, "OFF": Control.OFF},
    "opening": {"OPEN": Control.OPEN, "CLOSE": Control.CLOSE},
    "mode": {"heat": Control.ON, "cool": Control.ON, "off": Control.OFF},
}
_VALUES = (Control.LEVEL, Control.TRAVEL, Control.POSITION, Control.ANGLE, Control.TARGET)


def step_of(device: Device, message: Message, reader: JsonReader) -> Step | None:
    """None if it means nothing for this device."""
    order = message.topic.rpartition("/")[2]
    if order == "light":
        return _light(device, reader.read(message))
    if order in _WORDS:
        control = _WORDS[order].get(message.text)
        return device.step_for(control) if control else None
    if order in _VALUES and message.text:
        return device.step_for(Control(order), message.text)
    return None


def _light(device: Device, order: object) -> Step | None:
    if dig(order, "state") != "ON":
        return device.step_for(Control.OFF) if dig(order, "state") == "OFF" else None
    steps = []
    if (level := number(dig(order, "brightness"))) is not None:
        steps.append(device.step_for(Control.LEVEL, level))
    rgb = [dig(order, "color", part) for part in "rgb"]
    if all(isinstance(part, int) and 0 <= part <= 255 for part in rgb):
        steps.append(device.step_for(Control.COLOR, f"#{bytes(rgb).hex()}"))
    if not (able := [step for step in steps if step]):
        return device.step_for(Control.ON)
    return able[0].given(able[-1].args)  # one command sets both
