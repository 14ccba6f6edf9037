"""HTTP to a model's server. Every failure leaves here as a `Passed` that names the fix."""

import json
import logging
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx

from bridge.commands import Note
from bridge.config import ConfigError, Secrets
from bridge.routers.models.answer import check_size
from bridge.routers.router import Passed
from bridge.trust import tls_context

log = logging.getLogger(__name__)

_MAX_TRANSFER = 8 * 1024 * 1024
"""Far above the limit on an answer, since a stream wraps each token in some 250 bytes."""
_MODEL_SETUP = ("provider_not_initialize", "model_currently_not_support")
_QUOTA = ("provider_quota_exceeded", "rate_limit_error", "insufficient_quota")
_WRONG_APP = ("app_unavailable", "not_chat_app", "not_workflow_app", "agent_not_published")


class Rejected(Passed):
    """The server found fault with the request itself."""


class Server:
    def __init__(self, title: str, prefix: str, default_url: str, secrets: Secrets) -> None:
        self.title = title
        self._url_setting, self._key_setting = f"{prefix}_BASE_URL", f"{prefix}_API_KEY"
        self._key = (secrets.get(self._key_setting) or "").strip()
        if not (self._key.isascii() and self._key.isprintable()) or " " in self._key:
            raise ConfigError(f"{self._key_setting} holds a space or an odd character.")
        url = web_address(self._url_setting, secrets.get(self._url_setting) or default_url)
        headers = {"Accept-Encoding": "identity"}  # so that the size limit is on what arrives
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        self._client = httpx.AsyncClient(
            base_url=url,
            headers=headers,
            verify=tls_context(),
            timeout=None,  # the router keeps one deadline for the whole exchange
            trust_env=url.host not in ("localhost", "127.0.0.1", "::1"),  # no proxy for those
        )

    async def close(self) -> None:
        await self._client.aclose()

    async def fetch(self, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        """GET, or POST the body, and read one JSON object."""
        async with self._open(path, body) as response:
            found = _object(await _read(response))
        if found is None:
            raise self.not_the_api()
        return found

    async def events(self, path: str, body: dict[str, Any]) -> AsyncGenerator[dict[str, Any]]:
        """POST the body, and read the JSON object on each `data:` line of the response."""
        async with self._open(path, body) as response:
            async for line in _lines(response):
                if line.startswith(b"data:") and (data := line[5:].strip()):
                    if (event := _object(data)) is None:
                        # Skipping it could leave text that still parses, less a piece.
                        raise Passed(Note("model_cut"))
                    yield event

    @asynccontextmanager
    async def _open(self, path: str, body: dict[str, Any] | None) -> AsyncIterator[httpx.Response]:
        method = "GET" if body is None else "POST"
        try:
            async with self._client.stream(method, path, json=body) as response:
                if not response.is_success:
                    raise self.failure(response.status_code, _object(await _read(response)) or {})
                yield response
        except (httpx.ConnectError, httpx.ProxyError) as error:
            self.log(error)
            note = Note("model_unreachable", server=self.title, setting=self._url_setting)
            raise Passed(note) from None
        except httpx.HTTPError as error:
            self.log(repr(error))
            raise Passed(Note("model_cut")) from None

    def not_the_api(self) -> Passed:
        return Passed(Note("model_wrong_url", server=self.title, setting=self._url_setting))

    def failure(self, status: object, body: dict[str, Any]) -> Passed:
        """For an HTTP error or an `error` event. The server's own words go only to the log."""
        error = body.get("error", body)
        code = error.get("code") if isinstance(error, dict) else None
        self.log(f"{status} {error or ''}")
        server = self.title
        if code in _QUOTA:
            return Passed(Note("model_quota", server=server))
        if code in _MODEL_SETUP:
            return Passed(Note("dify_no_model"))
        if code in _WRONG_APP or "not published" in str(error).lower():
            return Passed(Note("dify_unpublished"))
        match status:
            case 401:
                return Passed(Note("model_bad_key", server=server, setting=self._key_setting))
            case 403:
                return Passed(Note("model_forbidden", server=server))
            case 404 if "error" in body and "model" in str(error):
                return Passed(Note("openai_unknown_model"))
            case 301 | 302 | 303 | 307 | 308 | 404 | 405:
                return self.not_the_api()
            case 429:
                return Passed(Note("model_busy", server=server))
            case 400 | 422:
                return Rejected(Note("model_rejected", server=server))
            case int():
                return Passed(Note("model_server_error", server=server, status=status))
        return Passed(Note("model_rejected", server=server))

    def log(self, detail: object) -> None:
        text = str(detail).replace(self._key, "***") if self._key else str(detail)
        log.warning("%s: %.500r", self.title, text)


def web_address(name: str, text: str) -> httpx.URL:
    """The URL that the user gave as `name`. An error does not repeat it: it may hold a password."""
    try:
        url = httpx.URL(text.strip())
        if url.scheme in ("http", "https") and url.host and 0 < (url.port or 80) < 65536:
            return url
    except httpx.InvalidURL:
        pass
    raise ConfigError(f"{name} must be a web address that starts with http:// or https://.")


async def _chunks(response: httpx.Response) -> AsyncIterator[bytes]:
    size = 0
    async for chunk in response.aiter_bytes():
        check_size(size := size + len(chunk), _MAX_TRANSFER)
        yield chunk


async def _read(response: httpx.Response) -> bytes:
    return b"".join([chunk async for chunk in _chunks(response)])


async def _lines(response: httpx.Response) -> AsyncIterator[bytes]:
    """Not `aiter_lines`, which also breaks at U+2028: Dify leaves that unescaped in its JSON."""
    pending: list[bytes] = []
    async for chunk in _chunks(response):
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            yield b"".join([*pending, end])
            pending.clear()
        pending.append(rest)
    yield b"".join(pending)


def _object(data: bytes) -> dict[str, Any] | None:
    try:
        found = json.loads(data)
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def dig(value: Any, *path: str | int) -> Any:
    """What lies at that path in a server's JSON, or None if it has another shape."""
    try:
        for key in path:
            value = value[key]
    except (LookupError, TypeError):
        return None
    return value
