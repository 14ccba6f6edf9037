"""The one prompt, derived from the catalog and the config.

What never changes comes first, so that a server can cache it: the format, the notes and the
commands. Then come the devices, then the date and what "it" means, and last the message.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from bridge.commands import Catalog, Step, fold
from bridge.config import BUILTIN, Config, Device, Scene
from bridge.devices import Control
from bridge.routers.models.catalog import command_lines, entry_line, named, timing_line
from bridge.routers.models.likely import Ranking

VARIABLES = ("CommandReference", "Information", "query")
SYSTEM = "You translate a user's message into commands.\n{{Information}}\n{{CommandReference}}"
QUERY = "{{query}}"

_FORMAT = """\
Answer with JSON only: {"steps":[{"command":"<command>","args":{"<name>":<value>}}]}
Give no steps for chat, a prohibition, a past event or an unlisted device.
A question only reads. Give only the args that were said. Copy names as written."""
_AIMING = "In place of device you may give pin, or a group: kind, class, room, except (a list)."
_PARTIAL = "Only the likely devices are listed. A group also covers the others."

_MOST_TOKENS = 945
"""As estimated, which keeps the true count under 1,000. Plugins and the user's notes are extra."""
_LONG_MESSAGE = 80
"""Tokens. A longer one is sent whole, but pushes no more devices out."""
_LEAST_DEVICES = 3
_TOKEN = re.compile(r"[A-Za-z]{1,8}|[0-9]{1,2}|[^ \w]{1,2}|[^ ]")

Entry = Device | Scene


@dataclass(frozen=True)
class Inputs:
    reference: str
    information: str
    query: str

    @property
    def variables(self) -> dict[str, str]:
        return dict(zip(VARIABLES, (self.reference, self.information, self.query), strict=True))

    @property
    def system(self) -> str:
        return fill(SYSTEM, self.variables)


def fill(template: str, values: Mapping[str, str]) -> str:
    return re.sub(r"\{\{(\w+)\}\}", lambda found: values[found[1]], template)


