"""`--http`: the page and the API, joined to a bridge."""

import errno
import logging
import os
import socket
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from ipaddress import ip_address
from pathlib import Path
from secrets import token_urlsafe
from typing import TYPE_CHECKING

from bridge.automation import Automation
from bridge.cli.common import Failure
from bridge.cli.options import Options
from bridge.cli.wiring import Bridge
from bridge.commands import Person, fold
from bridge.config import Secrets
from bridge.mcp.http import McpEndpoint
from bridge.store import Database
from bridge.web.address import Address, http_folder, keep_port, last_port, published, stored_token
from bridge.web.backend import Backend
from bridge.web.idempotency import MIGRATIONS
from bridge.web.server import serve

if TYPE_CHECKING:
    from bridge.sim import Simulation

log = logging.getLogger(__name__)

TOKEN = "PINTALK_API_TOKEN"


@asynccontextmanager
async def serve_http(bridge: Bridge, secrets: Secrets, options: Options) -> AsyncIterator[str]:
    """Listening when it yields the page's link."""
    config, simulated = bridge.conversation.config, bridge.simulator is not None
    async with AsyncExitStack() as stack:
        folder = http_folder(options.data)
        listener = stack.enter_context(_listen(options.http_host, options.http or 0, folder))
        url, exposed = _url(listener), not ip_address(listener.getsockname()[0]).is_loopback
        backend = Backend(
            bridge.conversation,
            _Schedule(bridge.automation),
            stack.enter_context(Database(folder, MIGRATIONS)),
            _Simulation(bridge.simulator, bridge) if bridge.simulator else None,
            bridge.upkeep.health,
        )
        send_key = token_urlsafe(32)
        try:
            # A page outlasts a restart of the simulator. A link to real pins ends with its run.
            page_key = stored_token(folder / "page-key") if simulated else token_urlsafe(18)
            keep_port(folder, listener.getsockname()[1])
            token, kept_in = _token(secrets, options)
            keys = {
                token: Person("api", "api", "API"),
                page_key: Person("api", "page", "page", owner=simulated),
                send_key: Person("api", "send", "send"),
            }
            stack.push_async_callback((mcp := McpEndpoint(url)).close)
            instance = await stack.enter_async_context(
                serve(backend, keys, listener, exposed=exposed, mounts={"/mcp": mcp})
            )
            path = config.path and config.path.resolve()
            address = Address(
                url=url, instance=instance, key=send_key, simulated=simulated, config=path
            )
            stack.enter_context(published(options.data, address))
        except OSError as error:
            raise Failure(f"Cannot write {error.filename}: {error.strerror}.") from None
        link = f"{url}/#key={page_key}"
        # A service's log is kept and passed around, so it gets no key to real pins.
        shown = link if simulated or sys.stderr.isatty() else f"{url}/ (it asks for the API token)"
        log.info("The page: %s\nThe API token is in %s.", shown, kept_in)
        if exposed:
            log.warning("Other machines can reach the page and the API, without encryption.")
        yield link


def _token(secrets: Secrets, options: Options) -> tuple[str, object]:
    """The API token, and where the user can find it. A simulator writes no `.env`."""
    if options.simulated and not secrets.get(TOKEN):
        path = http_folder(options.data) / "token"
        return stored_token(path), path
    token = secrets.ensure(TOKEN).strip()
    if not token:
        raise Failure(f"{TOKEN} holds only spaces. Remove it, and one will be generated.")
    return token, TOKEN if os.environ.get(TOKEN) else f"{secrets.path}, as {TOKEN}"


def _listen(host: str, port: int, folder: Path) -> socket.socket:
    """Where any port will do, the last one is tried first, since a page may still be open on it."""
    if not port and (last := last_port(folder)):
        with suppress(Failure):
            return _listen(host, last, folder)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        # An empty host would mean every network, as an unset shell variable must not.
        return socket.create_server((host.strip("[]") or "127.0.0.1", port), family=family)
    except (OSError, TypeError) as error:
        code = getattr(error, "errno", None)
        if code == errno.EADDRINUSE:
            message = f"Port {port} is in use. Stop what uses it, or choose another with --http."
        elif code == errno.EACCES:
            message = f"This user may not listen on port {port}. Choose another with --http."
        else:
            message = f"Cannot listen on {host}. Give --http-host an address of this machine."
        raise Failure(message) from None


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class _Schedule:
    def __init__(self, automation: Automation) -> None:
        self.agenda = automation.agenda
        self._automation = automation

    @property
    def paused(self) -> bool:
        return self._automation.paused

    @property
    def paused_until(self) -> float | None:
        return self._automation.paused_until

    def watch(self, changed: Callable[[], None]) -> Callable[[], None]:
        return self._automation.changed.connect(changed)


class _Simulation:
    def __init__(self, simulation: "Simulation", bridge: Bridge) -> None:
        self.pins, self.span, self.is_cut = simulation.pins, simulation.span, simulation.is_cut
        self.cut, self.mend, self.reboot = simulation.cut, simulation.mend, simulation.reboot
        self._simulation = simulation
        self._bridge = bridge

    async def set(self, device: str, measure: str | None, value: float | None) -> None:
        """The sensor is read at once: a slider that took seconds to show would seem broken."""
        self._simulation.set(device, measure, value)
        config = self._bridge.conversation.config
        name = config.device_names[fold(device)]
        if not (config.devices[name].via or self.is_cut(config.devices[name].board)):
            await self._bridge.fleet.read(name)
