"""Keeping posted panels up to date, also those that an earlier run posted."""

import asyncio
import json
import logging
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import discord

from bridge.chat.discord.cards import Card, Cards
from bridge.chat.discord.client import CALL_WITHIN, FAILURES, Client, is_final
from bridge.chat.discord.delivery import Post
from bridge.chat.discord.markdown import escape
from bridge.commands import Note, Trait
from bridge.conversation import Conversation, Event, StateChanged
from bridge.devices import Device

MOST_LIVE = 10
PAUSE = 1.0
READINGS_EVERY = 20.0
"""Sensors and countdowns change all the time, and wait for this. All else is shown at once."""

_VERSION = 1

log = logging.getLogger(__name__)


@dataclass
class _Live:
    channel: int
    key: str
    shown: str | None = None


def _drifts(device: Device) -> bool:
    return device.has(Trait.READS) and not (device.has(Trait.BINARY) or device.has(Trait.OUTPUT))


class Panels:
    def __init__(self, client: Client, conversation: Conversation, file: Path) -> None:
        self.cards = Cards(conversation)
        self._client = client
        self._conversation = conversation
        self._file = file
        self._live = self._load()
        """By message, oldest first."""
        self._changed = asyncio.Event()

    def lay_out(self) -> None:
        """After the set-up has changed."""
        self.cards = Cards(self._conversation)
        for live in self._live.values():
            live.shown = None
        self._changed.set()

    def post(self, card: Card) -> Post:
        return self._post(card, self.cards.text(card))

    def watch(self, message: discord.Message, key: str) -> None:
        if key in self.cards.by_key and message.id not in self._live:
            self._live[message.id] = _Live(message.channel.id, key)
            self._save()
            self._changed.set()

    async def keep_live(self) -> None:
        disconnect = self._conversation.events.connect(self._on_event)
        try:
            while True:
                self._changed.clear()
                newest = list(self._live)[-MOST_LIVE:]
                for message in list(self._live):
                    await self._update(message, keep=message in newest)
                await asyncio.sleep(PAUSE)
                with suppress(TimeoutError):
                    async with asyncio.timeout(READINGS_EVERY):
                        await self._changed.wait()
        finally:
            disconnect()

    async def sign_off(self) -> None:
        """A panel must not go on showing a state that nobody is watching."""
        words = self._say(Note("discord_panel_asleep"))
        edits = (self._message(message).edit(content=words) for message in self._live)
        await asyncio.gather(*edits, return_exceptions=True)

    def _on_event(self, event: Event) -> None:
        targets = self._conversation.config.targets
        if not isinstance(event, StateChanged) or not _drifts(targets[event.device]):
            self._changed.set()

    async def _update(self, message: int, *, keep: bool) -> None:
        live = self._live[message]
        card = self.cards.by_key.get(live.key) if keep else None
        try:
            async with asyncio.timeout(CALL_WITHIN):
                if card is None:
                    await self._message(message).edit(content=self._say(Note("discord_panel_old")))
                    self._forget(message)
                elif (text := self.cards.text(card)) != live.shown:
                    await self._message(message).edit(**self._post(card, text).arguments())
                    live.shown = text
        except FAILURES as error:
            if is_final(error):  # deleted, most likely; a click would bring it back
                self._forget(message)

    def _post(self, card: Card, text: str) -> Post:
        time = f"<t:{int(self._client.clock.now())}:f>"  # each reader sees their own zone
        language = self._conversation.config.language
        footer = self._conversation.wording.note(Note("discord_updated", time=time), language)
        return Post(f"{text}\n-# {footer}", self.cards.view(card))

    def _say(self, note: Note) -> str:
        return escape(self._conversation.wording.note(note, self._conversation.config.language))

    def _message(self, message: int) -> discord.PartialMessage:
        channel = self._client.get_partial_messageable(self._live[message].channel)
        return channel.get_partial_message(message)

    def _forget(self, message: int) -> None:
        del self._live[message]
        self._save()

    def _load(self) -> dict[int, _Live]:
        try:
            stored = json.loads(self._file.read_bytes())["panels"]
            return {int(p["message"]): _Live(int(p["channel"]), str(p["card"])) for p in stored}
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, LookupError, TypeError):
            log.warning("%s cannot be read. Each panel goes live at its next click.", self._file)
            return {}

    def _save(self) -> None:
        panels = [
            {"message": message, "channel": live.channel, "card": live.key}
            for message, live in self._live.items()
        ]
        draft = self._file.with_suffix(".new")
        try:
            draft.write_text(json.dumps({"version": _VERSION, "panels": panels}))
            draft.replace(self._file)
        except OSError as error:
            log.warning("%s cannot be written: %s.", self._file, error.strerror)
