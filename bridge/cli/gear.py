"""Joining other makers' gear to the user's broker, or to the simulator's fakes."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING

from bridge.boards import Fleet
from bridge.config import Config, Secrets
from bridge.conversation import Wording
from bridge.devices.broker import Broker
from bridge.gear import GearFleet
from bridge.store import Database

if TYPE_CHECKING:
    from bridge.sim import Simulation


@asynccontextmanager
async def open_gear(
    config: Config,
    secrets: Secrets,
    database: Database,
    fleet: Fleet,
    simulator: "Simulation | None",
) -> AsyncIterator[GearFleet]:
    """The broker is connected to only once some gear listens on it."""
    async with AsyncExitStack() as stack:
        broker: Broker | None = None
        if simulator:
            broker = simulator.gear.broker
        elif config.mqtt.url:
            from bridge.boards.transport import outside_client

            broker = outside_client(config, secrets)
            stack.push_async_callback(broker.close)
        stand_in = simulator.gear.stand_in if simulator else None
        gear = GearFleet(database, broker, lambda: fleet.generation, stand_in)
        await gear.configure(config)
        yield gear


async def check_gear(gear: GearFleet, wording: Wording) -> AsyncIterator[tuple[bool, str]]:
    """For `check --live`. It asks for each gear's settings, and changes none."""
    for name, keeper in gear.keepers.items():
        if not keeper.presence.online:
            trouble = keeper.presence.trouble
            silent = f"{name} does not answer. Check its power, its broker, and its topic."
            yield False, wording.note(trouble, "en") if trouble else silent
            continue
        for device in keeper.devices:
            if (state := keeper.state(device)) and state.failed:
                yield False, f"{device.name}: {name} has no such output or reading. Check its keys."
                continue
            try:
                problems = await keeper.inspect(device)
            except (TimeoutError, ConnectionError):
                problems = ["It did not say what its settings are."]
            for problem in problems:
                yield False, f"{device.name}: {problem}"
            if not problems:
                yield True, f"{device.name} answers via {device.via}, and no setting is in the way."
