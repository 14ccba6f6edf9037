"""Getting a message to a person. What has been done must be told, whichever way is left."""

import asyncio
import io
import logging
import secrets
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import discord

from bridge.chat.discord.client import CALL_WITHIN, FAILURES, is_final, reason

RETRY_AFTER = (1, 5, 20, 60)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Post:
    content: str
    """Already escaped, and short enough."""
    view: discord.ui.View | None = None
    charts: Sequence[bytes] = ()
    pings: discord.AllowedMentions | None = None
    """Without it, no mention in the content alerts anyone."""
    nonce: str = field(default_factory=lambda: secrets.token_hex(12))
    """By this Discord knows a second attempt from a second message."""

    def arguments(self, files: str = "files") -> dict[str, Any]:
        given: dict[str, Any] = {"content": self.content}
        if self.view:
            given["view"] = self.view
        if self.pings:
            given["allowed_mentions"] = self.pings
        if self.charts:
            given[files] = [
                discord.File(io.BytesIO(png), f"chart{number}.png")
                for number, png in enumerate(self.charts, 1)
            ]
        return given


Way = Callable[[Post], Awaitable[discord.Message]]


def view_of(*items: discord.ui.Item[Any]) -> discord.ui.View:
    """Components that discord.py will not keep or time out: clicks are found by `custom_id`."""
    view = discord.ui.View(timeout=None)
    for item in items:
        view.add_item(item)
    view.stop()
    return view


def to(channel: discord.abc.Messageable) -> Way:
    return lambda post: channel.send(**post.arguments(), nonce=post.nonce)


def in_reply_to(message: discord.Message) -> list[Way]:
    """Each way needs fewer permissions than the one before."""
    reference = message.to_reference(fail_if_not_exists=False)
    return [
        lambda post: message.channel.send(
            **post.arguments(), nonce=post.nonce, reference=reference
        ),
        to(message.channel),
        lambda post: to(message.channel)(replace(post, charts=())),
        to(message.author),
    ]


def in_answer_to(interaction: discord.Interaction, *, private: bool) -> list[Way]:
    """For an interaction that has been deferred, or whose defer has failed."""
    placeholder = (
        interaction.response.type is discord.InteractionResponseType.deferred_channel_message
    )

    async def answer(post: Post) -> discord.Message:
        nonlocal placeholder
        if not placeholder:
            return await interaction.followup.send(**post.arguments(), ephemeral=private, wait=True)
        message = await interaction.edit_original_response(**post.arguments("attachments"))
        placeholder = False
        return message

    ways: list[Way] = [answer] if interaction.response.is_done() else []
    if interaction.channel_id and not private:
        ways.append(to(interaction.client.get_partial_messageable(interaction.channel_id)))
    return [*ways, to(interaction.user)]


async def send(post: Post, ways: Sequence[Way]) -> discord.Message | None:
    """By the first way that Discord allows, or None. An outage is raised."""
    for way in ways:
        try:
            async with asyncio.timeout(CALL_WITHIN):
                return await way(post)
        except discord.HTTPException as error:
            if not is_final(error):
                raise
            log.warning("Discord refused a message (%s).", reason(error))
    return None


async def deliver(post: Post, ways: Sequence[Way]) -> discord.Message | None:
    """`send`, sitting out a short outage."""
    for pause in (0, *RETRY_AFTER):
        await asyncio.sleep(pause)
        try:
            return await send(post, ways)
        except FAILURES as error:
            why = reason(error)
    log.warning("A reply did not reach Discord (%s): %r", why, post.content)
    return None
