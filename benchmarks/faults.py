"""Never twice, never late, never stuck on: the real engine and firmware, over a hostile link.

    python -m benchmarks.faults [--commands 1000000] [--first-seed 0]

Each seed is one episode under a virtual clock. Frames are dropped, repeated, delayed, reordered,
truncated and corrupted, while boards lose power and the bridge is killed, sometimes with its
database. `judge.py` then reads the pins.
"""

import argparse
import asyncio
import random
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import count
from typing import Any

from benchmarks.judge import SLACK, Barrier, Judge, Order, Trace, Violation, is_on
from benchmarks.rig import Rig, SlowDisk, now, run_virtually
from bridge.boards.outbox import DEADLINE, GRACE
from bridge.commands import Person, Plan, Result, Step, Trait
from bridge.config import Config, Device, parse_config
from bridge.engine.ticket import Ticket
from bridge.sim.hardware import FakeHardware
from firmware.hardware import TICKS
from firmware.protocol import LINK_LOSS_MS

EPISODE = 1000
"""Commands for each seed."""
STORM = 250
"""Commands between two healings of the link."""
LONGEST_DELAY = 25.0

OWNER = Person("terminal", "owner", "owner", owner=True)
BOARDS = {"radio": "{model: esp32, link: mqtt}", "cable": "{model: pico, link: serial}"}
DEVICES = """
  {b}_lamp: {{kind: led, driver: pwm, board: {b}, pin: 4}}
  {b}_fan: {{kind: motor, board: {b}, pin: 18, max_on: 6s, interlock: [{b}_heater]}}
  {b}_vent: {{kind: servo, board: {b}, pin: 22}}
  {b}_pump: {{kind: relay, board: {b}, pin: 13, active_low: true, max_on: 4s, min_off: 1s}}
  {b}_heater: {{kind: relay, board: {b}, pin: 14, max_on: 8s}}
  {b}_valve: {{kind: relay, board: {b}, pin: 16}}
  {b}_air: {{kind: sensor, driver: dht22, board: {b}, pin: 17}}
"""


@cache
def set_up() -> Config:
    boards = "".join(f"  {name}: {board}\n" for name, board in BOARDS.items())
    devices = "".join(DEVICES.format(b=name) for name in BOARDS)
    return parse_config(f"boards:\n{boards}devices:{devices}")


@dataclass
class Report:
    tally: Counter[str] = field(default_factory=Counter)
    violations: list[Violation] = field(default_factory=list)


class DriftingHardware(FakeHardware):
    """Its crystal is up to 200 ppm out, and its ticks wrap within a minute of each boot."""

    def __init__(self, dice: random.Random, model: str) -> None:
        self._rate = 1000 * (1 + dice.uniform(-200e-6, 200e-6))
        super().__init__(model, TICKS - dice.randrange(60_000))

    def _clock(self) -> int:
        return int(now() * self._rate)


class Storm:
    """The weather in one direction of one link."""

    def __init__(self, dice: random.Random, tally: Counter[str]) -> None:
        self._dice = dice
        self._tally = tally
        self.severity = 0.0
        self.blackout_ends = 0.0

    def __call__(self, frame: bytes) -> list[tuple[float, bytes]]:
        dice = self._dice
        self._tally["frames"] += 1
        if now() < self.blackout_ends or self._strikes("frames dropped"):
            return []
        copies = []
        for _ in range(dice.randint(2, 3) if self._strikes("frames repeated") else 1):
            delay, copy = dice.uniform(0.001, 0.03), frame
            if self._strikes("frames delayed"):
                delay = dice.uniform(0, dice.choice((0.5, 2, 4, LONGEST_DELAY)))
            if self._strikes("frames truncated", 0.25):
                copy = copy[: dice.randrange(1, len(copy))]
            if self._strikes("frames corrupted", 0.25):
                at = dice.randrange(len(copy))
                copy = copy[:at] + bytes([copy[at] ^ 1 << dice.randrange(8)]) + copy[at + 1 :]
            copies.append((delay, copy))
        return copies

    def _strikes(self, fault: str, weight: float = 1) -> bool:
        struck = self._dice.random() < self.severity * weight
        self._tally[fault] += struck
        return struck


