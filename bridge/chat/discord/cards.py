"""What a panel looks like: a line for each device, and its buttons.

A button always means the same thing and stays in the same place. One that changed with the
device's state could turn from "off" to "on" under a finger.
"""

import hashlib
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import discord
from discord.ui import Button

from bridge.chat.discord.delivery import view_of
from bridge.chat.discord.markdown import clip, paginate
from bridge.commands import Note, Step
from bridge.config import Config
from bridge.conversation import Conversation
from bridge.conversation.controls import widgets
from bridge.devices import Control, Device

STOP = "stop"

_ROWS = _COLUMNS = 5
_MOST_DEVICES = 16


@dataclass
class Card:
    """One message of a panel."""

    key: str
    """Says which card of which room it is, also to a later run of the bridge."""
    devices: list[Device] = field(default_factory=list)
    rows: list[list[tuple[Note, str]]] = field(default_factory=list)
    """The label and the action of each button."""

    def take(self, device: Device, buttons: list[tuple[Note, str]]) -> bool:
        """Add a device, if that leaves a place for the stop button."""
        rows = self.rows
        if rows and len(rows[-1]) + len(buttons) <= _COLUMNS:
            rows = [*rows[:-1], rows[-1] + buttons]
        elif buttons:
            rows = [*rows, buttons]
        full = len(rows) > _ROWS or (len(rows) == _ROWS and len(rows[-1]) == _COLUMNS)
        if full or len(self.devices) == _MOST_DEVICES:
            return False
        self.rows = rows
        self.devices.append(device)
        return True


class Cards:
    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._language = conversation.config.language
        self.steps = {STOP: Step("stop")}
        """By action. An action is a digest, since a name can be too long for a `custom_id`."""
        self.by_room = {room: self._lay_out(room) for room in (None, *conversation.config.rooms)}
        self.by_key = {card.key: card for cards in self.by_room.values() for card in cards}

    def text(self, card: Card) -> str:
        lines = []
        for board, devices in groupby(card.devices, lambda device: device.board):
            if self._conversation.presence(board).online:
                lines += [self._say(Note("discord_board_online", board=board))]
                lines += map(self._line, devices)
            else:
                lines.append(self._say(Note("discord_board_offline", board=board)))
        first, *more = paginate("\n".join(lines) or self._say(Note("no_devices")))
        return f"{first}\n…" if more else first

    def view(self, card: Card) -> discord.ui.View:
        def button(label: Note, action: str, row: int) -> Button[Any]:
            style = discord.ButtonStyle.danger if action == STOP else discord.ButtonStyle.secondary
            name = f"panel:{card.key}:{action}"
            return Button(label=clip(self._say(label), 80), custom_id=name, style=style, row=row)

        buttons = [button(*each, number) for number, row in enumerate(card.rows) for each in row]
        return view_of(*buttons, button(Note("discord_stop"), STOP, min(len(card.rows), _ROWS - 1)))

    def _line(self, device: Device) -> str:
        state = self._conversation.state(device.name)
        mark = {True: "●", False: "○", None: "·"}[state.on if state else None]
        return f"{mark} {self._conversation.describe(device.name, self._language)}"

    def _say(self, note: Note) -> str:
        return self._conversation.wording.note(note, self._language)

    def _lay_out(self, room: str | None) -> list[Card]:
        name = _digest(room or "")
        cards = [Card(f"{name}.0")]
        for devices in self._conversation.config.targets_by_board.values():
            for device in devices:
                if device.free or room not in (None, device.room):
                    continue
                buttons = [(label, self._action(step)) for label, step in self._buttons(device)]
                while not cards[-1].take(device, buttons):
                    cards.append(Card(f"{name}.{len(cards)}"))
        return cards

    def _buttons(self, device: Device) -> list[tuple[Note, Step]]:
        name = self._conversation.wording.device(device.name, self._language)
        if len(name) > 40:  # a label must keep its "on" or "off", and a name its number
            name = f"{name[:25]}…{name[-14:]}"
        return [
            (Note("discord_control", device=name, control=label), step)
            for label, step in _presses(self._conversation.config, device)
        ][:_COLUMNS]

    def _action(self, step: Step) -> str:
        action = _digest("\n".join(map(str, [step.command, *step.args.values()])))
        self.steps[action] = step
        return action


def _presses(config: Config, device: Device) -> list[tuple[Note, Step]]:
    """A panel has only buttons, so a menu's entries become some. Switching on comes first."""
    found = sorted(widgets(config, device), key=lambda w: w.use not in (Control.ON, Control.OPEN))
    presses = [(widget.label, widget.step) for widget in found if widget.type == "button"]
    for widget in found:
        if widget.param and not presses:
            name = widget.param.name
            presses = [
                (Note("control_word", term=x), widget.step.given({name: x})) for x in widget.options
            ]
    return presses


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
