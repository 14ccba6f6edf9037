"""What one device can do, as choices, for a message that names it and no action."""

from collections.abc import Iterator, Mapping

from bridge.commands import Catalog, Note, Plan, Question, Step, Value, format_typed
from bridge.config import Device
from bridge.devices import Control

_MOST_CHOICES = 10
_SIMPLE = (
    *(Control.OPEN, Control.CLOSE, Control.ON, Control.OFF),
    *(Control.RAISE, Control.LOWER, Control.BEEP),
)


class Menu(Question):
    """Each choice is a whole typed command."""

    def __init__(self, router: str, device: Device, steps: Mapping[str, Step]) -> None:
        note = Note("tolerant_menu", choices=tuple(steps))
        first = next(iter(steps.values()))
        plan = Plan((first,), router)
        labels = {typed: Note("tolerant_choice", step=step) for typed, step in steps.items()}
        super().__init__(plan, 0, "action", note, tuple(steps), labels=labels, about=device.name)
        self._steps = steps

    def answered(self, value: Value) -> Plan:
        step = self._steps.get(str(value))
        return Plan((step,) if step else (), self.plan.router, text=self.plan.text)


def menu_steps(catalog: Catalog, device: Device) -> dict[str, Step]:
    steps = {format_typed(catalog, step): step for step in _steps(catalog, device)}
    return dict(list(steps.items())[:_MOST_CHOICES])


def _steps(catalog: Catalog, device: Device) -> Iterator[Step]:
    yield from filter(None, map(device.step_for, _SIMPLE))
    for command in device.declared_kind.commands:
        for param in command.own_params:
            # Its positions, codes or tunes
            if param.of_device and command.effect == "moves" and device.accepts(command, param):
                for choice in device.choices(param.of_device):
                    yield Step(command.name, {**device.step_args, param.name: choice})