class Episode:
    def __init__(self, seed: int) -> None:
        random.seed(seed)  # The Fleet's own dice.
        self.report = Report()
        self._dice = dice = random.Random(seed)
        self._config = set_up()
        self._outputs = [d for d in self._config.devices.values() if d.kind != "sensor"]
        self._rig = Rig(self._config, partial(DriftingHardware, dice))
        self._storms: list[Storm] = []
        for wire in self._rig.wires.values():
            self._storms += (Storm(dice, self.report.tally), Storm(dice, self.report.tally))
            wire.down, wire.up = self._storms[-2:]
        self._disk = SlowDisk()
        self._tasks: set[asyncio.Task[None]] = set()
        self._orders: list[Order] = []
        self._barriers: list[Barrier] = []
        self._stops: dict[int, int] = {}
        """The number of the stop that raised each generation."""
        self._numbers = count(1)
        self._signatures = {device.name: count() for device in self._outputs}

    async def play(self, commands: int) -> Report:
        tally, dice = self.report.tally, self._dice
        async with self._rig as rig:
            self._start_engine()
            while tally["commands"] < commands:
                severity, goal = dice.choice((0.02, 0.1, 0.2, 0.3)), tally["commands"] + STORM
                for storm in self._storms:
                    storm.severity = severity
                while tally["commands"] < min(goal, commands):
                    await asyncio.sleep(dice.expovariate(1 / dice.choice((0.01, 0.3))))
                    # What is said to an offline board tests little, so most of it waits.
                    if dice.random() < 0.1 or all(rig.fleet.presence(b).online for b in BOARDS):
                        await self._mishap()
                        self._message()
                await self._heal()
        traces: dict[str, Trace] = {device.name: rig.trace(device.name) for device in self._outputs}
        judge = Judge(self._config, self._orders, self._barriers)
        self.report.violations += judge.interlocks(traces)
        for device in self._outputs:
            self.report.violations += judge.output(device, traces[device.name])
        tally.update(f"steps {order.status}" for order in self._orders)
        tally["pin changes"] += sum(map(len, traces.values()))
        return self.report

    def _start_engine(self) -> None:
        self._engine = self._rig.engine(self._disk)

    async def _mishap(self) -> None:
        dice, tally = self._dice, self.report.tally
        roll, wire = dice.random(), dice.choice(list(self._rig.wires.values()))
        loop = asyncio.get_running_loop()
        if roll < 0.004:
            tally["board reboots"] += 1
            wire.boot()
        elif roll < 0.008:
            tally["bridge kills"] += 1
            for task in self._tasks:
                task.cancel()
            if dice.random() < 0.2:
                tally["databases lost"] += 1
                self._disk.stored = 0
            await self._rig.restart_bridge(self._disk.stored)
            self._start_engine()
        elif roll < 0.011:
            tally["blackouts"] += 1
            length = dice.choice((1, 4, 12, 20))
            silenced = dice.choice(([wire.down], [wire.up], [wire.down, wire.up]))
            for storm in silenced:
                assert isinstance(storm, Storm)
                storm.blackout_ends = max(storm.blackout_ends, now() + length)
        elif roll < 0.013:
            tally["unpluggings"] += 1
            wire.plug(False)
            loop.call_later(dice.uniform(0.1, 3), wire.plug, True)

    def _message(self) -> None:
        dice, roll = self._dice, self._dice.random()
        if roll < 0.02:
            steps = [Step("stop")]
        elif roll < 0.04:
            steps = [Step("sensor read", {"device": f"{dice.choice(list(BOARDS))}_air"})]
        else:
            steps = [self._step(d) for d in dice.sample(self._outputs, 2 if roll < 0.15 else 1)]
        self.report.tally["commands"] += len(steps)
        # Some messages spend a while at a model first, where a stop must still void them.
        thinking = dice.uniform(0, 2) if roll > 0.9 else 0
        work = self._say(steps, next(self._numbers), self._engine.stop.ticket(), thinking)
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _step(self, device: Device) -> Step:
        dice = self._dice
        args: dict[str, Any] = {"device": device.name}
        signature = next(self._signatures[device.name])
        if device.kind == "servo":
            return Step("servo move", args | {"angle": signature % 181})
        op = dice.choice(("set", "set", "set", "off") if device.has(Trait.LEVEL) else _RELAY_OPS)
        if op == "set":
            args["level" if device.kind == "led" else "speed"] = signature % 100 + 1
        # The valve never has a timer, so only the loss of its link can end its run.
        if op != "off" and not device.name.endswith("valve") and dice.random() < 0.6:
            args["for"] = dice.choice((0.1, 0.3, 1, 3))
        return Step(f"{device.kind} {op}", args)

    async def _say(self, steps: list[Step], number: int, ticket: Ticket, thinking: float) -> None:
        if thinking:
            await asyncio.sleep(thinking)
        orders = {
            index: self._order(step, number, index)
            for index, step in enumerate(steps)
            if step.command not in ("stop", "sensor read")
        }
        self._orders += orders.values()
        engine, fleet = self._engine, self._rig.fleet
        is_stop = steps[0].command == "stop"
        if is_stop:
            self.report.tally["stops"] += 1
            # The engine raises the generation before it first waits.
            asyncio.get_running_loop().call_soon(
                lambda: self._stops.setdefault(fleet.generation, number)
            )
        result = await engine.run(Plan(tuple(steps), "exact"), OWNER, ticket=ticket)
        if is_stop and result.steps[0].status == "done":
            self._barriers.append(Barrier(now(), number))
        for index, order in orders.items():
            order.status, order.answered = _status(result, index), now()
        notes = [*result.notes, *(note for step in result.steps for note in step.notes)]
        assert not any(note.code == "internal_error" for note in notes), result
        self.report.tally.update(f"said {n.code}" for n in notes if n.code.startswith("board_"))

    def _order(self, step: Step, number: int, index: int) -> Order:
        args: dict[str, Any] = dict(step.args)
        deadline = now() + DEADLINE + index * (DEADLINE + GRACE)
        order = Order(args["device"], step.command.split()[1], number, now(), deadline, not index)
        order.duration = args.get("for")
        if "angle" in args:
            order.level = (500 + 2000 * args["angle"] / 180) / 20_000
        elif order.op == "set":
            order.level = args["level" if "level" in args else "speed"] / 100
        return order

    async def _heal(self) -> None:
        rig, found = self._rig, self.report.violations
        await asyncio.sleep(10)  # Timers run out while their reports can still be lost.
        if self._dice.random() < 0.25:
            for storm in self._storms:
                storm.blackout_ends = now() + LONGEST_DELAY + LINK_LOSS_MS / 1000 + 1
            await asyncio.sleep(LONGEST_DELAY + LINK_LOSS_MS / 1000 + SLACK)
            for device in self._outputs:
                if device.on_link_loss == "off" and is_on(device, rig.level(device.name)):
                    found.append(Violation("on without a link", device.name, now()))
        for storm in self._storms:
            storm.severity = storm.blackout_ends = 0
        await asyncio.sleep(LONGEST_DELAY + 5)
        if number := self._stops.get(rig.fleet.generation):
            self._barriers.append(Barrier(now(), number))
        self.report.tally["healings"] += 1
        for device in self._outputs:
            if _believed(device, rig) != _seen(device, rig):
                found.append(Violation("the bridge's view differs", device.name, now()))


