"""Gear and its fakes on a virtual clock, with real SQLite."""

import asyncio
from contextlib import asynccontextmanager
from functools import wraps

from benchmarks.rig import run_virtually
from bridge.commands import Move
from bridge.config import parse_config
from bridge.devices.reports import StateChanged
from bridge.gear import GearFleet
from bridge.sim.gear import SimulatedGear
from bridge.store import Database, StoreError

VIAS = ["tasmota", "zigbee2mqtt", "shelly"]
ON, OFF = Move("on"), Move("off")


def gear_file(*devices, url="mqtt://127.0.0.1:9", more=""):
    listed = "".join(f"  {device}\n" for device in devices)
    return f"language: en\ntimezone: UTC\nmqtt: {{url: '{url}'}}\n{more}devices:\n{listed}"


def virtual(test):
    @wraps(test)
    def run(*args, **kwargs):
        run_virtually(test(*args, **kwargs))

    return run


class Disk(Database):
    """With no thread, which a virtual clock would not wait for."""

    full = False

    async def read(self, work):
        return work(self._connection)

    async def transact(self, work):
        if self.full:
            raise StoreError("The disk is full.")
        return work(self._connection)


class Home:
    def __init__(self, config, disk):
        self.config, self.disk = config, disk
        self.world = SimulatedGear()
        self.world.configure(config)
        self.generation, self.events = 0, []

    @property
    def fake(self):
        return next(iter(self.world.fakes.values()))

    def is_on(self, name="plug"):
        device = self.config.devices[name]
        return self.world.fakes[device.board].output(device).on

    def causes(self):
        return [e.cause for e in self.events if isinstance(e, StateChanged) and e.cause]

    async def start(self):
        self.gear = GearFleet(self.disk, self.world.broker, lambda: self.generation)
        await self.gear.configure(self.config)
        self.gear.subscribe(self.events.append)
        self.gear.start()
        await asyncio.sleep(0.1)

    async def kill(self):
        await self.gear.close()
        await asyncio.sleep(0)

    async def do(self, move, name="plug"):
        return await self.gear.move(name, move)

    async def stop(self):
        self.generation += 7
        return {name: answer.status for name, answer in (await self.gear.stop()).items()}


@asynccontextmanager
async def opened(folder, monkeypatch, *devices, before=lambda home: None):
    monkeypatch.setattr("bridge.gear.runs._offset", lambda: 1e9)
    with Disk(folder) as disk:
        home = Home(parse_config(gear_file(*devices)), disk)
        before(home)
        await home.start()
        yield home
        await home.kill()
