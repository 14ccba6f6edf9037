"""A recipe's whole bridge and real firmware, on a virtual clock."""

import asyncio
import random
from contextlib import asynccontextmanager
from datetime import datetime, timedelta
from unittest.mock import patch

from benchmarks.rig import Wire, now
from benchmarks.stack.host import Host, Loop, Process
from bridge.commands import Person
from bridge.config import example_path, load_config
from bridge.sim.gear import MemoryBroker, SimulatedGear
from bridge.sim.hardware import FakeHardware

OWNER = Person("terminal", "terminal", "owner", owner=True, place="terminal")


def member(*roles):
    return Person("discord", "".join(roles) or "guest", "someone", frozenset(roles), place="1")


class Broker(MemoryBroker):
    async def close(self):
        pass


class Day:
    def __init__(self, config, host):
        self.config, self.host = config, host
        self.wires = {
            name: Wire(config, name, FakeHardware(board.model))
            for name, board in config.boards.items()
        }
        self.gear = SimulatedGear()
        self.gear.broker = Broker()
        self.gear.configure(config)
        self.notices = []
        self.offsets = {0: host.date_offset}

    async def start_bridge(self):
        self.process = Process(self.host, self.config, self.wires)
        await self.process.start(
            lambda bridge: bridge.engine.hub.notices.connect(self.notices.append)
        )
        self.chat = self.process.bridge.conversation
        await asyncio.sleep(12)

    async def until(self, clock):
        """Live on to the next time that the set-up's clock shows this."""
        await asyncio.sleep(self._seconds_to(clock))

    async def skip_to(self, clock):
        """Pass over hours in which nothing is due, each of which would take two seconds."""
        self.host.date_offset += self._seconds_to(clock)
        self.offsets[now()] = self.host.date_offset
        await asyncio.sleep(3)

    def _seconds_to(self, clock):
        present = datetime.fromtimestamp(self.host.date(), self.config.zone)
        hour, minute = map(int, clock.split(":"))
        then = present.replace(hour=hour, minute=minute, second=0, microsecond=0)
        return ((then - present) % timedelta(days=1)).total_seconds()

    async def say(self, text, person=OWNER, outcome="run"):
        reply = await self.process.spawn(self.chat.say(person, text))
        assert reply.result.outcome == outcome, reply.body
        return reply.body

    def feel(self, sensor, value, measure=None):
        device = self.config.devices[sensor]
        if device.via:
            self.gear.fakes[device.board].set_reading(next(iter(device.measures)), value)
        else:
            self.wires[device.board].hardware.set_reading(device, measure, value)

    def level(self, name, pin=0):
        device = self.config.devices[name]
        if device.via:
            return self.gear.fakes[device.board].output(device).on
        level = self.wires[device.board].hardware.levels.get(device.pins[pin]) or 0
        return 1 - level if device.options.get("active_low") else level

    def runs(self, name):
        """When each run began, on the set-up's clock, and how many seconds it took."""
        device, runs, began = self.config.devices[name], [], None
        for at, pin, level in self.wires[device.board].trace:
            on = level is not None and bool(level) != bool(device.options.get("active_low"))
            if pin == device.pin and on and began is None:
                began = at
            elif pin == device.pin and not on and began is not None:
                offset = [each for since, each in self.offsets.items() if since <= began][-1]
                start = datetime.fromtimestamp(began + offset, self.config.zone)
                runs.append((f"{start:%H:%M}", round(at - began)))
                began = None
        return runs

    def told(self, containing):
        texts = ((n, self.chat.wording.notes(n.notes, self.config.language)) for n in self.notices)
        return [notice for notice, text in texts if containing in text]


@asynccontextmanager
async def living(name, folder, start):
    config = load_config(example_path(name))
    config = config.model_copy(update={"timezone": config.timezone or "UTC"})
    host = Host(random.Random(1), folder, None)
    host.date_offset = datetime.fromisoformat(start).replace(tzinfo=config.zone).timestamp() - now()
    day = Day(config, host)
    broker = patch("bridge.boards.transport.outside_client", lambda *_: day.gear.broker)
    with host.installed(), broker:
        for wire in day.wires.values():
            wire.boot()
        await day.start_bridge()
        yield day
        await day.process.shut_down()
        for wire in day.wires.values():
            wire.power_off()


def a_day_of(name, start="2027-06-07 04:00"):
    """The test is given a `Day`, which starts on a Monday."""

    def decorate(test):
        async def play(folder):
            async with living(name, folder, start) as day:
                await test(day)

        def run(tmp_path):
            with asyncio.Runner(loop_factory=Loop) as runner:
                runner.run(play(tmp_path))

        return run

    return decorate
