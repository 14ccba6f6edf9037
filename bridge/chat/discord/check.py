"""For `check --live`: the token, the gateway and the servers. It posts and changes nothing."""

import asyncio
from collections.abc import Iterator

import discord

from bridge.chat.discord import portal
from bridge.chat.discord.client import CALL_WITHIN, FAILURES, Client, end, reason
from bridge.chat.discord.clock import DiscordClock
from bridge.commands import format_duration
from bridge.config import Config

Finding = tuple[bool, str]


async def check_discord(token: str, config: Config) -> list[Finding]:
    found: list[Finding] = []
    client = Client(DiscordClock(), content=False)
    try:
        await client.login(portal.read_token(token))
        found += _login_findings(client, config)
        await _reach_gateway(client)
        found.append((True, f"Discord's gateway answers. Servers: {len(client.guilds)}."))
        found += [(False, mistake) for mistake in portal.mistakes(client, config)]
    except (portal.DiscordError, discord.LoginFailure):
        found.append((False, portal.BAD_TOKEN))
    except FAILURES as error:
        part = "Discord's gateway, which brings the commands," if found else "Discord"
        found.append((False, f"{part} cannot be reached ({reason(error)})."))
    finally:
        await client.close()
    return found


def _login_findings(client: Client, config: Config) -> Iterator[Finding]:
    yield True, f"Discord accepts the token, for the bot {client.user}."
    flags = client.application_flags
    if flags.gateway_message_content or flags.gateway_message_content_limited:
        yield True, "The Message Content intent is on."
    else:
        yield not config.discord.channels, portal.NO_CONTENT
    if error := client.clock.error:
        out = f"{format_duration(abs(error))} {'fast' if error > 0 else 'slow'}"
        yield False, f"This machine's clock is {out}, so jobs would run at the wrong time."


async def _reach_gateway(client: Client) -> None:
    connected = asyncio.create_task(client.connect(reconnect=False))
    ready = asyncio.create_task(client.wait_until_ready())
    try:
        await asyncio.wait(
            [connected, ready], timeout=CALL_WITHIN, return_when=asyncio.FIRST_COMPLETED
        )
        if connected.done():
            connected.result()
        if not ready.done():
            raise TimeoutError
    finally:
        await end(connected, ready)