class Prompt:
    def __init__(self, catalog: Catalog, config: Config) -> None:
        self._config = config
        self._commands = [command for command in catalog if config.offers(command)]
        self.command_names = [command.name for command in self._commands]
        timed = any(
            c.takes_schedule and (c.target or BUILTIN.get(c.name) is not c) for c in self._commands
        )
        notes = [
            _FORMAT,
            _AIMING if any(command.target for command in self._commands) else "",
            timing_line(config) if timed else "",
            *_examples(config),
        ]
        own = "\n".join(filter(None, notes))
        self._information = _inert(f"{own}\n{config.router.information.strip()}".strip())
        general = [command for command in self._commands if not command.kind]
        self._general = ["Commands (? = optional):", *command_lines(general, config)]
        builtin = command_lines((c for c in general if BUILTIN.get(c.name) is c), config)
        self._budget = _MOST_TOKENS - sum(map(_estimate, (SYSTEM, own, *builtin))) - 30
        self._lines: dict[tuple[str, ...], list[str]] = {}
        self._everything: list[Entry] = [*config.devices.values(), *config.scenes.values()]

    def inputs(self, text: str, recent: Sequence[str] = ()) -> Inputs:
        """For one message. `recent` is the devices that "it" would mean.

        What does not fit is left out in this order: the Japanese aliases that the message lacks,
        then the devices that it is least likely to mean, with the commands that only they take.
        """
        recent = [name for name in recent if name in self._config.devices]
        message = None if self._fits else fold(text)
        listed = self._affordable(self._everything, message)
        if len(listed) < len(self._everything):
            listed = self._affordable(self._ranking.order(text, recent), message)
        partial = [_PARTIAL] * (len(listed) < len(self._everything))
        lines = [*partial, *self._listing(listed, message)]
        today = f"Today: {self._config.now():%a %Y-%m-%d}"
        # Naming only some of a large group would have "turn them off" miss the rest.
        it = [f'"It" or "them" means: {", ".join(recent)}'] if 0 < len(recent) <= 10 else []
        return self._inputs([*lines, today, *it], text)

    def whole(self) -> Inputs:
        """With every device, for an app that holds the prompt itself."""
        return self._inputs(self._listing(self._everything, None), "")

    @cached_property
    def _ranking(self) -> Ranking:
        return Ranking(self._config)

    @cached_property
    def _fits(self) -> bool:
        return len(self._affordable(self._everything, None)) == len(self._everything)

    def _inputs(self, listing: Iterable[str], text: str) -> Inputs:
        reference = "\n".join([*self._general, *listing])
        return Inputs(_inert(reference), self._information, _inert(text))

    def _affordable(self, entries: Iterable[Entry], message: str | None) -> list[Entry]:
        kept: list[Entry] = []
        asked = _LONG_MESSAGE if message is None else min(_estimate(message), _LONG_MESSAGE)
        for entry in entries:
            cost = sum(map(_estimate, self._listing([*kept, entry], message)))
            if cost > self._budget - asked and len(kept) >= _LEAST_DEVICES:
                break
            kept.append(entry)
        return kept

    def _listing(self, entries: Sequence[Entry], message: str | None) -> list[str]:
        devices = [entry for entry in entries if isinstance(entry, Device)]
        devices += self._free_pins
        sections: dict[str, list[str]] = {}
        for entry in entries:
            sections.setdefault(self._heading(entry, message), []).append(
                entry_line(entry, self._commands, message)
            )
        listed = (line for heading, lines in sections.items() for line in (heading, *lines))
        return [*self._lines_for(devices), *listed]

    @cached_property
    def _free_pins(self) -> list[Device]:
        """One stands for all."""
        return [device for device in self._config.targets.values() if device.free][:1]

    def _lines_for(self, devices: Sequence[Device]) -> list[str]:
        taken = tuple(
            c.name for c in self._commands if c.kind and any(d.accepts(c) for d in devices)
        )
        if taken not in self._lines:
            commands = (command for command in self._commands if command.name in taken)
            self._lines[taken] = command_lines(commands, self._config)
        return self._lines[taken]

    def _heading(self, entry: Entry, message: str | None) -> str:
        if isinstance(entry, Scene):
            return "Scenes:"
        if entry.room is None:
            return "Devices in no room:" if self._config.rooms else "Devices:"
        default = ", the default room" if entry.room == self._config.default_room else ""
        room = named(entry.room, self._config.rooms[entry.room], message)
        return f"Devices in {room}{default}:"


def _examples(config: Config) -> Iterator[str]:
    """A weak model may copy one blindly, so only a light is ever switched on in them."""

    def example(text: str, *steps: Step) -> str:
        answer = {"steps": [{"command": step.command, "args": step.args} for step in steps]}
        return f"{text} => {json.dumps(answer, ensure_ascii=False, separators=(',', ':'))}"

    def first(control: Control, devices: Iterable[Device]) -> Step | None:
        return next(filter(None, (device.step_for(control) for device in devices)), None)

    # A light comes last, so that the examples show two kinds where there are two.
    devices = sorted(config.devices.values(), key=lambda device: device.device_class.harmless)
    yield "Examples:"
    if on := first(Control.ON, (device for device in devices if device.device_class.harmless)):
        yield example(f"{on.args['device']} on for 9 seconds", on.given({"for": "9s"}))
    if off := first(Control.OFF, devices):
        name = off.args["device"]
        yield example(f"{name} off in 2 minutes", off.given({"after": "2m"}))
        yield example(f"is the {name} on?", Step("status", {"device": name}))
    yield example("nice weather today")


def _estimate(line: str) -> int:
    """GPT-2 tokens, erring a little high. Other tokenizers spend fewer, above all on Japanese."""
    kana_or_kanji = sum(1 if "\u3041" <= c <= "\u30ff" else 2 for c in line if not c.isascii())
    return len(_TOKEN.findall(line)) + kana_or_kanji + 1


def _inert(text: str) -> str:
    """Dify reads `{{x}}` as a variable, and a model's server reads `<|x|>` as a turn's end."""
    whole = text.encode(errors="replace").decode()  # half an emoji cannot be sent
    return re.sub(r"<(?=\|)|\{(?=\{)", r"\g<0> ", whole)
