"""The catalog as slash commands, within Discord's limits."""

import logging
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from bridge.chat.discord.markdown import clip
from bridge.commands import MAX_MESSAGE, Command, Language, Note, Param
from bridge.commands.arguments import Choice, Duration, Flag, Range, Text
from bridge.config import BUILTIN
from bridge.conversation import Conversation

MOST_COMMANDS = 100
MOST_OPTIONS = 25
"""Also the most subcommands, choices and completions."""
LONGEST_NAME = 32
LONGEST_TEXT = 100
LONGEST_COMMAND = 8000

SUBCOMMAND, STRING, INTEGER, BOOLEAN, NUMBER = 1, 3, 4, 5, 10
Payload = dict[str, Any]

# Installed in a server, and usable there or in a direct message with the bot.
_WHERE = {"integration_types": [0], "contexts": [0, 1]}
_OPTIONS = {
    "device": Note("discord_option_device"),
    "pin": Note("discord_option_pin"),
    "board": Note("discord_option_board"),
    "kind": Note("discord_option_kind"),
    "class": Note("discord_option_class"),
    "room": Note("discord_option_room"),
    "except": Note("discord_option_except"),
    "for": Note("discord_option_for"),
    "after": Note("discord_option_after"),
    "at": Note("discord_option_at"),
    "every": Note("discord_option_every"),
    "level": Note("discord_option_level"),
    "color": Note("discord_option_color"),
    "by": Note("discord_option_by"),
    "times": Note("discord_option_times"),
    "interval": Note("discord_option_interval"),
    "speed": Note("discord_option_speed"),
    "position": Note("discord_option_position"),
    "angle": Note("discord_option_angle"),
    "tone": Note("discord_option_tone"),
    "measure": Note("discord_option_measure"),
    "brand": Note("discord_option_brand"),
    "alias": Note("discord_option_alias"),
    "name": Note("discord_option_name"),
    "scene": Note("discord_option_scene"),
    "job": Note("discord_option_job"),
    "since": Note("discord_option_since"),
    "command": Note("discord_option_command"),
    "only": Note("discord_option_only"),
    "until": Note("discord_option_until"),
    "date": Note("discord_option_date"),
    "only_if": Note("discord_option_only_if"),
    "fade": Note("discord_option_fade"),
    "direction": Note("discord_option_direction"),
    "effect": Note("discord_option_effect"),
    "tune": Note("discord_option_tune"),
    "percent": Note("discord_option_percent"),
    "code": Note("discord_option_code"),
    "text": Note("discord_option_display_text"),
    "target": Note("discord_option_target"),
    "duration": Note("discord_option_duration"),
    "when": Note("discord_option_when"),
    "run": Note("discord_option_run"),
    "hold": Note("discord_option_hold"),
    "cooldown": Note("discord_option_cooldown"),
    "rule": Note("discord_option_rule"),
    "ask": Note("discord_option_ask"),
    "ended": Note("discord_option_ended"),
    "now": Note("discord_option_now"),
}
# For a command's own parameter whose name, in the table above, is a shared one's or a number's.
_OWN_OPTIONS: Mapping[tuple[str, type], Note] = {
    ("board", Text): Note("discord_option_which_board"),
    ("by", Duration): Note("discord_option_duration"),
    ("for", Duration): Note("discord_option_duration"),
}

log = logging.getLogger(__name__)


