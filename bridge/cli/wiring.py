"""Putting the packages together into a running bridge."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from bridge.automation import Automation, automate
from bridge.boards import Fleet
from bridge.boards.keys import bridge_secret
from bridge.boards.upkeep import Upkeep
from bridge.cli.gear import open_gear
from bridge.cli.reload import Reloader
from bridge.commands import Catalog, Language, Note
from bridge.config import Config, Secrets
from bridge.conversation import Conversation, Interpreter, Resolver
from bridge.engine import Engine, StopRecord
from bridge.engine.learning import Learning, LearntCodes
from bridge.engine.screens import Screens
from bridge.engine.upkeep import UpkeepCommands
from bridge.gear import Backends
from bridge.store import Database

if TYPE_CHECKING:
    from bridge.sim import Simulation

_TAKES_SETTINGS = 15


@dataclass(frozen=True)
class Bridge:
    conversation: Conversation
    engine: Engine
    automation: Automation
    fleet: Fleet
    devices: Backends
    """The fleet, and other makers' gear."""
    database: Database
    simulator: "Simulation | None"
    upkeep: Upkeep
    reloader: Reloader

    @property
    def interpreter(self) -> Interpreter:
        return self.conversation.interpreter


@asynccontextmanager
async def open_bridge(
    config: Config, secrets: Secrets, catalog: Catalog, data: Path, *, simulated: bool
) -> AsyncIterator[Bridge]:
    """Simulated boards are online when this yields. Real ones come when they can.

    No job or rule fires until `automation.start()`.
    """
    async with AsyncExitStack() as stack:
        learnt = LearntCodes(data, simulated=simulated)
        config = learnt.added_to(config)
        interpreter = Interpreter(catalog, config, secrets)
        stack.push_async_callback(interpreter.close)
        # First, since it is what refuses a second bridge, before that could disturb a board.
        database = stack.enter_context(Database(data))
        simulator = None
        if simulated:
            from bridge.sim import simulate

            simulator = await stack.enter_async_context(simulate(config))
            links, secret = simulator.links, simulator.secret
        else:
            from bridge.boards.transport import open_links

            links = real_links = await stack.enter_async_context(open_links(config, secrets))
            secret = _secret_for(config, secrets)
        stops = StopRecord(database, simulated=simulated)
        fleet = Fleet(config, links, secret, await stops.generation(), await stops.resumed())
        gear = await stack.enter_async_context(
            open_gear(config, secrets, database, fleet, simulator)
        )
        devices = Backends(fleet, gear)
        engine = Engine(catalog, config, devices, database, stops)
        conversation = Conversation(engine, interpreter)
        stack.callback(engine.close)
        stack.push_async_callback(devices.close)
        upkeep = Upkeep(fleet, engine.hub.notices.send)
        stack.push_async_callback(upkeep.close)
        UpkeepCommands(engine, upkeep)

        def word(note: Note, *, language: Language | None = None) -> str:
            return conversation.wording.note(note, language or engine.config.language)

        async def adopt(new: Config, new_secrets: Secrets | None = None) -> None:
            nonlocal secrets, secret
            new, secrets = learnt.added_to(new), new_secrets or secrets
            added = [board for name, board in new.boards.items() if name not in fleet.config.boards]
            if added and simulator:
                await simulator.add(added, new)
            elif added:
                await real_links.add(added, new, secrets)
                secret = secret or _secret_for(new, secrets)
            interpreter, old = Interpreter(new.catalog, new, secrets), conversation.interpreter
            stack.push_async_callback(interpreter.close)
            await gear.configure(new)
            away = {b for b in fleet.config.boards if not fleet.presence(b).online}
            away.update(board.name for board in added if not simulator)
            if simulator:
                simulator.reconfigure(new)
            engine.reconfigure(new)
            conversation.reconfigure(interpreter)
            fleet.reconfigure(new, secret)
            upkeep.follow_config()
            engine.hub.reloaded.send()
            if not old.thinking:
                await old.close()
            with suppress(TimeoutError):  # so that the next command finds its board ready
                async with asyncio.timeout(_TAKES_SETTINGS):
                    for board in new.targets_by_board.keys() - away:
                        await devices.wait_online(board)

        stack.callback(Learning(engine, learnt, fleet.fetch, adopt).close)
        stack.callback(Screens(engine, devices.move, word).close)
        automation = await stack.enter_async_context(
            automate(engine, database, simulated=simulated, word=word)
        )
        await engine.stop.finish_unsaved()
        devices.start()
        if simulated:
            await devices.wait_online()
        reloader = Reloader(engine, adopt)
        yield Bridge(
            conversation, engine, automation, fleet, devices, database, simulator, upkeep, reloader
        )


def _secret_for(config: Config, secrets: Secrets) -> str:
    keyed = any(board.link == "mqtt" for board in config.boards.values())
    return bridge_secret(secrets) if keyed else ""


@asynccontextmanager
async def open_resolver(
    config: Config, secrets: Secrets, catalog: Catalog, order: Sequence[str] | None = None
) -> AsyncIterator[Resolver]:
    """`order` names the routers that follow `exact`, in place of the config's."""
    interpreter = Interpreter(catalog, config, secrets, order)
    try:
        yield Resolver(catalog, config, interpreter)
    finally:
        await interpreter.close()
