"""`stop` cannot be lost or undone, and nothing else passes for one."""

import asyncio

import pytest

from benchmarks.rig import clear, dead
from bridge.commands import Move
from tests.wire.support import ON, Tap, after, bench, body, first, online, virtual


@virtual
async def test_stop_switches_off_every_output_and_leaves_servos():
    async with online() as rig:
        running = ["lamp", "led", "strip", "pump", "fan"]
        for name in running:
            await rig.do(name, ON)
        await rig.do("horn", Move("beep", duration=60))
        await rig.do("vent", Move("angle", angle=90))
        answers = await rig.fleet.stop()
        assert answers["bench"].status == "done"
        assert rig.hardware.levels == {4: 0, 13: 0, 2: 0, 15: 1, 14: 0, 18: 0, 22: 0.075, 16: 0}
        assert rig.causes() == [(name, "stop") for name in [*running, "horn"]]
        assert (await rig.do("lamp", ON)).on


@virtual
async def test_stop_is_sent_before_the_call_returns():
    async with online() as rig:
        rig.wire.down = tap = Tap()
        stopped = rig.fleet.stop()
        assert body(tap.frames[0])["g"] == rig.fleet.generation > 0
        await stopped


@virtual
async def test_stop_voids_what_waits_and_what_it_overtakes():
    async with online(bench("serial")) as rig:
        rig.wire.down = Tap("do", after(1))
        moves = [asyncio.create_task(rig.fleet.move("led", ON)) for _ in range(3)]
        await asyncio.sleep(0.1)
        await rig.fleet.stop()
        answers = await asyncio.gather(*moves)
        assert {(a.status, a.note.code) for a in answers} == {("refused", "board_voided")}
        await asyncio.sleep(5)
        assert rig.levels("led") == [0]


@virtual
async def test_a_move_is_not_resent_ahead_of_a_stop_that_was_lost():
    async with online() as rig:
        rig.wire.down = dead
        move = asyncio.create_task(rig.fleet.move("led", ON))
        await asyncio.sleep(0.1)
        stopped = rig.fleet.stop()
        rig.wire.down = Tap("ping", first(2, dead))
        await stopped
        assert (await move).status == "refused"
        assert rig.levels("led") == [0]


@virtual
async def test_a_move_that_acted_before_the_stop_is_still_done():
    async with online() as rig:
        rig.wire.up = Tap("state", first(1, dead))
        move = asyncio.create_task(rig.fleet.move("led", ON))
        await asyncio.sleep(0.1)
        await rig.fleet.stop()
        assert (await move).status == "done"
        assert rig.levels("led") == [0, 1, 0]
        assert rig.fleet.state("led").on is False


@virtual
async def test_a_later_move_brings_the_stop_with_it_and_is_not_undone_by_it():
    async with online() as rig:
        await rig.do("lamp", ON)
        rig.wire.down = Tap("ping", after(1))
        stopped = rig.fleet.stop()
        await rig.do("led", ON)
        assert rig.level("lamp") == 0
        await stopped
        assert rig.levels("led") == [0, 1]


@virtual
async def test_a_read_brings_a_missed_stop_with_it():
    async with online() as rig:
        await rig.do("heater", ON)
        rig.wire.down = Tap("ping", dead)
        await rig.fleet.stop()
        assert (await rig.fleet.read("heater")).state.on is False


@pytest.mark.parametrize("told", [True, False], ids=["unplugged", "silent"])
@pytest.mark.parametrize("restart", [True, False])
@virtual
async def test_a_board_that_missed_a_stop_applies_it_on_its_return(told, restart):
    async with online() as rig:
        await rig.do("lamp", ON)
        rig.wire.down = dead
        rig.wire.plug(not told)
        answer = (await rig.fleet.stop())["bench"]
        assert (answer.status, answer.note.code) == ("unknown", "board_stop_unheard")
        if restart:
            await rig.restart_bridge()
        await asyncio.sleep(100)
        assert rig.level("lamp") == 1
        rig.wire.down = clear
        rig.wire.plug(True)
        await rig.fleet.wait_online()
        assert rig.level("lamp") == 0


@pytest.mark.parametrize("stored", [3, 2, 0], ids=["all", "not the last", "database lost"])
@virtual
async def test_a_restart_is_no_stop_whatever_was_stored_and_the_next_stop_works(stored):
    async with online() as rig:
        generations = [0]
        for _ in range(3):
            await rig.fleet.stop()
            generations.append(rig.fleet.generation)
        await rig.do("lamp", ON)
        await rig.restart_bridge(generations[stored])
        await asyncio.sleep(30)
        assert rig.level("lamp") == 1

        # The hardest case: the board is ahead, misses the stop, and the bridge restarts again.
        rig.wire.plug(False)
        await rig.fleet.stop()
        await rig.restart_bridge()
        rig.wire.plug(True)
        await rig.fleet.wait_online()
        assert rig.levels("lamp") == [0, 1, 0]
