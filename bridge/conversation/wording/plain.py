"""Steps as a person would say them: "Unlock the door", 「ドアを解錠する」."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from bridge.commands import GROUP, TIMING, Command, Language, Note, Step, Value, fold
from bridge.commands.builtin.automation import in_words
from bridge.commands.plan import STOP
from bridge.commands.timing import time_in_words
from bridge.config import Config, Device
from bridge.devices import Control

if TYPE_CHECKING:
    from bridge.conversation.wording import Wording

_AIM = {"device", "pin", "board", *GROUP}
_MOST_DEVICES = 4
_MOST_CLAUSES = 4
_STEMS = str.maketrans("うくぐすつぬぶむる", "いきぎしちにびみり")
_PHRASES = {
    Control.ON: "plain_on",
    Control.OFF: "plain_off",
    Control.TOGGLE: "plain_toggle",
    Control.LEVEL: "plain_level",
    Control.COLOR: "plain_value",
    Control.RAISE: "plain_raise",
    Control.LOWER: "plain_lower",
    Control.BLINK: "plain_blink",
    Control.BEEP: "plain_beep",
    Control.POSITION: "plain_position",
    Control.ANGLE: "plain_angle",
    Control.TRAVEL: "plain_travel",
    Control.READ: "plain_read",
}
_OF_LIGHTS = {Control.RAISE: "plain_brighten", Control.LOWER: "plain_dim"}


class Plain:
    """Japanese clauses end in a verb's dictionary form, and are conjugated as they are joined."""

    def __init__(self, wording: "Wording", config: Config, language: Language) -> None:
        self._wording = wording
        self._config = config
        self._language = language

    def step(self, step: Step) -> str:
        clause = self.clause(step)
        return clause if self._language == "ja" else _capitalized(clause)

    def clause(self, step: Step) -> str:
        return next(self._clauses([step]))

    def question(self, steps: Sequence[Step]) -> str:
        clauses = list(self._clauses(steps))
        if (more := len(clauses) - _MOST_CLAUSES) > 1:
            clauses[_MOST_CLAUSES:] = [self._say(Note("plain_more_steps", count=more))]
        if self._language == "ja":
            return f"{'、'.join(map(_stem, clauses))}ますか？"
        return f"{_capitalized(self._listed(clauses))}?"

    def _clauses(self, steps: Sequence[Step]) -> Iterator[str]:
        """Neighbours that do the same to different devices share a clause."""

        def said_of_anything(step: Step) -> str:
            return self._clause(step, "\0")

        for pattern, alike in groupby(steps, said_of_anything):
            names = list(dict.fromkeys(self._name(step, pattern) for step in alike))
            if (more := len(names) - _MOST_DEVICES) > 1:
                names[_MOST_DEVICES:] = [self._say(Note("plain_more_devices", count=more))]
            yield pattern.replace("\0", self._listed(names))

    def _clause(self, step: Step, name: str) -> str:
        command, device = self._config.catalog.get(step.command), self._device(step)
        if step == STOP:
            return self._say(Note("plain_stop"))
        if command is None:
            return self._say(Note("plain_unknown", name=step.command))
        if command.target and "device" in step.args and device is None:  # it has left the set-up
            return self._say(Note("plain_as_typed", step=step))
        if own := in_words(step):
            return self._timed(self._say(own), step.without("for"))
        args = {k: v for k, v in step.args.items() if k not in (*TIMING, "fade")}
        if command.target:
            args = {k: v for k, v in args.items() if k not in _AIM}
        action = device and self._action(command, device, args, name)
        details = [
            self._detail(command, key, value, bare=not device) for key, value in args.items()
        ]
        if not action:
            summary = command.summary[self._language].rstrip(".。")
            if self._language == "ja" and _stem(summary) == summary:
                summary = self._say(Note("plain_unknown", name=summary))
            action = summary[0].lower() + summary[1:] if summary[1:2].islower() else summary
            details[:0] = [name] if device else []
        if details:
            action = self._say(Note("plain_details", action=action, details=details))
        return self._timed(action, step)

    def _timed(self, action: str, step: Step) -> str:
        for timing in self._timing(step):
            action = self._say(Note("plain_timed", action=action, timing=timing))
        return action

    def _action(self, command: Command, device: Device, args: dict[str, Value], name: str) -> str:
        """Takes out of `args` what the phrase says. Empty if the command is no control."""
        for control, found in device.declared_kind.controls.items():
            its_command, param = found if isinstance(found, tuple) else (found, None)
            if its_command.name != command.name or control not in _PHRASES:
                continue
            counts = control in (Control.RAISE, Control.LOWER, Control.BLINK, Control.BEEP)
            switches = control in (Control.ON, Control.OFF)
            if param and param not in args and not (counts or switches):
                continue
            if switches:  # an IR code is one only if it is the code for that
                plain = device.step_for(control)
                fixed = plain.without(*_AIM).args if plain else {}
                if plain is None or any(args.get(key) != value for key, value in fixed.items()):
                    continue
                for key in fixed:
                    del args[key]
            value = args.pop(param) if param and not (counts or switches) else None
            if verb := self._own_verb(device, Step(command.name, device.step_args), param, value):
                return self._say(Note("plain_verb", verb=verb, name=name))
            shown = f"{value:g}" if isinstance(value, float) else value
            phrases = _PHRASES | _OF_LIGHTS if device.device_class.harmless else _PHRASES
            return self._wording.sentence(phrases[control], self._language, name=name, value=shown)
        return ""

    def _own_verb(self, device: Device, step: Step, param: str | None, value: Value | None) -> str:
        """Unlock or close, where the step is how a device of its class is opened or closed."""
        step = step.given({param: value}) if param and value is not None else step
        words = device.device_class
        for control, verbs, usual in (
            (Control.OPEN, words.on_verbs, Note("plain_open")),
            (Control.CLOSE, words.off_verbs, Note("plain_close")),
        ):
            if device.step_for(control) == step:
                return next(iter(verbs.get(self._language, ())), "") or self._say(usual)
        return ""

    def _detail(self, command: Command, key: str, value: Value, *, bare: bool) -> str:
        param = command.params.get(key)
        text = param.type.write(value) if param else str(value)
        if bare and command.own_params and key == command.own_params[0].name:
            return text
        return self._say(Note("plain_detail", name=key, value=text))

    def _timing(self, step: Step) -> Iterator[Note]:
        """From the verb outwards, in either language."""
        args = step.args
        if "fade" in args:
            yield Note("plain_fade", time=args["fade"])
        if "for" in args:
            yield Note("plain_for", time=args["for"])
        if "until" in args:
            yield Note("plain_until", time=time_in_words(str(args["until"])))
        if "after" in args:
            yield Note("plain_after", time=args["after"])
        if "at" in args:
            yield Note("plain_at", time=time_in_words(str(args["at"])))
            if "date" in args:
                yield Note("plain_date", date=args["date"])
        if isinstance(every := args.get("every"), str):
            yield Note("plain_days", days=every.split(","))
        elif every:
            yield Note("plain_interval", time=every)
        if "only_if" in args:
            yield Note("plain_only_if", condition=args["only_if"])

    def _device(self, step: Step) -> Device | None:
        command = self._config.catalog.get(step.command)
        name = step.args.get("device", f"{step.args.get('board')}:{step.args.get('pin')}")
        return self._config.targets.get(str(name)) if command and command.target else None

    def _name(self, step: Step, clause: str) -> str:
        if (device := self._device(step)) is None:
            return ""
        name = self._wording.device(device.name, self._language)
        if self._language == "ja" or device.free or name[-1].isdigit() or not name.islower():
            return name
        head, _, last = name.rpartition(" ")
        repeats = head and fold(clause).split()[0].endswith(last)  # not "unlock the door lock"
        return f"the {head if repeats else name}"

    def _listed(self, items: Sequence[str]) -> str:
        if self._language == "ja" or len(items) == 1:
            return "、".join(items)
        return f"{', '.join(items[:-1])} and {items[-1]}"

    def _say(self, note: Note) -> str:
        return self._wording.note(note, self._language)


def _capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def _stem(clause: str) -> str:
    """The form of its last verb that takes ます, and that leads on to another clause."""
    if clause.endswith("する"):
        return f"{clause[:-2]}し"
    if clause.endswith("る") and clause[-2] in "えけげせてねべめれいきじちびみり見":
        return clause[:-1]
    return clause[:-1] + clause[-1].translate(_STEMS)