_RELAY_OPS = ("on", "on", "off", "toggle", "toggle")


def _status(result: Result, index: int) -> str:
    status = result.steps[index].status if result.steps else "refused"
    return "refused" if status == "skipped" else str(status)


def _believed(device: Device, rig: Rig) -> float | None:
    """On or off, a level in percent, or an angle plus one."""
    state = rig.fleet.state(device.name)
    if state is None:
        return None
    if device.kind == "servo":
        return float(state.values.get("angle", -1)) + 1
    return state.level if device.has(Trait.LEVEL) else state.on


def _seen(device: Device, rig: Rig) -> float:
    level = rig.level(device.name)
    if device.kind == "servo":
        return round((level * 20_000 - 500) * 180 / 2000) + 1 if level else 0
    return round((level or 0) * 100) if device.has(Trait.LEVEL) else is_on(device, level)


def episode(seed: int, commands: int = EPISODE) -> Report:
    async def play() -> Report:
        return await Episode(seed).play(commands)

    return run_virtually(play())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commands", type=int, default=1_000_000)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed - (-options.commands // EPISODE))
    tally: Counter[str] = Counter()
    violations, began = 0, time.perf_counter()
    with ProcessPoolExecutor() as pool:
        for seed, report in zip(seeds, pool.map(episode, seeds), strict=True):
            tally += report.tally
            violations += len(report.violations)
            for violation in report.violations:
                print(f"seed {seed}: {violation}", flush=True)
    for name, number in sorted(tally.items()):
        print(f"{number:>12,}  {name}")
    print(f"{violations:>12,}  violations, in {time.perf_counter() - began:.0f} s")
    return bool(violations)


if __name__ == "__main__":
    sys.exit(main())
