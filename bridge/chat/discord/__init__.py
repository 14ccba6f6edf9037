"""The Discord bot: messages, voice messages, slash commands, buttons, panels and notices."""

from bridge.chat.discord.check import check_discord
from bridge.chat.discord.portal import DiscordError
from bridge.chat.discord.run import run_bot

__all__ = ["DiscordError", "check_discord", "run_bot"]
