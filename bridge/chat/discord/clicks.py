"""A button that has just appeared, or moved, must not take a click that was meant for another.

Each reply scrolls the channel, so what is under the pointer changes between the two halves of a
double click, or just as someone presses. All times here are Discord's own, so a slow gateway or a
wrong clock on this machine makes no difference.
"""

from datetime import datetime, timedelta

import discord

SETTLE = timedelta(seconds=1)
"""Longer than the page's, since it includes the way to the person's screen and back."""


class ClickGuard:
    def __init__(self) -> None:
        self._last: dict[int, datetime] = {}
        """When each person last made a click that counted."""

    def is_stray(self, click: discord.Interaction, *, live: bool) -> bool:
        """`live` is for a panel, whose edits leave its buttons as and where they are."""
        assert click.message
        shown = click.message.created_at
        if not live:
            shown = click.message.edited_at or shown
        last = self._last.get(click.user.id, shown)
        return any(abs(click.created_at - moment) < SETTLE for moment in (shown, last))

    def count(self, click: discord.Interaction) -> None:
        self._last[click.user.id] = click.created_at
