"""discord.py's client as both the bot and the check need it, and the ways in which it fails."""

import asyncio
import logging
from datetime import date
from typing import Any

import aiohttp
import discord

from bridge.chat.discord.clock import DiscordClock
from bridge.trust import tls_context

FAILURES = (discord.DiscordException, aiohttp.ClientError, OSError)
"""All that a call to Discord can raise. A `TimeoutError` is an `OSError`."""
GUILDS_WITHIN = 2.0
CALL_WITHIN = 30

_OUT_OF_DATE = (9, 10)
"""OpenSSL's codes for a certificate that is not yet valid, and for one that has expired."""

# The first two would mislead, since voice messages need neither library. The last comes with a
# traceback for each attempt, and an outage is reported in our own words.
_NOISE = ("PyNaCl is not installed", "davey is not installed", "Attempting a reconnect")
logging.getLogger("discord.client").addFilter(lambda line: not str(line.msg).startswith(_NOISE))


class Client(discord.Client):
    def __init__(self, clock: DiscordClock, *, content: bool) -> None:
        super().__init__(
            intents=discord.Intents(guilds=True, messages=True, message_content=content),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            guild_ready_timeout=GUILDS_WITHIN,
            http_trace=clock.trace,
            connector=aiohttp.TCPConnector(ssl=tls_context(), limit=0),
        )
        self.clock = clock
        self.leaving = False

    def dispatch(self, event: str, /, *args: object, **kwargs: object) -> None:
        """Once it is leaving, nothing new begins. discord.py would go on, and then crash."""
        if not self.leaving:
            super().dispatch(event, *args, **kwargs)

    async def login(self, token: str) -> None:
        async with asyncio.timeout(CALL_WITHIN):
            await super().login(token)

    async def close(self) -> None:
        self.leaving = True
        if not self.is_closed():
            await super().close()
        await self.http.close()  # also if discord.py's own closing was cut short


async def end(*tasks: asyncio.Task[Any]) -> None:
    """Cancel until it takes: on Python 3.11, discord.py's `wait_for` can swallow a cancellation."""
    while running := [task for task in tasks if task.cancel()]:
        await asyncio.wait(running, timeout=0.1)
    await asyncio.gather(*tasks, return_exceptions=True)  # or asyncio would log how they failed


def is_final(error: Exception) -> bool:
    """Whether Discord has said no, so that asking again would be of no use."""
    return isinstance(error, discord.HTTPException) and error.status < 500 and error.status != 429


def reason(error: BaseException) -> str:
    """A failure in a few words. Never its repr or its URL: either can hold a token."""
    match error:
        case aiohttp.ClientConnectorCertificateError(certificate_error=cause):
            if getattr(cause, "verify_code", None) in _OUT_OF_DATE:
                return f"its certificate is not valid today; is the date, {date.today()}, right?"
            return f"its certificate is not trusted: {getattr(cause, 'verify_message', cause)}"
        case discord.HTTPException() if error.code:
            return f"HTTP {error.status}, {error.text[:200]}"
        case discord.HTTPException() | aiohttp.ClientResponseError():
            return f"HTTP {error.status}"
        case discord.ConnectionClosed():
            return f"the gateway closed with code {error.code}"
        case TimeoutError():
            return "no answer"
        case OSError() if error.strerror:
            return error.strerror
    return type(error).__name__
