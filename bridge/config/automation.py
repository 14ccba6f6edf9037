"""The sections of `devices.yaml` that act by themselves: scenes and rules."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Literal

from bridge.forms import keys
from bridge.forms.keys import Names, Seconds
from bridge.forms.shapes import Key, Keys, Named, Section

_COMPARE = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq,
}  # fmt: skip


class Scene(Section):
    name: str
    aliases: Annotated[Names, Key(keys.NAMES, "Other names for it.")] = ()
    run: Annotated[Names, Key(keys.COMMANDS, "Typed commands, run in order.")]


@dataclass(frozen=True)
class Condition:
    """A rule's `when`. Only a digital input has "==", with 1 for on and 0 for off."""

    device: str
    measure: str
    operator: Literal["<", "<=", ">", ">=", "=="]
    value: float

    def holds(self, reading: float) -> bool:
        return bool(_COMPARE[self.operator](reading, self.value))


class Rule(Section):
    name: str
    when: Annotated[str, Key(keys.LINE, "A comparison, like `soil < 30` or `button is on`.")]
    condition: Condition
    hold: Annotated[Seconds, Key(keys.WAIT, "How long it must hold first.", guards=True)] = 0
    cooldown: Annotated[Seconds, Key(keys.WAIT, "The least time between runs.", guards=True)] = 0
    run: Annotated[Names, Key(keys.COMMANDS, "Typed commands, run in order.")] = ()
    tell: Annotated[bool, Key(keys.FLAG, "Tell the chat when it fires.")] = False


class AutomationSections(Section):
    """These keys stand at the top level of the file, and so on `Config`."""

    scenes: Annotated[
        Mapping[str, Scene], Key(Named(Keys(Scene, ("run",))), "Lists of commands, by name.")
    ] = {}
    rules: Annotated[
        Mapping[str, Rule], Key(Named(Keys(Rule, ("when",))), "What sensors set off, by name.")
    ] = {}
