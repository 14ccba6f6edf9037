"""The step that does an action to one device, by that device's traits, class and choices."""

from collections.abc import Callable, Mapping
from typing import Any, NoReturn

import webcolors

from bridge.commands import Catalog, DeviceState, Note, Step, Trait, Value, fold
from bridge.commands.durations import whole
from bridge.devices import Control, Device
from bridge.devices.classes import suggested_class
from bridge.routers.phrases.actions import LIGHT_ONLY, LOWEST, OFF, ON, RELATIVE, Action
from bridge.routers.phrases.choices import NamedChoice
from bridge.routers.phrases.clauses import Unplaced
from bridge.routers.phrases.gaps import Gap, Gaps
from bridge.routers.phrases.vocabulary import choice_names

STEP = 20
"""The points of "a bit"."""
PRESS = 1
"""Seconds."""
_MOST_NOTCHES = 10
"""A bare number up to this may count notches: "fan to 2"."""
_CHOOSING = ON | {"set", "move", "beep", "own", "send", "face"}

State = Callable[[], DeviceState | None]


class StepMaker:
    """Each `_way` takes the values that it uses. One that is left over refuses the step."""

    def __init__(
        self,
        action: Action,
        device: Device,
        choices: Mapping[str, NamedChoice],
        catalog: Catalog,
        state: State,
        gaps: Gaps,
    ) -> None:
        self._action = action
        self._device = device
        self._choices = choices
        self._catalog = catalog
        self._state = state
        self._gaps = gaps
        self._values = dict(action.values)
        self._name = self._meaning()

    def step(self) -> Step:
        """Less its timing. It has no value where the person named only what to change."""
        device, values = self._device, self._values
        if not device.has(Trait.OUTPUT) or not all(map(self._has, self._action.attributes)):
            self._cannot()
        if "choice" in values:
            step = self._chosen()
        elif step_to_target := self._thermostat():
            step = step_to_target
        elif device.has(Trait.POSITION):
            step = self._moved()
        elif device.has(Trait.ON_OFF):
            step = self._switched()
        else:
            step = self._sent()
        if "fade" in values and "fade" in self._catalog[step.command].params:
            step = step.given({"fade": values.pop("fade")})
        if values:
            self._cannot()
        return step

    def _meaning(self) -> str:
        """What the verb means for its class: to water a valve is to open it."""
        name, words = self._action.name, self._device.device_class
        on = self._action.senses.get(words.name) if name in ("own", "engage", "beep") else None
        if self._locks(name) and not self._device.has(Trait.POSITION):
            on = name == "unlock"
        if on is None:
            return name
        return ("open" if on else "close") if words.open_positions else "on" if on else "off"

    def _locks(self, name: str) -> bool:
        """Whether that is to lock or unlock it, and its class has the verb."""
        words = self._device.device_class
        verbs = (*words.on_verbs.get("en", ()), *words.off_verbs.get("en", ()))
        return name in ("lock", "unlock") and name in verbs

    def _is_valve(self) -> bool:
        """Whether off is closed. "Off" says nothing of a lock."""
        return self._device.device_class.rests_closed and not self._locks("lock")

    def _has(self, attribute: str) -> bool:
        device = self._device
        return {
            "level": device.has(Trait.LEVEL) or device.device_class.harmless,
            "color": device.has(Trait.COLOR),
            "speed": device.has(Trait.LEVEL) and not device.device_class.harmless,
            "angle": device.has(Trait.POSITION),
            "power": not device.has(Trait.POSITION),
            "effect": "choice" in self._values,
            "volume": not device.has(Trait.ON_OFF) and not device.has(Trait.POSITION),
        }[attribute]

    def _cannot(self) -> NoReturn:
        named = not self._device.free
        raise Unplaced(Note("phrase_cannot", device=self._device.name) if named else "a pin cannot")

    def _control(self, control: Control, value: Value | None = None) -> Step:
        return self._device.step_for(control, value) or self._cannot()

    def _param(self, control: Control) -> str:
        found = self._device.declared_kind.controls.get(control)
        return found[1] if isinstance(found, tuple) else self._cannot()

    def _ask(self, argument: str, note: Note, choices: tuple[str, ...] = ()) -> float:
        try:
            return whole(float(str(self._gaps.ask(Gap(argument, note, choices), 1))))
        except ValueError:
            raise Unplaced("the answer is no number") from None

    def _level(self) -> Value:
        level: float = self._values.pop("level")
        if self._action.unitless and 0 < level <= _MOST_NOTCHES:
            return self._ask("level", Note("phrase_which_level", number=level))
        return level

    def _with_level(self, step: Step) -> Step:
        if "level" in self._values and self._device.has(Trait.LEVEL):
            param = self._param(Control.LEVEL)
            if param in self._catalog[step.command].params:
                return step.given({param: self._level()})
        return step

    def _choice(self, *words: str) -> Step | None:
        for word in words:
            if found := self._choices.get(word):
                return Step(found.command.name, self._device.step_args | {found.param: found.value})
        return None

    def _chosen(self) -> Step:
        """A code, tune, effect, direction or position, by its name."""
        words = self._values.pop("choice")
        if self._name in OFF and self._choice(*words) and not self._device.has(Trait.POSITION):
            # 冷房を消して switches off the aircon.
            return self._switched() if self._device.has(Trait.ON_OFF) else self._sent()
        if self._name not in _CHOOSING or self._action.vague:
            self._cannot()
        for slot in self._values.keys() & {"angle", "target"}:  # a code for each setting: cool_26
            coded = (f"{word}{gap}{self._values[slot]}" for word in words for gap in ("", " "))
            if step := self._choice(*coded):
                del self._values[slot]
                return step
        step = self._choice(*words) or self._cannot()
        if self._values.keys() & {"angle", "turn"} and "position" in step.args:
            return self._turned(str(step.args["position"]))
        return self._with_level(step)

    def _sent(self) -> Step:
        """It has only named commands, as a remote control has."""
        name = "on" if self._name in ON else "off" if self._name in OFF else self._name
        if "volume" in self._action.attributes:
            way = {1: "louder", -1: "quieter"}.get(RELATIVE.get(name, 0), "")
            return self._choice(*choice_names(way)) or self._cannot()
        step = self._choice(*choice_names(self._name), *choice_names(name))
        if step is None and name in ("on", "off"):  # many remotes have one button for both
            step = self._choice(*choice_names("toggle"))
        if step is None and name == "on" and self._choices:  # the gate asks which
            command = next(iter(self._choices.values())).command
            return Step(command.name, self._device.step_args)
        return step if step and not self._action.vague else self._cannot()

    def _thermostat(self) -> Step | None:
        values, way, thermostat = self._values, RELATIVE.get(self._name), self._device.thermostat
        if thermostat is None or self._name not in (*ON, *RELATIVE, "set", "heat"):
            return None
        fits = {
            "target": thermostat.unit == "°C",
            "angle": thermostat.unit.startswith("°"),
            "level": (self._action.unitless or thermostat.unit == "%")
            and not self._device.has(Trait.LEVEL),
        }
        for slot in values.keys() & fits.keys():
            return self._control(Control.TARGET, values.pop(slot)) if fits[slot] else None
        if way is None or self._name in LIGHT_ONLY:
            return None
        amount = values.pop("turn", None) or (self._action.unitless and values.pop("by", None))
        target = state.values.get("target") if (state := self._state()) else thermostat.target
        if amount and isinstance(target, int | float):
            return self._control(Control.TARGET, whole(round(target + way * amount, 2)))
        return self._control(Control.TARGET)

    def _switched(self) -> Step:
        name, values, device = self._name, self._values, self._device
        if name in ("open", "close"):
            opens = device.device_class.open_positions or device.device_class.harmless
            name = ("on" if name == "open" else "off") if opens else self._cannot()
        dims = name in ("brighter", "dimmer") and device.step_for(Control.RAISE)
        if name in LIGHT_ONLY and not (device.device_class.harmless or dims):
            self._cannot()
        if name in RELATIVE and "level" not in values and "color" not in self._action.attributes:
            return self._stepped(RELATIVE[name])
        if self._action.vague:
            self._cannot()
        if name == "blink":
            return self._control(Control.BLINK, values.pop("times", None))
        if (
            name in ("beep", "on", "run", "set", "send")
            and Control.BEEP in device.declared_kind.controls
        ):
            if name in ("set", "send") and "tone" not in values:
                self._cannot()
            step = self._control(Control.BEEP, values.pop("times", None))
            return step.given({"tone": values.pop("tone")}) if "tone" in values else step
        if name == "press" and (self._action.timed or _is_button(device)):
            return self._control(Control.ON).given({"for": PRESS})
        if name == "heat" and device.device_class.name in ("heater", "switch"):
            name = "on"
        if name == "do" and not device.device_class.open_positions:
            name = "on"
        if name == "silence" and Control.BEEP in device.declared_kind.controls:
            name = "off"
        if name in OFF or name == "toggle":
            return self._control(Control.OFF if name in OFF else Control.TOGGLE)
        if name in ON and "color" not in values:
            step = self._with_level(self._control(Control.ON))
            if "level" not in values:
                return step
        if name not in (*ON, *RELATIVE, "set"):
            self._cannot()
        return self._set()

    def _set(self) -> Step:
        values, args = self._values, {}
        if values.get("level") in (0, 100) and not self._device.has(Trait.LEVEL):
            return self._control(Control.ON if values.pop("level") else Control.OFF)
        if "level" in values:
            self._control(Control.LEVEL)
            args = {self._param(Control.LEVEL): self._level()}
        if "color" in values or "color" in self._action.attributes:
            step = self._control(Control.COLOR).given(args)
            color = values.pop("color", None)
            color = str(color or self._gaps.ask(Gap("color", Note("phrase_which_color")), "white"))
            code = color if color.startswith("#") else webcolors.name_to_hex(color)
            return step.given({self._param(Control.COLOR): code})
        return self._control(Control.LEVEL).given(args)

    def _stepped(self, way: int) -> Step:
        """Brighter, slower, down by half."""
        values, action, device = self._values, self._action, self._device
        level = self._control(Control.LEVEL)
        if self._name in ("hotter", "colder"):
            self._cannot()
        if self._name in ("faster", "slower") and device.device_class.harmless:
            self._cannot()
        if "fade" in values and "by" not in values and not action.vague:
            if way > 0 or self._name == "down":
                return self._control(Control.LEVEL, 100) if way > 0 else self._control(Control.OFF)
            return level
        by = values.pop("by", None)
        if by is not None and action.unitless and by <= _MOST_NOTCHES:
            by = self._ask("by", Note("phrase_which_level", number=by))
        own = device.step_for(Control.RAISE if way > 0 else Control.LOWER, by)
        if own and not action.proportional and "fade" not in values:
            return own
        state = self._state()
        if state is None and own and action.proportional:  # nothing is known, as in `resolve`
            return own if way > 0 else self._control(Control.LEVEL, 100 - by)
        if state is None or not state.on or not state.level:
            return level  # the gate asks for one
        change = state.level * by / 100 if action.proportional else by or STEP
        return self._control(
            Control.LEVEL, min(max(round(state.level + way * change), LOWEST), 100)
        )

    def _moved(self) -> Step:
        name, values = self._name, self._values
        said = values.pop("position", None)
        usual = self._choice(*choice_names(name))
        if said is None and self._choice(self._action.position or "") not in (None, usual):
            said = self._action.position
            values.pop("level", None)
        if said is not None:
            if name in ("stop", "toggle") or self._action.vague:
                self._cannot()
            if values.keys() & {"angle", "turn"}:
                return self._turned(said)
            return self._choice(said) or self._control(Control.POSITION, said)
        if name == "press":
            return (usual or self._cannot()).given({"for": PRESS})
        if name in ("stop", "off") and not usual and self._is_valve():
            self._name = "close"
            return self._opened()
        if name == "stop" or (name == "off" and not usual and self._device.step_for(Control.HALT)):
            return self._control(Control.HALT)
        if values.keys() & {"angle", "turn"}:
            return self._turned(str(usual.args["position"]) if usual else None)
        bare = self._action.unitless and "level" in values and name in ("set", "move")
        if bare and self._device.step_for(Control.ANGLE):
            return self._control(Control.ANGLE, values.pop("level"))
        if name in ("set", "move", "run") and "level" not in values:
            return self._device.step_for(Control.TRAVEL) or self._control(Control.ANGLE)
        if usual and name not in ("open", "close") and not values and not self._action.vague:
            return usual
        return self._opened()

    def _opened(self) -> Step:
        """To its open or closed end, or part of the way."""
        name, values, words = self._name, self._values, self._device.device_class
        if name == "engage":
            return self._choice(*choice_names("lock")) or self._cannot()
        ends = (*words.open_positions, *words.closed_positions)
        if self._locks(name):
            name = "open" if name == "unlock" else "close"
        elif name in ("on", "off") and self._is_valve():
            name = "open" if name == "on" else "close"
        elif name in ("up", "down", "drop") and name.replace("drop", "down") in ends:
            name = "open" if name == "up" else "close"
        elif name in ("set", "move") and not self._choice(*choice_names("lock")):
            name = "open"  # 窓を全開にして
        if name not in ("open", "close"):
            self._cannot()
        opens = name == "open"
        if self._action.proportional:  # 半分だけ開けて
            values["level"] = values.pop("by")
        if "by" in values or self._action.vague:
            return self._share(self._further(1 if opens else -1))
        share = self._level() if "level" in values else 100
        if share == 100 and (opens or self._action.unmarked or "level" not in self._action.values):
            end = self._device.step_for(Control.OPEN if opens else Control.CLOSE)
            return end or self._choice(*choice_names(name)) or self._cannot()
        if not opens and share != 50:  # closed by 30%, or until 30% is left?
            share = self._ask("level", Note("phrase_how_open"))
        return self._share(float(str(share)))

    def _further(self, way: int) -> float:
        by = self._values.pop("by", STEP)
        state, ends = self._state(), self._ends()
        place = state and state.values.get("angle" if ends else "percent")
        if not isinstance(place, int | float):
            return self._ask("level", Note("phrase_how_open"))
        if ends:
            place = 100 * (place - ends[0]) / (ends[1] - ends[0])
        return float(min(max(round(place + way * by), 0), 100))

    def _ends(self) -> tuple[float, float] | None:
        """The angles at which it is closed and open."""
        closed, opened = (self._choice(*choice_names(name)) for name in ("close", "open"))
        if not closed or not opened or self._angle(closed) == self._angle(opened):
            return None
        return self._angle(closed), self._angle(opened)

    def _angle(self, step: Step) -> float:
        move = self._device.move_for(self._catalog[step.command], step.args)
        return float(move.args["angle"]) if "angle" in move.args else self._cannot()

    def _share(self, share: float) -> Step:
        if step := self._device.step_for(Control.TRAVEL, whole(share)):
            return step
        low, high = (0 <= share <= 100 and self._ends()) or self._cannot()
        return self._control(Control.ANGLE, whole(round(low + (high - low) * share / 100, 1)))

    def _turned(self, towards: str | None) -> Step:
        """To an angle, or by one. "Turn it 10 degrees" does not say which, nor which way."""
        self._control(Control.ANGLE)
        values = self._values
        if "angle" in values and not self._action.unmarked:
            return self._control(Control.ANGLE, values.pop("angle"))
        amount = values.pop("turn") if "turn" in values else values.pop("angle")
        angle: Any = (state := self._state()) and state.values.get("angle")
        goal = towards and self._name not in ("open", "close") and self._choice(fold(towards))
        if goal and isinstance(angle, int | float) and self._angle(goal) != angle:
            way = 1 if self._angle(goal) > angle else -1
            return self._control(Control.ANGLE, whole(round(angle + way * amount, 1)))
        near = (angle - amount, angle + amount) if isinstance(angle, int | float) else ()
        choices = tuple(dict.fromkeys(f"{at:g}" for at in (*near, amount) if 0 <= at <= 180))
        note = Note("phrase_which_angle", number=amount)
        return self._control(Control.ANGLE, self._ask("angle", note, choices if near else ()))


def _is_button(device: Device) -> bool:
    """A relay across a button's contacts, as on a garage door."""
    named_so = suggested_class((device.name, *device.aliases), ["button"])
    return bool(named_so) or device.device_class.name == "cover"
