"""A `Reply` as Discord messages: its pages, its charts, and the buttons of its question."""

import asyncio
import logging
import secrets
from collections.abc import Callable, Coroutine, Sequence
from contextlib import suppress
from typing import Any
from weakref import WeakValueDictionary

import discord
from discord.ui import Button, Select

from bridge.chat.charts import chart_title, png
from bridge.chat.discord.client import FAILURES
from bridge.chat.discord.delivery import Post, Way, deliver, view_of
from bridge.chat.discord.markdown import clip, paginate
from bridge.commands import Language, Note, Person
from bridge.conversation import Conversation, Reply
from bridge.conversation.pending import ANSWER_WITHIN

Spawn = Callable[[Coroutine[Any, Any, object]], object]

_LISTS_KEPT = 100
_MOST_BUTTONS = 4
_LONGEST_IN_BUTTON = 70
_MOST_OPTIONS = 25
_MOST_FILES = 10

log = logging.getLogger(__name__)


class Replies:
    def __init__(self, conversation: Conversation, spawn: Spawn) -> None:
        self._conversation = conversation
        self._spawn = spawn
        self._lists: dict[str, list[str]] = {}
        self._lines: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def send(self, person: Person, reply: Reply, ways: Sequence[Way]) -> None:
        # One at a time for each person, so that the last reply is about the last command.
        async with self._lines.setdefault(person.id, asyncio.Lock()):
            pages = paginate(reply.body)
            view = self._question(reply)
            if len(pages) > 1 and self._is_list(reply):
                first = self._keep(pages)
                pages, view = [first.content], first.view
            charts = await self._charts(reply)
            for page in pages[:-1]:
                await deliver(Post(page), ways)
            message = await deliver(Post(pages[-1], view, charts), ways)
        if message and reply.prompt:
            self._spawn(_take_buttons_later(message))

    def refusal(self, note: Note, language: Language) -> Post:
        return Post(paginate(f"✗ {self._conversation.wording.note(note, language)}")[0])

    def page(self, key: str, number: int) -> Post | None:
        pages = self._lists.get(key)
        return _page(key, pages, number) if pages else None

    def _is_list(self, reply: Reply) -> bool:
        """What was done, or is about to be, is never put behind a button."""
        catalog = self._conversation.catalog
        effects = {catalog[result.step.command].effect for result in reply.result.steps}
        return effects == {"reads"} and not reply.prompt

    def _keep(self, pages: list[str]) -> Post:
        key = secrets.token_hex(6)
        self._lists[key] = pages
        if len(self._lists) > _LISTS_KEPT:
            del self._lists[next(iter(self._lists))]
        return _page(key, pages, 0)

    async def _charts(self, reply: Reply) -> list[bytes]:
        config, wording = self._conversation.config, self._conversation.wording
        charts = []
        for series in [step.series for step in reply.result.steps if step.series][:_MOST_FILES]:
            titles = [chart_title(each, wording, reply.language) for each in series]
            try:
                drawn = await asyncio.to_thread(png, series, config.zone, reply.language, titles)
            except Exception:  # the words may report a move, and must still go
                log.exception("A chart could not be drawn")
            else:
                charts.append(drawn)
        return charts

    def _question(self, reply: Reply) -> discord.ui.View | None:
        if reply.prompt is None:
            return None
        token, choices = reply.prompt.token, reply.prompt.choices
        wording, language = self._conversation.wording, reply.language

        def button(label: Note, answer: str, style: discord.ButtonStyle) -> Button[Any]:
            text = wording.note(label, language)
            return Button(label=text, custom_id=f"{answer}:{token}", style=style)

        grey, green = discord.ButtonStyle.secondary, discord.ButtonStyle.success
        if reply.result.outcome == "confirm":
            return view_of(
                button(Note("discord_yes"), "yes", green), button(Note("discord_no"), "no", grey)
            )
        named = {c: wording.device(c, language) for c in choices if len(c) <= 100}
        if not named:
            return None
        cancel = button(Note("discord_cancel"), "no", grey)
        if len(named) <= _MOST_BUTTONS and max(map(len, named)) <= _LONGEST_IN_BUTTON:
            blue = discord.ButtonStyle.primary
            picks: list[Button[Any]] = [
                Button(label=clip(label, 80), custom_id=f"pick:{token}:{choice}", style=blue)
                for choice, label in named.items()
            ]
            return view_of(*picks, cancel)
        options = [discord.SelectOption(label=clip(named[c], 100), value=c) for c in named]
        return view_of(Select(custom_id=f"pick:{token}", options=options[:_MOST_OPTIONS]), cancel)


def _page(key: str, pages: list[str], number: int) -> Post:
    def turn(label: str, to: int) -> Button[Any]:
        return Button(label=label, custom_id=f"page:{key}:{to}", disabled=not 0 <= to < len(pages))

    content = f"{pages[number]}\n-# {number + 1}/{len(pages)}"
    return Post(content, view_of(turn("◀", number - 1), turn("▶", number + 1)))


async def _take_buttons_later(message: discord.Message) -> None:
    await asyncio.sleep(ANSWER_WITHIN)
    with suppress(*FAILURES):
        await message.edit(view=None)
