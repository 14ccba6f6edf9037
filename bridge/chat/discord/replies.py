"""A `Reply` as Discord messages: its pages, its charts, and the buttons of its question."""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any
from weakref import WeakValueDictionary

import discord
from discord.ui import Button, Select

from bridge.chat.charts import chart_title, png
from bridge.chat.discord.client import FAILURES
from bridge.chat.discord.delivery import Post, Way, deliver, send, view_of
from bridge.chat.discord.markdown import clip, paginate
from bridge.commands import Language, Note, Person, Plan
from bridge.conversation import Conversation, Reply
from bridge.conversation.controls import jobs_made

Edit = Callable[..., Awaitable[object]]
Spawn = Callable[[Coroutine[Any, Any, object]], object]

LOOK_EVERY = 1.0
"""Seconds between looks at whether a question is still open."""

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
        self._asked: set[str] = set()
        """The questions whose messages still show them as open."""
        self._lines: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def send(self, person: Person, reply: Reply, ways: Sequence[Way]) -> None:
        # One at a time for each person, so that the last reply is about the last command.
        async with self._lines.setdefault(person.id, asyncio.Lock()):
            pages = paginate(reply.body)
            view = self._question(reply) or self._cancel_buttons(reply)
            if len(pages) > 1 and self._is_list(reply):
                first = self._keep(pages)
                pages, view = [first.content], first.view
            charts = await self._charts(reply)
            for page in pages[:-1]:
                await deliver(Post(page), ways)
            post = Post(pages[-1], view, charts)
            if reply.prompt:
                await self._ask(person, reply, reply.prompt.token, post, ways)
            else:
                await deliver(post, ways)

    async def close_question(
        self, token: str, message: discord.Message, edit: Edit, language: Language
    ) -> None:
        """Take the buttons away, and say why. An earlier run's question is marked too."""
        self._asked.discard(token)
        closed = self._closed(language)
        with suppress(*FAILURES):
            await edit(content=message.content.removesuffix(closed) + closed, view=None)

    def stop_offer(self, language: Language) -> Post:
        words = self._conversation.wording.note(Note("discord_stop_offer"), language)
        return Post(paginate(words)[0], self._stop_button(language))

    def refusal(self, note: Note, language: Language) -> Post:
        return Post(paginate(f"✗ {self._conversation.wording.note(note, language)}")[0])

    def page(self, key: str, number: int) -> Post | None:
        pages = self._lists.get(key)
        return _page(key, pages, number) if pages else None

    async def _ask(
        self, person: Person, reply: Reply, token: str, post: Post, ways: Sequence[Way]
    ) -> None:
        """A question that is not shown at once is closed, or an "ok" could answer it unseen."""
        try:
            message = await send(post, ways)
        except FAILURES:
            self._conversation.dismiss(person)
            closed = post.content + self._closed(reply.language)
            await deliver(replace(post, content=closed, view=None), ways)
            return
        if message is None:
            self._conversation.dismiss(person)
        elif not _only_offers_stop(reply):
            self._asked.add(token)
            self._spawn(self._watch_question(token, message, reply.language))

    async def _watch_question(
        self, token: str, message: discord.Message, language: Language
    ) -> None:
        """It may be answered in words, voided by a stop, or run out of time."""
        while self._conversation.is_open(token):
            await asyncio.sleep(LOOK_EVERY)
        if token in self._asked:
            await self.close_question(token, message, message.edit, language)

    def _closed(self, language: Language) -> str:
        return f"\n-# {self._conversation.wording.note(Note('discord_closed'), language)}"

    def _stop_button(self, language: Language) -> discord.ui.View:
        """It is no answer to a question: anyone who may stop can press it, at any time."""
        label = self._conversation.wording.note(Note("discord_stop"), language)
        return view_of(Button(label=label, custom_id="stop", style=discord.ButtonStyle.danger))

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

    def _cancel_buttons(self, reply: Reply) -> discord.ui.View | None:
        def button(job: int) -> Button[Any]:
            label = self._conversation.wording.note(
                Note("discord_cancel_job", job=job), reply.language
            )
            return Button(label=label, custom_id=f"cancel:{job}")

        jobs = jobs_made(reply.result)[:_MOST_OPTIONS]
        return view_of(*map(button, jobs)) if jobs else None

    def _question(self, reply: Reply) -> discord.ui.View | None:
        if reply.prompt is None:
            return None
        prompt, wording, language = reply.prompt, self._conversation.wording, reply.language
        token = prompt.token
        if _only_offers_stop(reply):
            return self._stop_button(language)

        def button(label: Note, answer: str, style: discord.ButtonStyle) -> Button[Any]:
            text = wording.note(label, language)
            return Button(label=text, custom_id=f"{answer}:{token}", style=style)

        grey, green = discord.ButtonStyle.secondary, discord.ButtonStyle.success
        if reply.result.outcome == "confirm":
            return view_of(
                button(Note("discord_yes"), "yes", green), button(Note("discord_no"), "no", grey)
            )
        named = {c: x for c, x in zip(prompt.choices, prompt.labels, strict=True) if len(c) <= 100}
        if not named:
            return None
        cancel = Button[Any](label=prompt.dismissal, custom_id=f"no:{token}", style=grey)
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


def _only_offers_stop(reply: Reply) -> bool:
    steps = tuple(result.step for result in reply.result.steps)
    return len(steps) == 1 and Plan(steps, "").holds_stop
