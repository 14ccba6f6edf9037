"""What has to be set in Discord's developer portal, and what to say when it is not."""

import re
from collections.abc import Iterator

import discord

from bridge.config import Config

PORTAL = "the developer portal (https://discord.com/developers/applications)"
BAD_TOKEN = (
    f"Discord does not accept DISCORD_TOKEN. In {PORTAL}, open your application, go to Bot,"
    " press Reset Token, and put the new token in .env. The Client Secret and the Public Key"
    " are not the token."
)
NO_CONTENT = (
    "The Message Content intent is off, so the bot reads only mentions, direct messages and slash"
    f" commands. To be heard without a mention, open your application in {PORTAL}, go to Bot,"
    " switch on Message Content Intent under Privileged Gateway Intents, and restart pintalk."
)
PERMISSIONS = {
    "read_messages": "View Channel",
    "send_messages": "Send Messages",
    "send_messages_in_threads": "Send Messages in Threads",
    "read_message_history": "Read Message History",  # Discord wants it for any reply
    "attach_files": "Attach Files",
}


class DiscordError(Exception):
    """The bot cannot run until its owner changes something. The text says what."""


def read_token(token: str) -> str:
    token = token.strip().removeprefix("Bot ")
    # Anything else would fail as an HTTP header, in an error that might quote it.
    if not re.fullmatch(r"[!-~]+", token):
        raise DiscordError(BAD_TOKEN)
    return token


def invite_link(application: discord.AppInfo) -> str:
    permissions = discord.Permissions(**dict.fromkeys(PERMISSIONS, True))
    scopes = ("bot", "applications.commands")
    return discord.utils.oauth_url(application.id, permissions=permissions, scopes=scopes)


def owners_of(application: discord.AppInfo) -> tuple[int, ...]:
    """The owner, or a team's owner and then those members who could reset the token anyway."""
    team = application.team
    if team is None:
        return (application.owner.id,)
    members = [
        member.id
        for member in team.members
        if member.membership_state is discord.TeamMembershipState.accepted
        and member.role is not discord.TeamMemberRole.read_only
    ]
    return tuple(dict.fromkeys(filter(None, [team.owner_id, *members])))


def mistakes(client: discord.Client, config: Config) -> Iterator[str]:
    """What is wrong with the set-up, as far as a connected client can see."""
    application = client.application
    assert application
    if application.interactions_endpoint_url:
        yield (
            f"Slash commands and buttons go elsewhere. In {PORTAL}, go to General Information"
            " and clear Interactions Endpoint URL."
        )
    if not client.guilds:
        yield f"The bot is in no server yet. Invite it: {invite_link(application)}"
        if application.bot_require_code_grant:
            yield f"First, in {PORTAL}, go to Bot and switch off Requires OAuth2 Code Grant."
    elif not any(guild.unavailable for guild in client.guilds):
        yield from _channel_mistakes(client, config)
        roles = {str(role.id) for guild in client.guilds for role in guild.roles}
        for name, group in config.groups.items():
            for role in sorted(set(group.roles) - roles):
                yield f"groups.{name}: {role} is not a role in any server that the bot is in."
        yield from _ping_mistakes(client, config)


def _ping_mistakes(client: discord.Client, config: Config) -> Iterator[str]:
    names = {name for rule in config.rules.values() if rule.tell for name in rule.tell.ping}
    pinged = {role for name in names & config.groups.keys() for role in config.groups[name].roles}
    for guild in client.guilds:
        for role in (role for role in guild.roles if str(role.id) in pinged):
            if role.is_default():
                yield "An alert never pings @everyone. Give its group another role."
            elif not (role.mentionable or guild.me.guild_permissions.mention_everyone):
                yield (
                    f"An alert cannot ping the role {role.name}. In Server Settings, Roles, switch"
                    " on its Allow anyone to @mention this role."
                )


def _channel_mistakes(client: discord.Client, config: Config) -> Iterator[str]:
    keys = dict.fromkeys(config.discord.channels, "discord.channels")
    for name, rule in config.rules.items():
        if rule.tell and rule.tell.channel:
            keys.setdefault(rule.tell.channel, f"rules.{name}.tell.channel")
    for number, key in keys.items():
        channel = client.get_channel(int(number))
        if not isinstance(channel, discord.abc.GuildChannel | discord.Thread) or isinstance(
            channel, discord.CategoryChannel
        ):
            yield (
                f"{key}: {number} is not a channel in any server that the bot is in."
                " Right-click the channel and choose Copy Channel ID."
            )
            continue
        held = channel.permissions_for(channel.guild.me)
        if lacking := [title for name, title in PERMISSIONS.items() if not getattr(held, name)]:
            yield (
                f"In #{channel.name} the bot lacks {', '.join(lacking)}."
                " Give it that under Edit Channel, Permissions."
            )
