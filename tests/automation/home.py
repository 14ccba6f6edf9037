"""The real engine, store, fleet and firmware, with automation on a clock that the test moves."""

import asyncio
import shutil
from contextlib import AsyncExitStack
from datetime import datetime

from benchmarks.rig import Rig
from bridge.automation import automate, check_setup
from bridge.commands import Person, Plan, parse_typed
from bridge.config import parse_config
from bridge.conversation import Wording
from bridge.engine import Engine
from bridge.store import Database

OWNER = Person("terminal", "terminal", "owner", owner=True, place="terminal")
KEYHOLDER = Person("discord", "1", "kei", roles=frozenset({"77"}), place="555")
GUEST = Person("discord", "2", "gus", place="555")

# No sensor reports by itself within a test, so each reading is one that the test caused.
SETUP = """\
language: en
timezone: America/New_York
boards:
  desk: {model: pico, link: serial, port: a, free_pins: [4]}
  shed: {model: pico, link: serial, port: b}
groups:
  keyholders: {roles: ["77"]}
devices:
  lamp: {kind: led, board: desk, pin: 5}
  door: {kind: servo, board: desk, pin: 6, positions: {shut: 0, open: 90}, confirm: true}
  button: {kind: sensor, driver: digital, board: desk, pin: 7, interval: 5m}
  pump: {kind: relay, board: shed, pin: 15, max_on: 10m, allow: [keyholders]}
  heater: {kind: relay, board: shed, pin: 14, interlock: [mister]}
  mister: {kind: relay, board: shed, pin: 12}
  grow: {kind: led, board: shed, pin: 13}
  soil: {kind: sensor, driver: adc, board: desk, pin: 26, measure: moisture, unit: "%",
         interval: 5m, aliases: [土]}
  climate: {kind: sensor, driver: dht22, board: shed, pin: 17, interval: 5m}
"""


def moment(text):
    return datetime.fromisoformat(text).timestamp()


def checked(more):
    config = parse_config(SETUP + more)
    wording = Wording(config.catalog, config)
    check_setup(config.catalog, config, lambda note: wording.note(note, "en"))
    return config


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.001)


class FakeClock:
    def __init__(self):
        self.date = moment("2026-01-05 06:00-05:00")  # a Monday
        self.up = 100_000.0
        self.unset = False
        self.sleepers = {}

    def now(self):
        return self.date

    def uptime(self):
        return self.up

    def awaits_network(self):
        return self.unset

    async def sleep(self, seconds):
        if seconds <= 0:
            return await asyncio.sleep(0)
        task, woken = asyncio.current_task(), asyncio.Event()
        self.sleepers[task] = (self.up + max(seconds, 0.001), woken)
        try:
            await woken.wait()
        finally:
            self.sleepers.pop(task, None)

    def leap(self, seconds):
        self.date += seconds
        self.up += seconds
        for task, (wakes, woken) in list(self.sleepers.items()):
            if wakes <= self.up + 1e-6:
                del self.sleepers[task]
                woken.set()


class Home:
    def __init__(self, folder):
        self.folder = folder
        self.clock = FakeClock()
        self.stack = AsyncExitStack()
        self.notices = []

    async def open(self, more="", *, setup=SETUP, simulated=False, start=True, prepare=None):
        """Start the bridge and its boards, or restart them."""
        await self.stack.aclose()
        self.config = parse_config(setup + more, self.folder / "devices.yaml")
        self.catalog = self.config.catalog
        self.wording = Wording(self.catalog, self.config)
        self.database = self.stack.enter_context(Database(self.folder / "data"))
        self.rig = Rig(self.config)
        self.engine = Engine(self.catalog, self.config, self.rig.fleet, self.database)
        self.engine.hub.notices.connect(self.notices.append)
        self.automation = await self.stack.enter_async_context(
            automate(
                self.engine,
                self.database,
                simulated=simulated,
                word=self.wording.note,
                clock=self.clock,
            )
        )
        if prepare:
            prepare()
        await self.stack.enter_async_context(self.rig)
        sensors = [
            name
            for name, device in self.config.devices.items()
            if device.kind == "sensor" and self.rig.wires[device.board].connected
        ]
        await self.rig.fleet.wait_online(*(b for b, w in self.rig.wires.items() if w.connected))
        await until(lambda: all(map(self.engine.state, sensors)))
        if start:
            self.automation.start()
        await self.settle()
        return self

    async def crash(self, *more, **how):
        """Restart from what is on the disk now, as after `kill -9`."""
        await self.database.read(lambda db: None)
        data, copy = self.folder / "data", self.folder / "crashed"
        shutil.copytree(data, copy, ignore=shutil.ignore_patterns("lock", "*-shm"))
        await self.stack.aclose()
        shutil.rmtree(data)
        copy.rename(data)
        await self.open(*more, **how)

    async def settle(self):
        """Until all that runs in the background is waiting for the clock."""
        tasks = self.automation._services.background._tasks
        await until(lambda: tasks <= self.clock.sleepers.keys())
        await self.database.read(lambda db: None)  # what was written behind
        await until(lambda: tasks <= self.clock.sleepers.keys())

    async def wait(self, seconds):
        """Let time pass. A long wait skips the idle seconds between one job and the next."""
        end = self.clock.up + seconds
        await self.settle()
        while (left := end - self.clock.up) > 1e-6:
            stops = [wakes - self.clock.up for wakes, _ in self.clock.sleepers.values()]
            if left > 300 and not self.automation._services.ledger.owed:
                stops = [idle for idle in [self.automation.idle_for()] if idle is not None]
            self.clock.leap(min([left, *(max(stop, 0.1) for stop in stops)]))
            await self.settle()

    async def run(self, *lines, person=OWNER, confirmed=False):
        steps = tuple(parse_typed(self.catalog, line) for line in lines)
        plan = Plan(steps, "exact", text="; ".join(lines))
        return await self.engine.run(plan, person, confirmed=confirmed)

    async def say(self, *lines, **how):
        return self.wording.result(await self.run(*lines, **how), "en")

    def feel(self, sensor, value, measure=None):
        device = self.config.devices[sensor]
        self.rig.wires[device.board].hardware.set_reading(device, measure, value)

    async def sense(self, sensor, value, measure=None):
        self.feel(sensor, value, measure)
        await self.rig.fleet.read(sensor)
        await self.settle()

    async def plug(self, board, connected):
        self.rig.wires[board].plug(connected)
        await until(lambda: self.engine.presence(board).online == connected)

    def runs(self, device):
        """How often its pin has gone high since the boards last started."""
        return [level for _, level in self.rig.trace(device)].count(1)

    def told(self, containing=""):
        """The notices so far. Each must have Japanese as well."""
        for notice in self.notices:
            assert self.wording.notes(notice.notes, "ja")
        texts = (self.wording.notes(notice.notes, "en") for notice in self.notices)
        return [text for text in texts if containing in text]

    async def fill_disk(self, full=True):
        """From here on SQLite refuses every write, or stops refusing."""
        await self.database.read(lambda db: None)
        self.database._connection.execute(f"PRAGMA query_only = {full}")
