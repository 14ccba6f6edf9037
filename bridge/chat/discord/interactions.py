"""Slash commands, their completions, and clicks.

Discord wants a first answer within three seconds, and otherwise tells the person that it failed.
So each is deferred first, and only a stop or a switch-off is carried out unless that has worked.
The conversation waits for the defer with the person's place in line already taken, so that neither
a later command nor a stop can slip past unnoticed.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import discord
from discord.app_commands import Choice

from bridge.chat.discord.authorization import Authorizer
from bridge.chat.discord.cards import STOP
from bridge.chat.discord.clicks import ClickGuard
from bridge.chat.discord.client import FAILURES, Client, reason
from bridge.chat.discord.delivery import Way, deliver, in_answer_to
from bridge.chat.discord.markdown import clip
from bridge.chat.discord.panels import Panels
from bridge.chat.discord.replies import Replies
from bridge.chat.discord.slash import (
    LONGEST_TEXT,
    MOST_OPTIONS,
    SUBCOMMAND,
    SlashCommands,
    is_offerable,
)
from bridge.commands import Language, Note, Param, Person, Plan, Step, fold, format_typed
from bridge.commands.arguments import Text
from bridge.conversation import Conversation, Reply

DEFER_WITHIN = 5
MOST_CARDS = 5

_ROOM = Param("room", Text("room"))

log = logging.getLogger(__name__)


class _NotDeferred(Exception):
    pass


@dataclass(frozen=True)
class _Use:
    """One interaction, and who it is from."""

    interaction: discord.Interaction
    data: dict[str, Any]
    person: Person
    language: Language

    def command(self) -> tuple[str, list[dict[str, Any]]]:
        name, options = self.data["name"], self.data.get("options", [])
        if options and options[0]["type"] == SUBCOMMAND:
            return f"{name} {options[0]['name']}", options[0].get("options", [])
        return name, options

    async def defer(self, *, private: bool = False, thinking: bool = True) -> None:
        try:
            async with asyncio.timeout(DEFER_WITHIN):
                await self.interaction.response.defer(ephemeral=private, thinking=thinking)
        except FAILURES as error:
            raise _NotDeferred(reason(error)) from None

    def ways(self, *, private: bool = False) -> list[Way]:
        return in_answer_to(self.interaction, private=private)


class Interactions:
    def __init__(
        self,
        client: Client,
        conversation: Conversation,
        authorizer: Authorizer,
        replies: Replies,
        panels: Panels,
    ) -> None:
        self.slash = SlashCommands(conversation)
        self._client = client
        self._conversation = conversation
        self._authorizer = authorizer
        self._replies = replies
        self._panels = panels
        self._clicks = ClickGuard()

    async def handle(self, interaction: discord.Interaction) -> None:
        person = self._authorizer.person(interaction.user, interaction.channel_id)
        japanese = interaction.locale is discord.Locale.japanese
        language = "ja" if japanese else self._conversation.config.language
        use = _Use(interaction, dict(interaction.data or {}), person, language)
        try:
            if interaction.type is discord.InteractionType.autocomplete:
                choices = await self._completions(use) if self._authorizer.allows(person) else []
                with suppress(*FAILURES):  # the person has typed on
                    await interaction.response.autocomplete(choices)
            elif not self._authorizer.allows(person):
                in_server = interaction.guild_id is not None
                await self._refuse(use, self._authorizer.turn_away(person, in_server=in_server))
            elif self._authorizer.is_new(interaction.id):
                await (self._click(use) if "custom_id" in use.data else self._command(use))
        except _NotDeferred as error:
            log.warning("A command was not run, since Discord had given up on it (%s).", error)

    async def _command(self, use: _Use) -> None:
        name, options = use.command()
        args = {option["name"]: option["value"] for option in options}
        if name == "say":
            say = partial(self._conversation.say, use.person, args["text"], prefers=use.language)
            await self._run(use, say, args["text"])
        elif name == "panel":
            await self._post_panel(use, args.get("room"))
        elif name in self.slash.commands:
            await self._submit(use, Step(self.slash.commands[name].name, args))
        else:
            await self._refuse(use, Note("discord_out_of_date"))

    async def _click(self, use: _Use) -> None:
        button = use.data["custom_id"].split(":", 2)
        stray = self._clicks.is_stray(use.interaction, live=button[0] == "panel")
        if stray and not self._is_always_safe(button):
            return await self._refuse(use, Note("discord_stray_click"))
        self._clicks.count(use.interaction)
        match button:
            case ["panel", card, action] if action in self._panels.cards.steps:
                assert use.interaction.message
                self._panels.watch(use.interaction.message, card)
                # The panel shows everyone the result. A stop is news for the whole channel.
                await self._submit(use, self._panels.cards.steps[action], private=action != STOP)
            case ["stop"]:
                await self._submit(use, Step("stop"))
            case ["cancel", job]:
                await self._submit(use, Step("cancel", {"job": int(job)}))
            case ["yes" | "no" as answer, token]:
                await self._respond(use, token, answer == "yes")
            case ["pick", token, *choice]:
                await self._respond(use, token, (choice or use.data["values"])[0])
            case ["page", key, number] if page := self._replies.page(key, int(number)):
                with suppress(*FAILURES):
                    await use.interaction.response.edit_message(**page.arguments())
            case _:
                await self._refuse(use, Note("discord_out_of_date"))
        return None

    def _is_always_safe(self, button: list[str]) -> bool:
        """A stop and a switch-off are never turned away, and turning a page moves nothing."""
        if button[0] == "panel" and (step := self._panels.cards.steps.get(button[-1])):
            return self._conversation.is_urgent(Plan((step,), "exact"))
        return button[0] in ("stop", "page")

    async def _submit(self, use: _Use, step: Step, *, private: bool = False) -> None:
        plan = Plan((step,), "exact", text=format_typed(self._conversation.catalog, step))
        submit = partial(self._conversation.submit, use.person, plan, language=use.language)
        await self._run(use, submit, plan, private=private)

    async def _run(
        self,
        use: _Use,
        ask: Callable[..., Awaitable[Reply]],
        message: str | Plan,
        *,
        private: bool = False,
    ) -> None:
        conversation, age = self._conversation, self._client.clock.age(use.interaction.id)
        limit = self._authorizer.count(use.person)
        if conversation.is_urgent(message):
            stops = conversation.holds_stop(message) if isinstance(message, str) else False
            deferring = asyncio.create_task(use.defer(private=private))
            reply = await ask(age=age, stop_only=stops and limit is not None)
            with suppress(_NotDeferred):
                await deferring
        elif limit:
            return await self._refuse(use, limit)
        else:
            reply = await ask(age=age, ready=use.defer(private=private))
        return await self._replies.send(use.person, reply, use.ways(private=private))

    async def _respond(self, use: _Use, token: str, answer: bool | str) -> None:
        """The result is a new message, so that a second click can never write over it."""
        interaction = use.interaction
        age = self._client.clock.age(interaction.id)
        ready = use.defer(thinking=False)
        reply = await self._conversation.respond(use.person, token, answer, age=age, ready=ready)
        intruding = reply.result.notes == (Note("not_your_question"),)
        void = intruding or reply.result.notes == (Note("question_expired"),)
        private = void or bool(interaction.message and interaction.message.flags.ephemeral)
        await self._replies.send(use.person, reply, use.ways(private=private))
        if not intruding and interaction.message:
            edit = interaction.edit_original_response
            await self._replies.close_question(token, interaction.message, edit, reply.language)

    async def _post_panel(self, use: _Use, said: str | None) -> None:
        room = self._conversation.config.room_names.get(fold(said or ""))
        if said and not room:
            return await self._refuse(use, Note("discord_no_room", name=said[:40]))
        if note := self._authorizer.count(use.person):
            return await self._refuse(use, note)
        await use.defer()
        cards, ways = self._panels.cards.by_room[room], use.ways()
        for card in cards[:MOST_CARDS]:
            if message := await deliver(self._panels.post(card), ways):
                self._panels.watch(message, card.key)
        if len(cards) > MOST_CARDS:
            await deliver(self._replies.refusal(Note("discord_panel_full"), use.language), ways)
        return None

    async def _completions(self, use: _Use) -> list[Choice[str]]:
        name, options = use.command()
        focused = next(option for option in options if option.get("focused"))
        command = self.slash.commands.get(name)
        param = command.params.get(focused["name"]) if command else _ROOM
        config = self._conversation.config
        if param is None or (command and not config.permits(use.person, command.allow or None)):
            return []
        args = {option["name"]: option["value"] for option in options}
        typed = fold(str(focused["value"]))
        if command is None:
            values = [room for said, room in config.room_names.items() if typed in said]
        elif listed := param.type.schema().get("enum"):
            values = [option for option in listed if typed in fold(option)]
        else:
            values = await self._conversation.completions(param, str(focused["value"]), args)
        labels = {value: value for value in values if is_offerable(value)}
        if command and command.target and param.name == "device":
            labels = {
                device: self._label(device, use.language)
                for device in labels
                if config.devices[device].accepts(command)
                and (
                    command.effect == "reads"
                    or config.permits(use.person, config.devices[device].allow)
                )
            }
        return [Choice(name=labels[value], value=value) for value in list(labels)[:MOST_OPTIONS]]

    def _label(self, device: str, language: Language) -> str:
        alias = self._conversation.wording.device(device, language)
        return alias if fold(alias) == fold(device) else clip(f"{alias} ({device})", LONGEST_TEXT)

    async def _refuse(self, use: _Use, note: Note) -> None:
        """Seen by that person alone."""
        content = self._replies.refusal(note, use.language).content
        with suppress(*FAILURES):
            await use.interaction.response.send_message(content, ephemeral=True)
