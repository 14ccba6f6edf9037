"""A fish tank on a thermostat, through power cuts, link cuts, a dead bridge and a failing probe.

    python -m benchmarks.tank [--days 30] [--seed 0] [--mishaps-a-day 8]

The real engine and firmware run under a virtual clock. The judge knows only the water, the
heater's pin, and what was done to the tank.
"""

import argparse
import asyncio
import math
import random
import sys
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from benchmarks.rig import Rig, SlowDisk, clear, dead, now, run_virtually
from bridge.commands import Person, Plan, Step
from bridge.config import parse_config
from bridge.devices.reports import Event, StateChanged

TARGET, BAND, INTERVAL = 25, 0.5, 20
TOLERANCE = 0.5
SETUP = f"""
boards:
  tank: {{model: esp32, link: mqtt}}
devices:
  water: {{kind: sensor, driver: ds18b20, pin: 4, interval: {INTERVAL}s}}
  heater:
    kind: relay
    pin: 23
    thermostat: {{sensor: water, target: {TARGET}, band: {BAND}}}
    off_when: [water > 29]
"""
OWNER = Person("terminal", "owner", "owner", owner=True)
DAY = 86400
STEP = 10
"""Seconds between two looks at the water."""

# 60 litres under a 150 W heater, in a room at 15 to 21 °C.
JOULES_PER_KELVIN = 60 * 4186
WATTS = 150
LOSS_PER_KELVIN = 8
HEATER_LAG = 90
PROBE_LAG = 30


@dataclass
class Report:
    tally: Counter[str] = field(default_factory=Counter)
    violations: list[tuple[float, str]] = field(default_factory=list)
    coldest: float = math.inf
    """While it was in control, and had made up for the last outage."""
    warmest: float = -math.inf


