"""Putting a bridge's devices on the broker that Home Assistant uses."""

import logging
import secrets as random
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bridge.boards.transport import outside_client
from bridge.cli.common import on_broker
from bridge.cli.wiring import Bridge
from bridge.config import Secrets
from bridge.homeassistant import HomeAssistant, status_topic

log = logging.getLogger(__name__)


@asynccontextmanager
async def serve_homeassistant(
    bridge: Bridge, secrets: Secrets, broker: str | None
) -> AsyncIterator[None]:
    """A simulation goes only to the `broker` that was named for it, never to the file's."""
    simulated = bridge.simulator is not None
    if simulated and broker is None:
        log.info("Home Assistant sees a simulation only if you name its broker with --broker.")
        yield
        return
    setting = "simulated_" * simulated + "homeassistant_node"
    if not (number := await bridge.database.setting(setting)):
        await bridge.database.set_setting(setting, number := random.randbits(32) + 1)
    node = f"pintalk{'-sim' * simulated}-{number:x}"
    config = on_broker(bridge.engine.config, broker)
    client = outside_client(config, secrets, will=(status_topic(node), "offline"))
    link = HomeAssistant(bridge.conversation, client, node, simulated=simulated)
    link.start()
    try:
        yield
    finally:
        link.close()
        await client.close()
