"""A fish tank on the rig, spoken to in typed commands through the real engine."""

import asyncio
import contextlib

from benchmarks.rig import SlowDisk
from bridge.commands import Person, Plan, parse_typed
from bridge.conversation.wording import Wording
from bridge.engine.news import News
from bridge.sim.hardware import FakeHardware
from tests.wire.support import Bench, bench, only

OWNER = Person("terminal", "owner", "owner", owner=True)
HEATER = "kind: relay, pin: 23, thermostat: {{sensor: water, target: 25}}"
DEVICES = {
    "water": "kind: sensor, driver: ds18b20, pin: 4, interval: 2s",
    "float": "kind: sensor, driver: digital, pin: 19",
    "heater": HEATER,
    "top_off": "kind: relay, pin: 32, off_when: [float is on]",
    "pump": "kind: relay, pin: 33, on_boot: on",
    "lamp": "kind: led, driver: pwm, pin: 25",
}


def setup(**changes):
    return bench(**only(**DEVICES | changes))


class Tank(Bench):
    def __init__(self, config, hardware):
        super().__init__(config, hardware)
        self._disk = SlowDisk()
        self._engine = self.engine(self._disk)
        self._wording = Wording(config.catalog, config)
        self._news = News(config)
        self._told = 0

    async def restart_bridge(self, generation=None, config=None, resumed=None):
        stored = self._disk.stored if generation is None else generation
        resumed = self._disk.stored_resumed == stored if resumed is None else resumed
        await super().restart_bridge(stored, config, resumed=resumed)
        self._engine = self.engine(self._disk)

    async def say(self, text, language="en"):
        if text == "resume":  # The command itself belongs to the jobs and rules.
            return self._wording.notes(await self._engine.stop.resume(OWNER), language)
        plan = Plan((parse_typed(self.config.catalog, text),), "exact")
        return self._wording.result(await self._engine.run(plan, OWNER), language)

    async def feel(self, sensor, value, wait=3.0, measure=None):
        self.hardware.set_reading(self.config.devices[sensor], measure, value)
        await asyncio.sleep(wait)

    async def reboot(self, wait=3.0):
        self.wire.boot()
        await asyncio.sleep(wait)

    def on(self, device):
        return bool(self.level(device))

    def told(self):
        """The notices since the last call. Each must also have a Japanese wording."""
        events, self._told = self.events[self._told :], len(self.events)
        notices = [notice for event in events if (notice := self._news.of(event))]
        assert all(self._wording.notes(notice.notes, "ja") for notice in notices)
        return "\n".join(self._wording.notes(notice.notes, "en") for notice in notices)


@contextlib.asynccontextmanager
async def tank(hardware=FakeHardware, **changes):
    """The water is at 22 °C, and its first reading is in."""
    async with Tank(setup(**changes), hardware) as rig:
        await rig.fleet.wait_online()
        await asyncio.sleep(1)
        rig.told()
        yield rig