class Tank:
    def __init__(self, seed: int, mishaps_a_day: float) -> None:
        random.seed(seed)  # The Fleet's own dice.
        self.report = Report()
        self._dice = random.Random(seed)
        self._mishaps_a_day = mishaps_a_day
        self._config = parse_config(SETUP)
        self._rig = Rig(self._config)
        self._wire = self._rig.wires["tank"]
        self._disk = SlowDisk()
        self._water = self._probe = float(TARGET)
        self._heat = 0.0
        self._powered = self._bridge_up = self._linked = True
        self._probe_failed = math.inf
        self._stopped = False
        self._stop_generation = -1
        self._stop_known = math.inf
        """From when the board must have had the stop."""
        self._able = math.inf
        """From when it has had power, a probe and leave to heat."""
        self._settled = True

    async def play(self, seconds: float) -> Report:
        async with self._rig as rig:
            self._start_engine()
            self._show_probe()
            await rig.fleet.wait_online()
            await asyncio.sleep(INTERVAL)
            await self._engine.run(_plan("relay on", device="heater"), OWNER)
            self._able = now()
            mishaps = (self._power_cut, self._link_cut, self._kill, self._probe_fault, self._stop)
            tasks = [asyncio.create_task(self._repeat(mishap, len(mishaps))) for mishap in mishaps]
            while now() < seconds:
                began = now()
                await asyncio.sleep(STEP)
                self._look(began)
            for task in tasks:
                task.cancel()
        return self.report

    # The water, and the judge

    def _look(self, began: float) -> None:
        on, tally = self._heating_since(began), self.report.tally
        share = sum(end - start for start, end in on) / STEP
        room = 18 + 3 * math.sin(2 * math.pi * now() / DAY)
        self._heat += (WATTS * share - self._heat) * STEP / HEATER_LAG
        loss = LOSS_PER_KELVIN * (self._water - room)
        self._water += (self._heat - loss) * STEP / JOULES_PER_KELVIN
        self._probe += (self._water - self._probe) * STEP / PROBE_LAG
        self._show_probe()

        last_on = on[-1][1] if on else -math.inf
        self._require(last_on <= self._probe_failed + 3 * INTERVAL, "on with a dead probe")
        self._require(last_on <= self._stop_known, "on after a stop")
        self._require(self._water <= TARGET + BAND + TOLERANCE, "too warm")
        self.report.warmest = max(self.report.warmest, self._water)
        if self._stopped and last_on > -math.inf:
            tally["seconds on before a stop could reach the board"] += round(share * STEP)
        online = self._bridge_up and self._linked and self._rig.fleet.presence("tank").online
        if self._stopped and online and self._rig.fleet.generation == self._stop_generation:
            self._stop_known = min(self._stop_known, now() + 4)  # A heartbeat repeats it.

        if began < self._able + 3 * INTERVAL:
            self._settled = self._settled and self._water >= TARGET - BAND
            tally["seconds without power, a probe or leave to heat"] += STEP
            return
        self._settled = self._settled or self._water >= TARGET - BAND
        if self._settled:
            self._require(self._water >= TARGET - BAND - TOLERANCE, "too cold")
            self.report.coldest = min(self.report.coldest, self._water)
        else:
            self._require(self._water > TARGET - BAND - 0.1 or share > 0.999, "not catching up")
            tally["seconds catching up after an outage"] += STEP

    def _heating_since(self, began: float) -> list[tuple[float, float]]:
        spans, end = [], now()
        for at, pin, level in reversed(self._wire.trace):
            if pin == self._config.devices["heater"].pin:
                if level:
                    spans.append((max(at, began), end))
                end = at
                if at <= began:
                    break
        return spans[::-1]

    def _require(self, holds: bool, rule: str) -> None:
        if not holds:
            self.report.violations.append((now(), rule))

    def _show_probe(self) -> None:
        reading = round(self._probe * 16) / 16 if self._probe_failed == math.inf else None
        self._wire.hardware.set_reading(self._config.devices["water"], None, reading)

    # Mishaps, each on a clock of its own, so that they overlap

    async def _repeat(self, mishap: Callable[[], Awaitable[None]], kinds: int) -> None:
        while True:
            await asyncio.sleep(self._dice.expovariate(self._mishaps_a_day / kinds / DAY))
            await mishap()

    async def _for_a_while(self, name: str, *lengths: float) -> None:
        self.report.tally[name] += 1
        self._update_able()
        await asyncio.sleep(self._dice.choice(lengths))

    def _update_able(self) -> None:
        able = self._powered and self._probe_failed == math.inf and not self._stopped
        self._able = min(self._able, now()) if able else math.inf

    async def _power_cut(self) -> None:
        self._wire.power_off()
        self._powered = False
        await self._for_a_while("power cuts", 0.1, 5, 300, 3600)
        self._wire.boot()
        self._powered = True
        self._update_able()

    async def _link_cut(self) -> None:
        self._wire.down = self._wire.up = dead
        self._linked = False
        await self._for_a_while("link cuts", 5, 60, 3600, 6 * 3600)
        self._wire.down = self._wire.up = clear
        await asyncio.sleep(15)  # Until then the bridge may not have noticed either change.
        self._linked = True

    async def _kill(self) -> None:
        while self._disk.stored != self._rig.fleet.generation:
            await asyncio.sleep(1)  # benchmarks/faults.py has the kills that fall inside a stop.
        await self._rig.fleet.close()
        self._bridge_up = False
        await self._for_a_while("deaths of the bridge", 10, 3600, 6 * 3600)
        resumed = self._disk.stored_resumed == self._disk.stored
        await self._rig.restart_bridge(self._disk.stored, resumed=resumed)
        self._start_engine()
        self._bridge_up = True

    async def _probe_fault(self) -> None:
        self._probe_failed = now()
        self._show_probe()
        await self._for_a_while("probe failures", 30, 600, 2 * 3600)
        self._probe_failed = math.inf
        self._show_probe()
        self._update_able()

    async def _stop(self) -> None:
        if not self._bridge_up:
            return
        self._stopped = True
        stopping = asyncio.ensure_future(self._engine.run(_plan("stop"), OWNER))
        await asyncio.sleep(0)
        self._stop_generation = self._rig.fleet.generation
        self._update_able()
        if (await stopping).steps[0].status == "done":
            self._stop_known = now()
        await self._for_a_while("stops", 60, 600, 3600)
        while not (self._bridge_up and self._rig.fleet.presence("tank").online):
            await asyncio.sleep(STEP)
        self._stop_known, self._stop_generation = math.inf, -1
        while any(note.code != "resuming" for note in await self._engine.stop.resume(OWNER)):
            await asyncio.sleep(STEP)
        self._stopped = False
        self._update_able()

    def _start_engine(self) -> None:
        self._engine = self._rig.engine(self._disk)
        self._rig.fleet.subscribe(self._hear)

    def _hear(self, event: Event) -> None:
        if isinstance(event, StateChanged) and event.cause in ("probe_failed", "thermostat"):
            what = "switchings" if event.cause == "thermostat" else "probe failures"
            self.report.tally[f"{what} that the bridge was told of"] += event.count


def _plan(command: str, **args: str) -> Plan:
    return Plan((Step(command, args),), "exact")


def run(seed: int, days: float, mishaps_a_day: float) -> Report:
    async def play() -> Report:
        return await Tank(seed, mishaps_a_day).play(days * DAY)

    return run_virtually(play())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=float, default=30)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--mishaps-a-day", type=float, default=8)
    options = parser.parse_args()
    began = time.process_time()
    report = run(options.seed, options.days, options.mishaps_a_day)
    for at, rule in report.violations[:20]:
        print(f"day {at / DAY:.4f}: {rule}")
    for name, number in sorted(report.tally.items()):
        print(f"{number:>12,}  {name}")
    print(f"In control, the water was at {report.coldest:.2f} to {report.warmest:.2f} °C.")
    print(
        f"{len(report.violations):>12,}  violations, in {time.process_time() - began:.0f} s of CPU"
    )
    return bool(report.violations)


if __name__ == "__main__":
    sys.exit(main())