class SlashCommands:
    """`payload` is for Discord. `commands` finds one again by what a person typed after the /."""

    def __init__(self, conversation: Conversation) -> None:
        self._wording = conversation.wording
        self._config = conversation.config
        self.commands: dict[str, Command] = {}
        self.payload = self._own()
        families: dict[str, list[Command]] = defaultdict(list)
        for command in conversation.catalog:
            if conversation.config.offers(command):
                families[command.name.split()[0]].append(command)
        for head, family in families.items():
            if not self._add_group(head, family):
                for command in family:
                    self._add_alone(command)

    def _own(self) -> list[Payload]:
        text = self._described("text", self._worded(Note("discord_option_text")))
        text |= {"type": STRING, "required": True, "max_length": MAX_MESSAGE}
        room = self._described("room", self._worded(Note("discord_option_panel_room")))
        room |= {"type": STRING, "autocomplete": True}
        say = self._described("say", self._worded(Note("discord_say")))
        panel = self._described("panel", self._worded(Note("discord_panel")))
        return [say | _WHERE | {"options": [text]}, panel | _WHERE | {"options": [room]}]

    def _add_group(self, head: str, family: list[Command]) -> bool:
        """`led on` and `led off` under `/led`, which Discord then does not let run by itself."""
        if any(command.name == head for command in family):
            return False
        # Each member repeats the shared options, whose descriptions may then have to go.
        for terse in (False, True):
            members = [
                self._command(c.name.split()[1], c, terse=terse) | {"type": SUBCOMMAND}
                for c in family
            ]
            if self._add({"name": head, "description": head, "options": members}):
                self.commands |= {command.name: command for command in family}
                return True
        return False

    def _add_alone(self, command: Command) -> None:
        name = command.name.replace(" ", "-")
        if self._add(self._command(name, command)):
            self.commands[name] = command
        else:
            log.warning("Discord has no room for a slash command %r. Use /say for it.", name)

    def _add(self, command: Payload) -> bool:
        free = all(command["name"] != other["name"] for other in self.payload)
        room = len(self.payload) < MOST_COMMANDS and _size(command) <= LONGEST_COMMAND
        if added := free and room and _fits(command):
            self.payload.append(command | _WHERE)
        return added

    def _command(self, name: str, command: Command, *, terse: bool = False) -> Payload:
        params = (
            p for p in command.params.values() if p.required or self._config.offers(command, p)
        )
        options = [self._option(command, param, terse=terse) for param in params]
        options.sort(key=lambda option: not option["required"])
        return self._described(name, command.summary) | {"options": options}

    def _option(self, command: Command, param: Param, *, terse: bool) -> Payload:
        note, hint = _OPTIONS.get(param.name), param.type.hint
        if param not in command.own_params:
            note, hint = (None, "") if terse else (note, hint)
        elif BUILTIN.get(command.name) is command:
            note = _OWN_OPTIONS.get((param.name, type(param.type)), note)
        elif not (command.target and param.name == "device"):
            note = None  # a plugin's `level` need not be a brightness
        plain = f"{param.name} ({hint})" if hint else param.name
        words: Mapping[Language, str] = self._worded(note) if note else {"en": plain, "ja": plain}
        option = self._described(param.name, words)
        aims = command.target and param.name == "device"  # a pin or a room does as well
        return option | {"required": param.required and not aims} | _typed(param)

    def _worded(self, note: Note) -> Mapping[Language, str]:
        return {"en": self._wording.note(note, "en"), "ja": self._wording.note(note, "ja")}

    def _described(self, name: str, words: Mapping[Language, str]) -> Payload:
        """Names are not translated: they are those of the typed form, which replies show."""
        return {
            "name": name,
            "description": clip(words["en"], LONGEST_TEXT),
            "description_localizations": {"ja": clip(words["ja"], LONGEST_TEXT)},
        }


def _typed(param: Param) -> Payload:
    match param.type:
        case Range(low=low, high=high, integer=True):
            return {"type": INTEGER, "min_value": _safe(low), "max_value": _safe(high)}
        case Range(low=low, high=high):
            return {
                "type": NUMBER,
                "min_value": max(low, Range.low),
                "max_value": min(high, Range.high),
            }
        case Flag():
            return {"type": BOOLEAN}
        case Choice(options) if len(options) <= MOST_OPTIONS and all(map(is_offerable, options)):
            return {"type": STRING, "choices": [{"name": o, "value": o} for o in options]}
        case Choice() | Text(names=str()):
            return {"type": STRING, "autocomplete": True}
    return {"type": STRING}


def _safe(bound: float) -> int:
    return int(min(max(bound, Range.low), Range.high))


def is_offerable(value: str) -> bool:
    return 0 < len(value) <= LONGEST_TEXT


def _fits(part: Payload) -> bool:
    options = part.get("options", [])
    short = len(part["name"]) <= LONGEST_NAME and len(options) <= MOST_OPTIONS
    return short and all(map(_fits, options))


def _size(part: Payload) -> int:
    """As Discord counts: names, values, and the longest translation of each description."""
    descriptions = [
        part.get("description", ""),
        *part.get("description_localizations", {}).values(),
    ]
    own = len(part["name"]) + len(part.get("value", "")) + max(map(len, descriptions))
    return own + sum(map(_size, [*part.get("options", []), *part.get("choices", [])]))
