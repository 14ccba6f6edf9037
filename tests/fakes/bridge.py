"""The real conversation, engine and firmware, joined in memory."""

from contextlib import asynccontextmanager
from types import SimpleNamespace

from benchmarks.rig import Rig
from bridge.config import BUILTIN, Secrets
from bridge.conversation import Conversation, Interpreter
from bridge.engine import Engine
from bridge.store import Database


@asynccontextmanager
async def wired(config, folder, env=None):
    with Database(folder) as database:
        async with Rig(config) as rig:
            engine = Engine(BUILTIN, config, rig.fleet, database)
            interpreter = Interpreter(BUILTIN, config, Secrets(env or {}))
            notices = []
            engine.hub.notices.connect(notices.append)
            await rig.fleet.wait_online()
            try:
                yield SimpleNamespace(
                    rig=rig,
                    engine=engine,
                    database=database,
                    notices=notices,
                    chat=Conversation(engine, interpreter),
                )
            finally:
                engine.close()
                await interpreter.close()
