"""The one prompt, derived from the catalog and the config.

What never changes comes first, so that a server can cache it: the format, the notes and the
commands. Then come the devices, then what "it" means, and last the message.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from bridge.commands import Catalog, Command, Param
from bridge.commands.arguments import Duration, Range
from bridge.config import BUILTIN, Config, Device, Scene
from bridge.routers.models.likely import Ranking

VARIABLES = ("CommandReference", "Information", "query")
SYSTEM = "You translate a user's message into commands.\n{{Information}}\n{{CommandReference}}"
QUERY = "{{query}}"

_FORMAT = """\
Answer with JSON only: {"steps":[{"command":"<command>","args":{"<name>":<value>}}]}
Give no steps for chat, a prohibition, a condition, a past event or an unlisted device.
A question only reads. Give only the args that were said. Copy names as written."""
_AIMING = "In place of device you may give pin, or a group: kind, room, except (a list)."
# With their units, since a small model writes ten minutes as 10.
_TIMING = """\
Timing args: for (how long) and after (delay), like "30s", "5m", "1h"; at ("HH:MM"); \
every (day, weekday, weekend, mon..sun)."""
_NEED_DIMMER = {"led set", "led dim", "led brighten"}
_NEED_JOBS = {"stop", "resume", "jobs", "cancel"}
_LED_TRAITS = {"pwm": ["level"], "neopixel": ["level", "color"]}

_LISTING_TOKENS = 600
"""For the devices and scenes. With the fixed part, a prompt stays under 1,200 tokens."""
_TOKEN = re.compile(r"[A-Za-z]{1,5}|[0-9]{1,2}|[^ ]")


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
        commands = _usable(catalog, config)
        self.command_names = [command.name for command in commands]
        notes = [
            _FORMAT,
            _AIMING if any(command.target for command in commands) else "",
            _TIMING if any(command.takes_schedule for command in commands) else "",
            *_examples(config),
            config.router.information.strip(),
        ]
        self._information = _inert("\n".join(filter(None, notes)))
        self._commands = ["Commands (? = optional):", *map(_command_line, commands)]
        self._everything: list[Device | Scene] = [*config.devices.values(), *config.scenes.values()]
        fits = len(self._affordable(self._everything)) == len(self._everything)
        self._ranking = None if fits else Ranking(config)

    def inputs(self, text: str, recent: Sequence[str] = ()) -> Inputs:
        """For one message. `recent` is the devices that "it" would mean."""
        recent = [name for name in recent if name in self._config.devices]
        listed = self._everything
        if self._ranking:
            listed = self._affordable(self._ranking.order(text, recent))
        # Naming only some of a large group would have "turn them off" miss the rest.
        it = [f'"It" or "them" means: {", ".join(recent)}'] if 0 < len(recent) <= 10 else []
        return self._inputs([*self._listing(listed), *it], text)

    def whole(self) -> Inputs:
        """With every device, for an app that holds the prompt itself."""
        return self._inputs(self._listing(self._everything), "")

    def _inputs(self, listing: Iterable[str], text: str) -> Inputs:
        reference = "\n".join([*self._commands, *listing])
        return Inputs(_inert(reference), self._information, _inert(text))

    def _affordable(self, entries: Iterable[Device | Scene]) -> list[Device | Scene]:
        kept: list[Device | Scene] = []
        lines: set[str] = set()
        spent = 0
        for entry in entries:
            new = {self._heading(entry), _entry_line(entry)} - lines
            spent += sum(map(_estimate, new))
            if spent > _LISTING_TOKENS and kept:
                break
            kept.append(entry)
            lines |= new
        return kept

    def _listing(self, entries: Sequence[Device | Scene]) -> Iterator[str]:
        if len(entries) < len(self._everything):
            yield "Only the likely devices are listed. A group also covers the others."
        sections: dict[str, list[str]] = {}
        for entry in entries:
            sections.setdefault(self._heading(entry), []).append(_entry_line(entry))
        for heading, lines in sections.items():
            yield from (heading, *lines)

    def _heading(self, entry: Device | Scene) -> str:
        if isinstance(entry, Scene):
            return "Scenes:"
        if entry.room is None:
            return "Devices in no room:" if self._config.rooms else "Devices:"
        default = ", the default room" if entry.room == self._config.default_room else ""
        return f"Devices in {_named(entry.room, self._config.rooms[entry.room])}{default}:"


def _usable(catalog: Catalog, config: Config) -> list[Command]:
    """A command that could only be refused costs tokens, and tempts the model."""
    targets = config.targets.values()

    def has_subject(command: Command) -> bool:
        if command.name in _NEED_DIMMER:
            return any(device.kind == "led" and device.dimmable for device in targets)
        if command.target:
            return any(command.kind in (None, device.kind) for device in targets)
        return command.name != "scene run" or bool(config.scenes)

    commands = list(filter(has_subject, catalog))
    if any(command.takes_schedule for command in commands):
        return commands
    return [command for command in commands if command.name not in _NEED_JOBS]


def _examples(config: Config) -> Iterator[str]:
    """A weak model may copy one blindly, so only a light is ever switched on in them."""

    def example(text: str, command: str = "", args: object = None) -> str:
        answer = {"steps": [{"command": command, "args": args}] if command else []}
        return f"{text} => {json.dumps(answer, ensure_ascii=False, separators=(',', ':'))}"

    def first(*kinds: str) -> Device | None:
        devices = config.devices.values()
        return next((device for kind in kinds for device in devices if device.kind == kind), None)

    yield "Examples:"
    if light := first("led"):
        name = light.name
        yield example(f"{name} on, please", "led on", {"device": name})
        yield example(
            f"light pin {light.pin} for 9 seconds", "led on", {"pin": light.pin, "for": "9s"}
        )
    if device := first("relay", "motor", "led"):
        name, off = device.name, f"{device.kind} off"
        yield example(f"{name} off in 2 minutes", off, {"device": name, "after": "2m"})
        yield example(f"is the {name} on?", "status", {"device": name})
    yield example("nice weather today")


def _command_line(command: Command) -> str:
    # A built-in command's name says what it does. A plugin's may not.
    hint = command.hint or ("" if BUILTIN.get(command.name) is command else command.summary["en"])
    args = ", ".join(map(_argument, command.own_params))
    return command.name + (f": {args}" if args else "") + (f" ({hint})" if hint else "")


def _argument(param: Param) -> str:
    hint = "duration" if isinstance(param.type, Duration) else param.type.hint
    if isinstance(param.type, Range) and param.type.high >= 10**6:
        hint = "number"
    return f"{param.name}{'' if param.required else '?'} {hint}".strip()


def _entry_line(entry: Device | Scene) -> str:
    if isinstance(entry, Scene):
        return _named(entry.name, entry.aliases)
    names = _named(entry.name, [*entry.aliases, *(f'on: "{said}"' for said in entry.on_phrases)])
    choices = {"position": entry.positions, "measure": entry.measures}
    traits = [f"{name} {'|'.join(options)}" for name, options in choices.items() if options]
    traits += _LED_TRAITS.get(entry.driver, []) if entry.kind == "led" else []
    return f"{names}: {', '.join([entry.kind, *traits])}"


def _named(name: str, aliases: Sequence[str]) -> str:
    return f"{name} ({', '.join(aliases)})" if aliases else name


def _estimate(line: str) -> int:
    """GPT-2 tokens, erring high. Other tokenizers spend fewer, above all on Japanese."""
    kana_or_kanji = sum(1 if "\u3041" <= c <= "\u30ff" else 2 for c in line if not c.isascii())
    return len(_TOKEN.findall(line)) + kana_or_kanji + 1


def _inert(text: str) -> str:
    """Dify reads `{{x}}` as a variable, and a model's server reads `<|x|>` as a turn's end."""
    whole = text.encode(errors="replace").decode()  # half an emoji cannot be sent
    return re.sub(r"<(?=\|)|\{(?=\{)", r"\g<0> ", whole)
