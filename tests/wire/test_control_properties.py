"""Random commands, readings, stops and power cuts. What must hold is read from the pins."""

import asyncio
import random
from bisect import bisect_right

import pytest

from benchmarks.judge import Judge, limits, runs
from benchmarks.rig import now
from bridge.commands import Move
from tests.wire.support import virtual
from tests.wire.tank import HEATER, tank

DEVICES = {
    "heater": f"{HEATER}, max_on: 20s, min_off: 2s, off_when: [float is on], interlock: [fan]",
    "pump": "kind: relay, pin: 33, on_boot: on, min_off: 1s, off_when: [water > 29]",
    "fan": "kind: motor, pin: 18, on_boot: restore, max_on: 15s, off_when: [float is on]",
    "lamp": "kind: led, driver: pwm, pin: 25, on_boot: restore, interlock: [pump]",
    "top_off": "kind: relay, pin: 32, off_when: [float is on, water < 10]",
}


def random_move(dice):
    op = dice.choice(["on", "on", "off", "off", "toggle", "set", "adjust", "blink"])
    args = {"set": {"level": dice.choice([0, 30, 100])}, "adjust": {"by": dice.choice([-40, 40])}}
    fade = dice.choice([None, None, None, 0.5, 8]) if op in ("on", "off", "set") else None
    return Move(op, duration=dice.choice([None, None, 0.3, 6]), fade=fade, **args.get(op, {}))


@pytest.mark.parametrize("seed", range(4))
@virtual
async def test_nothing_is_on_that_must_be_off(seed):
    dice = random.Random(seed)
    async with tank(**DEVICES) as rig:
        # For each device, the times from which it must be off, or may be on again.
        bans = {name: [(0, name != "pump")] for name in DEVICES}
        stopped, floods = set(), [(0, False)]

        def ban(name, banned, delay=0):
            bans[name] = [entry for entry in bans[name] if entry[0] <= now()]
            bans[name].append((now() + delay, banned))

        for _ in range(400):
            roll, name = dice.random(), dice.choice(list(DEVICES))
            if roll < 0.04:
                assert (await rig.fleet.stop())["bench"].status == "done"
                stopped |= {"pump"} | ({"heater"} if not bans["heater"][-1][1] else set())
                for each in DEVICES:
                    ban(each, True)
            elif roll < 0.07:
                await rig.fleet.resume()
                while stopped:
                    ban(stopped.pop(), False)
            elif roll < 0.11:
                if "pump" not in stopped:
                    ban("pump", False)
                await rig.reboot(0.05)
                await rig.fleet.wait_online()
            elif roll < 0.2:
                await rig.feel("water", dice.choice([5, 22, 22, 22, 26, 30, None]), 0)
            elif roll < 0.26:
                floods.append((now(), dice.random() < 0.3))
                await rig.feel("float", floods[-1][1], 0.1)
            else:
                move, began = random_move(dice), now()
                answer = await rig.fleet.move(name, move)
                assert answer.status != "unknown"
                if answer.status == "done" and move.op == "off" and not move.duration:
                    ban(name, True, move.args.get("fade", 0))
                    stopped -= {"heater"} & {name}
                elif answer.status == "done" and move.op != "off":
                    bans[name] = [entry for entry in bans[name] if entry[0] <= began]
                    bans[name].append((began, False))
                    stopped -= {name} if answer.state.on and not answer.state.remaining else set()
            await asyncio.sleep(dice.choice([0.001, 0.2, 1, 5]))

        for name in DEVICES:
            state = rig.fleet.state(name)
            if not ("back" in state.values or state.remaining):
                assert state.values.get("active", state.on) == rig.on(name)
        await rig.fleet.stop()
        traces = {name: rig.trace(name) for name in DEVICES}
        assert sum(map(len, traces.values())) > 200
        assert list(Judge(rig.config, [], []).interlocks(traces)) == []
        for name, trace in traces.items():
            device = rig.config.devices[name]
            found = runs(device, trace)
            assert list(limits(device, trace)) == []
            for start, end in found:
                end = min(end, now())
                assert not during(bans[name], start + 1e-4, end - 0.002), (name, start, end)
                if "float is on" in device.off_when:
                    assert not during(floods, start, end - 0.05), (name, start, end)


def during(changes, start, end):
    """Whether what `changes` tracks was true at any time from `start` to `end`."""
    first = bisect_right(changes, start, key=lambda change: change[0]) - 1
    return start < end and any(true for at, true in changes[first:] if at < end)
