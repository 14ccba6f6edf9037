"""The routes, and the server's life."""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from socket import socket
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from bridge.commands import Person
from bridge.web.access import HEADERS, Access
from bridge.web.backend import Backend, Simulation
from bridge.web.bodies import OnBoard, Sensed, read_body, validated
from bridge.web.endpoints import Endpoints
from bridge.web.idempotency import IdempotencyKeys
from bridge.web.openapi import openapi
from bridge.web.problem import Problem
from bridge.web.replies import readable
from bridge.web.stream import Stream
from bridge.web.views import Views

log = logging.getLogger(__name__)

GRACE = 1
"""Seconds that requests get to finish when the bridge ends."""

_STATIC = Path(__file__).with_name("static")
# Not `mimetypes`: some Windows registries call JavaScript text/plain, which a browser will not run.
_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}

Post = Callable[[web.Request, Person, dict[str, Any]], Awaitable[web.Response]]
Mount = Callable[[web.Request, Person], Awaitable[web.StreamResponse]]
"""Answers every method at one path, for a caller whose key has been checked."""


@asynccontextmanager
async def serve(
    backend: Backend,
    keys: Mapping[str, Person],
    listener: socket,
    *,
    exposed: bool,
    mounts: Mapping[str, Mount] | None = None,
) -> AsyncIterator[str]:
    """Serve on a bound socket. Yields the id by which `/health` tells this run from any other."""
    instance, views, idempotency = (
        secrets.token_hex(8),
        Views(backend),
        IdempotencyKeys(backend.store),
    )
    await idempotency.load()
    stream = Stream(backend, views, instance)
    site = _Site(backend, Access(keys, exposed=exposed), views, stream, instance)
    runner = web.AppRunner(
        site.application(Endpoints(backend, idempotency), mounts or {}),
        access_log=None,
        # aiohttp's complaints about a garbled request quote it, and it may hold the token.
        logger=logging.Logger("aiohttp", logging.CRITICAL),
        auto_decompress=False,
        handler_cancellation=True,
        shutdown_timeout=GRACE / 2,
    )
    await runner.setup()
    with stream.listening():
        accepting = asyncio.create_task(_accept(listener, runner))
        try:
            yield instance
        finally:
            accepting.cancel()
            await asyncio.wait([accepting])
            listener.close()
            stream.drop_readers()
            await runner.cleanup()
            await idempotency.close(GRACE)


async def _accept(listener: socket, runner: web.AppRunner) -> None:
    """In place of asyncio's server, which on Windows closes for good when one accept fails."""
    loop = asyncio.get_running_loop()
    listener.setblocking(False)
    assert runner.server
    while True:
        try:
            accepted, _ = await loop.sock_accept(listener)
        except OSError:  # the client has gone already, or this process is out of sockets
            await asyncio.sleep(0.1)
        else:
            with suppress(OSError):
                await loop.connect_accepted_socket(runner.server, accepted)


@dataclass(frozen=True)
class _Site:
    backend: Backend
    access: Access
    views: Views
    stream: Stream
    instance: str

    def application(self, endpoints: Endpoints, mounts: Mapping[str, Mount]) -> web.Application:
        app = web.Application(middlewares=[self._guard])
        app.on_response_prepare.append(_add_headers)
        app.add_routes(
            [
                web.get("/", _file(_STATIC / "index.html")),
                *(
                    web.get(f"/static/{path.name}", _file(path))
                    for path in _STATIC.iterdir()
                    if path.suffix in _TYPES
                ),
                web.get("/health", self._health),
                web.get("/v1/devices", self._devices),
                web.get("/v1/jobs", self._jobs),
                web.get("/v1/events", self.stream.serve, allow_head=False),
                web.get("/v1/openapi.json", self._openapi),
                self._post("/v1/messages", endpoints.message),
                self._post("/v1/commands", endpoints.commands),
                self._post("/v1/commands/{name}", endpoints.command),
                self._post("/v1/answers", endpoints.answer),
                self._route("GET", "/v1/replies/{key}", endpoints.reply),
                self._route("GET", "/v1/questions/{id}", endpoints.question),
                *(self._route("*", path, mount) for path, mount in mounts.items()),
                self._post("/v1/sim/{control:set|cut|mend|reboot}", self._control),
            ]
        )
        return app

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            self.access.check_source(request)
            if request.path not in ("/", "/health") and not request.path.startswith("/static/"):
                self.access.identify(request)
            return await handler(request)
        except Problem as problem:
            challenge = {"WWW-Authenticate": "Bearer"} if problem.status == 401 else {}
            return _error(problem.status, str(problem), challenge)
        except web.HTTPMethodNotAllowed as error:
            allowed = error.headers["Allow"]
            return _error(405, f"This path takes {allowed}.", {"Allow": allowed})
        except web.HTTPNotFound:
            return _error(404, "There is no such path. /v1/openapi.json describes the API.", {})
        except Exception:
            log.exception("An HTTP request failed")
            return _error(500, "The bridge failed. The request may have acted; see its log.", {})

    def _post(self, path: str, post: Post) -> web.RouteDef:
        async def handle(request: web.Request) -> web.Response:
            return await post(request, self.access.identify(request), await read_body(request))

        return web.post(path, handle)

    def _route(self, method: str, path: str, mount: Mount) -> web.RouteDef:
        async def handle(request: web.Request) -> web.StreamResponse:
            return await mount(request, self.access.identify(request))

        return web.route(method, path, handle)

    async def _health(self, request: web.Request) -> web.Response:
        return web.json_response({"status": "ok", "instance": self.instance})

    async def _devices(self, request: web.Request) -> web.Response:
        return web.json_response(self.views.devices(), dumps=readable)

    async def _jobs(self, request: web.Request) -> web.Response:
        return web.json_response(self.views.jobs(), dumps=readable)

    async def _openapi(self, request: web.Request) -> web.Response:
        url = request.query.get("server", f"{request.scheme}://{request.host}").rstrip("/")
        conversation = self.backend.conversation
        return web.json_response(openapi(conversation.catalog, conversation.config, url))

    async def _control(
        self, request: web.Request, caller: Person, body: dict[str, Any]
    ) -> web.Response:
        simulation = self.backend.simulation
        if simulation is None:
            raise Problem(404, "These boards are real, not simulated.")
        try:
            await _operate(simulation, request.match_info["control"], body)
        except ValueError as error:
            raise Problem(400, str(error)[:300]) from None
        self.stream.tell_boards()
        return web.json_response({"pins": simulation.pins()})


async def _operate(simulation: Simulation, control: str, body: dict[str, Any]) -> None:
    if control == "set":
        sensed = validated(Sensed, body)
        await simulation.set(sensed.device, sensed.measure, sensed.value)
    else:
        controls = {"cut": simulation.cut, "mend": simulation.mend, "reboot": simulation.reboot}
        await controls[control](validated(OnBoard, body).board)


def _file(path: Path) -> Handler:
    async def handle(request: web.Request) -> web.Response:
        return web.Response(text=path.read_text("utf-8"), content_type=_TYPES[path.suffix])

    return handle


def _error(status: int, message: str, headers: Mapping[str, str]) -> web.Response:
    return web.json_response({"error": message}, status=status, headers=headers)


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)
