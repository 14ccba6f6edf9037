import asyncio

import pytest

from benchmarks.rig import now
from tests.drivers.support import I2C, ask, do, feel, running
from tests.wire.support import virtual

CHIPS = ["pcf8574", "mcp23017"]
PLACE = "i2c 0x20"
RELAYS = {
    "roses": "kind: relay, pin: bank.0, active_low: true, max_on: 5s, interlock: [lawn]",
    "lawn": "kind: relay, pin: bank.3, active_low: true, min_off: 2s",
    "lamp": "kind: led, pin: bank.6",
}
FLOAT = "kind: sensor, driver: digital, pin: bank.5, pull: up, active_low: true, interval: 1h"


def bank(chip, **devices):
    return running("pico", f"{I2C}, expanders: {{bank: {{chip: {chip}}}}}", **(devices or RELAYS))


def unplug(rig, seconds):
    rig.hardware.feel(PLACE, None)
    asyncio.get_running_loop().call_later(seconds, rig.hardware.inputs.pop, PLACE)


@pytest.mark.parametrize("chip", CHIPS)
@virtual
async def test_its_relays_keep_every_limit_and_none_clicks_at_start(chip):
    async with bank(chip) as rig:
        assert (await ask(rig, "relay on lawn")).note.code == "board_resting"
        await asyncio.sleep(3 - now())
        await do(rig, "relay on roses")
        assert (await ask(rig, "relay on lawn")).note.code == "board_interlock"
        await asyncio.sleep(6)
        await do(rig, "relay on lawn")
        await do(rig, "led on lamp")
        await asyncio.sleep(1)
        await rig.fleet.stop()
        assert rig.changes("roses") == [(0, 1), (3, 0), (8, 1)]
        assert rig.changes("lawn") == [(0, 1), (9, 0), (10, 1)]
        assert rig.changes("lamp")[-3:] == [(0, 0), (9, 1), (10, 0)]


@pytest.mark.parametrize("chip", CHIPS)
@virtual
async def test_what_outlives_a_reset_is_idled_as_the_board_starts(chip):
    async with bank(chip) as rig:
        await do(rig, "relay on roses")
        rig.wire.power_off()
        await asyncio.sleep(1)
        rig.wire.boot()
        assert rig.changes("roses") == [(0, 1), (0, 0), (1, 1)]
        assert rig.levels("lawn") == [1]


@pytest.mark.parametrize("chip", CHIPS)
@virtual
async def test_an_on_that_did_not_reach_the_chip_is_unknown_and_never_happens_later(chip):
    async with bank(chip) as rig:
        unplug(rig, 2)
        assert (await ask(rig, "relay on roses")).status == "unknown"
        await asyncio.sleep(4)
        assert 0 not in rig.levels("roses")
        assert rig.fleet.state("roses").on is False
        await do(rig, "relay on roses")
        assert rig.level("roses") == 0


@pytest.mark.parametrize("chip", CHIPS)
@virtual
async def test_an_off_is_tried_until_a_stuck_bus_lets_it_through(chip):
    async with bank(chip) as rig:
        await do(rig, "relay on roses")
        rig.hardware.shorted.add(4)
        assert (await ask(rig, "relay off roses")).status == "unknown"
        await asyncio.sleep(3)
        assert (await ask(rig, "relay on lawn")).status != "done"
        assert (rig.level("roses"), rig.fleet.state("roses").on) == (0, None)
        rig.hardware.shorted.clear()
        await asyncio.sleep(0.3)
        assert (rig.level("roses"), rig.level("lawn")) == (1, 1)
        assert rig.fleet.state("roses").on is False


@pytest.mark.parametrize("chip", CHIPS)
@virtual
async def test_a_run_does_not_come_back_with_a_chip_that_was_gone(chip):
    async with bank(chip, pump="kind: relay, pin: bank.1, active_low: true") as rig:
        await do(rig, "relay on pump")
        unplug(rig, 60)
        await asyncio.sleep(70)
        assert rig.levels("pump").count(0) == 1
        assert (rig.level("pump"), rig.fleet.state("pump").on) == (1, False)


@pytest.mark.parametrize("chip", CHIPS)
@virtual
async def test_a_chip_that_alone_was_reset_is_set_up_again(chip):
    async with bank(chip, it=FLOAT, **RELAYS) as rig:
        await do(rig, "relay on roses")
        await asyncio.sleep(0.5)
        rig.hardware.wiring.chips[0x20].power_on()
        await asyncio.sleep(1.1)
        assert [rig.level(name) for name in RELAYS] == [0, 1, 0]
        states = [e.state for e in rig.events if getattr(e, "device", "") == "it"]
        assert {"state": 1} not in [state.readings for state in states]


@pytest.mark.parametrize("chip", CHIPS)
@virtual
async def test_its_input_is_prompt_holds_an_output_off_and_fails_with_the_chip(chip):
    pump = "kind: relay, pin: 15, off_when: [it is on]"
    async with bank(chip, it=FLOAT, pump=pump) as rig:
        await asyncio.sleep(1)
        for trouble in (lambda: feel(rig, state=1), lambda: unplug(rig, 1)):
            await do(rig, "relay on pump")
            trouble()
            await asyncio.sleep(0.15)
            assert rig.level("pump") == 0
            feel(rig, state=0)
            await asyncio.sleep(3)
            assert rig.fleet.state("it").readings == {"state": 0}
