"""`/mcp`: the SDK's ASGI application, behind the bridge's own server and its token."""

import asyncio
import logging
from collections.abc import MutableMapping
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any

from aiohttp import web

from bridge.commands import MAX_BODY, Person
from bridge.mcp import NOT_INSTALLED, is_installed
from bridge.web.address import Address
from bridge.web.client import Client
from bridge.web.problem import Problem

if TYPE_CHECKING:
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

MAX_SESSIONS = 200


class McpEndpoint:
    """`url` is where this very server listens."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._running: asyncio.Task[None] | None = None
        self._serving: set[asyncio.Task[None]] = set()
        self._manager: asyncio.Future[StreamableHTTPSessionManager] = asyncio.Future()

    async def close(self) -> None:
        if self._running:
            for task in (tasks := [self._running, *self._serving]):
                task.cancel()
            await asyncio.wait(tasks)

    async def __call__(self, request: web.Request, caller: Person) -> web.StreamResponse:
        if not is_installed():
            raise Problem(501, NOT_INSTALLED)
        self._running = self._running or asyncio.create_task(self._run())
        manager = await asyncio.shield(self._manager)
        response, body_ended, left = web.StreamResponse(), False, asyncio.Event()

        async def receive() -> dict[str, Any]:
            nonlocal body_ended
            if body_ended:
                await left.wait()
                return {"type": "http.disconnect"}
            part = await request.content.readany()
            body_ended = not part
            return {"type": "http.request", "body": part, "more_body": bool(part)}

        async def send(message: MutableMapping[str, Any]) -> None:
            with suppress(ConnectionError):
                if message["type"] == "http.response.start":
                    response.set_status(message["status"])
                    response.headers.extend((k.decode(), v.decode()) for k, v in message["headers"])
                    await response.prepare(request)
                elif not left.is_set():
                    await response.write(message.get("body", b""))

        scope = {
            "type": "http",
            "method": request.method,
            "path": request.path,
            "query_string": b"",
            "headers": [(name.lower(), value) for name, value in request.raw_headers],
        }
        self._serving.add(
            serving := asyncio.create_task(manager.handle_request(scope, receive, send))
        )
        serving.add_done_callback(self._serving.discard)
        try:
            # aiohttp cancels a handler whose client has left. ASGI wants to be told instead.
            await asyncio.shield(serving)
        finally:
            left.set()
        return response

    async def _run(self) -> None:
        try:
            # It takes a second, for which no stop may be held up.
            server = await asyncio.to_thread(import_module, "bridge.mcp.server")
            from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
        except ImportError:
            self._manager.set_exception(Problem(501, NOT_INSTALLED))
            return
        logging.getLogger("mcp").setLevel(logging.ERROR)  # it warns of each stray request
        manager = StreamableHTTPSessionManager(
            server.mcp_server(self._client),
            max_request_body_size=MAX_BODY,
            max_sessions=MAX_SESSIONS,
        )
        async with manager.run():
            self._manager.set_result(manager)
            await asyncio.Future()

    def _client(self, context: Any) -> Client:
        """With the caller's own key, and so its permissions."""
        key = context.request.headers["authorization"].partition(" ")[2].strip()
        return Client(Address(url=self._url, key=key, instance="", simulated=False, config=None))
