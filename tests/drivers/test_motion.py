import asyncio
import cmath
import itertools
import random

import pytest

from benchmarks.rig import now
from bridge.commands import Refusal
from bridge.sim.hardware import FakeHardware
from tests.drivers.support import PORTS, ask, do, running, told
from tests.wire.support import virtual

COILS = [13, 14, 18, 19]
CURTAIN = f"kind: stepper, driver: uln2003, pins: {COILS}, travel: 400"
SLIDE = "kind: stepper, driver: a4988, pins: [13, 14, 18], travel: 400, speed: 200"
WHEEL = "kind: motor, driver: hbridge, pins: [18, 19]"


class WithRotor(FakeHardware):
    """Counts the half steps of a motor that follows its coils' field whenever time passes."""

    turned = 0

    def block(self, us):
        super().block(us)
        self.follow()

    def ticks(self):
        self.follow()
        return super().ticks()

    def follow(self):
        if field := sum(self.levels.get(coil, 0) * 1j**n for n, coil in enumerate(COILS)):
            turn = (round(cmath.phase(field) / cmath.pi * 4) - self.turned + 4) % 8 - 4
            self.turned += turn if abs(turn) <= 1 else 0  # A field that jumps leaves it behind.


def rotor(rig):
    return rig.hardware.turned


def carriage(rig):
    levels, place = {}, 0
    for _, pin, level in rig.wire.trace:
        levels[pin] = level
        if (pin, level) == (13, 1):
            assert levels[18] == 0, "a step while it is disabled"
            place += 1 if levels[14] else -1
    return place


@pytest.mark.parametrize(("text", "place"), [(CURTAIN, rotor), (SLIDE, carriage)])
@virtual
async def test_it_ends_where_it_says_through_any_change_of_mind_or_stop(text, place):
    chance = random.Random(5)
    async with running(it=text, hardware=WithRotor) as rig:
        assert told(rig) == "it is closed (assumed, from counting its steps)."
        for _ in range(15):
            await do(rig, f"stepper move it {chance.randint(0, 100)}")
            await asyncio.sleep(chance.random())
            if chance.random() < 0.3:
                await (rig.fleet.stop() if chance.random() < 0.5 else do(rig, "stepper halt it"))
                stopped = place(rig)
                await asyncio.sleep(1)
                assert place(rig) == stopped
                assert rig.fleet.state("it").values["percent"] == pytest.approx(stopped / 4, abs=1)
            assert 0 <= place(rig) <= 400
        await do(rig, "stepper move it 25")
        await asyncio.sleep(3)
        assert (place(rig), told(rig)) == (
            100,
            "it is 25% open (assumed, from counting its steps).",
        )
        resting = [0, 0, 0, 0] if place is rotor else [0, rig.hardware.levels[14], 1]
        assert [rig.hardware.levels[pin] for pin in rig.config.devices["it"].pins] == resting


@pytest.mark.parametrize(("text", "place"), [(CURTAIN, rotor), (SLIDE, carriage)])
@virtual
async def test_reverse_turns_it_the_other_way(text, place):
    async with running(it=f"{text}, reverse: true", hardware=WithRotor) as rig:
        await do(rig, "stepper move it 10")
        await asyncio.sleep(1)
        assert place(rig) == -40


@pytest.mark.parametrize("speed", [3, 70, 130, 1000])
@virtual
async def test_it_keeps_its_speed(speed):
    async with running(it=SLIDE.replace("200", str(speed))) as rig:
        await do(rig, "stepper move it 100")
        await asyncio.sleep(200 / speed)
        assert carriage(rig) == pytest.approx(200, rel=0.11)
        assert rig.fleet.state("it").values["percent"] >= 44 - speed / 4


@virtual
async def test_its_place_outlives_a_reboot_and_a_cut_on_its_way_is_owned_up_to():
    async def reboot():
        rig.wire.boot()
        await asyncio.sleep(5)

    async with running(it=SLIDE) as rig:
        await do(rig, "stepper move it 50")
        await asyncio.sleep(2)
        await reboot()
        assert (rig.fleet.state("it").values["percent"], carriage(rig)) == (50, 200)
        await do(rig, "stepper move it 75")
        await asyncio.sleep(0.2)
        await reboot()
        assert "is unknown: it lost power" in told(rig)
        assert (await ask(rig, "stepper move it 60")).note.code == "stepper_lost"
        await do(rig, "stepper move it 0")
        assert "from an unknown place" in told(rig)
        await asyncio.sleep(3)
        assert -100 <= carriage(rig) <= 0
        assert told(rig).startswith("it is closed")


def sides(rig):
    return [(round(at, 3), pin, level) for at, pin, level in rig.wire.trace if at > 0]


@pytest.mark.parametrize("model", PORTS)
@virtual
async def test_a_motor_coasts_before_it_reverses_and_a_stop_ends_the_wait(model):
    async with running(model, it=WHEEL) as rig:
        for line in ["on it", "set it 40", "set it direction=reverse", "set it 60", "on it 100"]:
            await asyncio.sleep(1)
            state = await do(rig, f"motor {line}")
        assert state.values == {"direction": "forward"}
        await asyncio.sleep(0.1)
        await rig.fleet.stop()
        await asyncio.sleep(1)
        assert sides(rig) == [
            (1, 18, 1),
            (2, 18, 0.4),
            (3, 18, 0),
            (3.3, 19, 0.4),
            (4, 19, 0.6),
            (5, 19, 0),
        ]


@virtual
async def test_no_series_of_commands_drives_both_sides_or_skips_the_pause():
    chance = random.Random(8)
    lines = ["off it", "on it", "on it 30 reverse", "set it reverse", "set it 70 fade=1s"]
    async with running(it=f"{WHEEL}, pause: 0.5s") as rig:
        for _ in range(300):
            await asyncio.sleep(chance.choice([0.01, 0.1, 0.45, 0.7]))
            await do(rig, f"motor {chance.choice(lines)}")
        changes = [(a, b) for a, b in itertools.pairwise(sides(rig)) if a[1] != b[1]]
        assert len(changes) > 20 and now() > 60
        assert all(a[2] == 0 and b[0] - a[0] >= 0.499 for a, b in changes)


@virtual
async def test_a_plain_motor_refuses_to_reverse():
    async with running(it="kind: motor, pin: 18") as rig:
        with pytest.raises(Refusal):
            await ask(rig, "motor on it direction=reverse")
        assert (await do(rig, "motor on it direction=forward")).on
