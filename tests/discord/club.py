"""A club's server: the fake Discord, the real bot and bridge, and real firmware on fake pins."""

import asyncio
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from benchmarks.rig import Rig
from bridge.chat.discord import run_bot
from bridge.commands import Catalog, Person, Refusal
from bridge.config import BUILTIN, Secrets, example_path, parse_config
from bridge.conversation import Conversation, Interpreter
from bridge.engine import Engine
from bridge.store import Database
from tests.fakes.discord import CHANNEL, KEYHOLDERS, MEMBERS, OWNER, TOKEN, FakeDiscord, dm, until

PEOPLE = f"""
groups:
  members: {{roles: [{MEMBERS}]}}
  keyholders: {{roles: [{KEYHOLDERS}]}}
discord:
  channels: [{CHANNEL}]
  allow: [members]
"""
DEVICES = example_path().read_text("utf-8").partition("\ngroups:")[0]
SETUP = DEVICES + PEOPLE


class Ear:
    """Stands in for the speech model, except in test_voice.py: the audio is its transcript."""

    def __init__(self):
        self.heard, self.release, self.refusal = [], asyncio.Event(), None
        self.release.set()

    async def warm(self):
        pass

    async def transcribe(self, audio):
        self.heard.append(audio)
        await self.release.wait()
        if self.refusal:
            raise Refusal(self.refusal)
        return audio.decode()


@dataclass
class Club:
    discord: FakeDiscord
    rig: Rig
    engine: Engine
    conversation: Conversation
    listener: object
    data: object
    directory: dict = field(default_factory=dict)
    bot: asyncio.Task | None = None

    def launch(self, token=TOKEN):
        work = run_bot(self.conversation, self.listener, token, self.directory, self.data)
        self.bot = asyncio.create_task(work)
        return self.bot

    async def start(self):
        self.launch()
        await until(lambda: (self.discord.connected and self.discord.commands) or self.bot.done())
        assert not self.bot.done(), self.bot.exception()

    async def stop(self):
        if self.bot and self.bot.cancel():
            with suppress(asyncio.CancelledError):
                await self.bot
        await until(lambda: not self.discord.connected)

    async def ask(self, *args, **kwargs):
        return await self.discord.answer(await self.discord.say(*args, **kwargs))

    async def at_terminal(self, text):
        return await self.conversation.say(Person("terminal", "t", "t", owner=True), text)

    async def slash(self, *args, **kwargs):
        return await self.discord.answer(await self.discord.slash(*args, **kwargs))

    async def click(self, *args, **kwargs):
        return await self.discord.answer(await self.discord.click(*args, **kwargs))

    async def settle(self):
        """Wait for all that was sent before, which a later command's answer cannot overtake."""
        for _ in range(2):
            await until(lambda: not self.conversation.thinking)
            self.discord.posts.remove(await self.ask(OWNER, "status pump", dm(OWNER)))

    def is_on(self, device):
        return bool(self.rig.level(device)) != self.rig.config.targets[device].options.get(
            "active_low", False
        )

    def moves(self, device=None):
        """The levels that a device's pin has taken since the start, or those of all pins."""
        devices = [device] if device else self.rig.config.targets
        return [level for name in devices for _, level in self.rig.trace(name)]


@asynccontextmanager
async def open_club(discord, data, setup=SETUP, *, env=None, plugins=(), listener=None):
    config, catalog = parse_config(setup), Catalog([*BUILTIN, *plugins])
    interpreter = Interpreter(catalog, config, Secrets(env or {}))
    with Database(data) as database:
        rig = Rig(config)
        engine = Engine(catalog, config, rig.fleet, database)
        conversation = Conversation(engine, interpreter)
        club = Club(discord, rig, engine, conversation, listener or Ear(), data)
        async with rig:
            await rig.fleet.wait_online()
            for wire in rig.wires.values():
                wire.trace.clear()
            try:
                yield club
            finally:
                await club.stop()
                await interpreter.close()
