"""Timers and limits, which the board keeps by itself. Each test compares a pin's whole trace."""

import asyncio
from functools import partial

import pytest

from benchmarks.rig import dead
from bridge.commands import DeviceState, Move, Note
from bridge.sim.hardware import FakeHardware
from firmware.hardware import TICKS
from tests.wire.support import OFF, ON, TOGGLE, bench, online, only, virtual

LIMITED = bench(lamp="kind: led, driver: pwm, pin: 4, max_on: 10s, min_off: 1s, interlock: [led]")
STARTS = [
    ON,
    TOGGLE,
    Move("set", level=40),
    Move("adjust", by=40),
    Move("blink", times=2, interval=1),
]
op = {"ids": lambda move: move.op}


@pytest.mark.parametrize("first_tick", [0, TICKS - 1500], ids=["from zero", "across the wrap"])
@virtual
async def test_timers_end_on_time(first_tick):
    async with online(hardware=partial(FakeHardware, first_tick=first_tick)) as rig:
        assert await rig.do("led", Move("on", duration=3)) == DeviceState(on=True, remaining=3)
        assert await rig.do("pump", ON) == DeviceState(on=True, remaining=10, capped=True)
        await asyncio.sleep(20)
        assert rig.changes("led") == [(0, 0), (0, 1), (3, 0)]
        assert rig.changes("pump") == [(0, 1), (0, 0), (10, 1)]
        assert rig.causes() == [("led", "timer"), ("pump", "max_on")]
        assert (await rig.do("led", ON)).on, "deadlines are still understood"


@pytest.mark.parametrize(
    ("second", "rest"),
    [
        (ON, []),
        (OFF, [(1, 0)]),
        (Move("on", duration=1), [(2, 0)]),
        (Move("set", level=30), [(1, 0.3), (5, 0)]),
        (Move("set", level=30, duration=9), [(1, 0.3), (10, 0)]),
        (Move("adjust", by=-20), [(1, 0.8), (5, 0)]),
    ],
)
@virtual
async def test_on_off_and_for_replace_the_timer_and_a_level_keeps_it(second, rest):
    async with online() as rig:
        await rig.do("lamp", Move("on", duration=5))
        await asyncio.sleep(1)
        await rig.do("lamp", second)
        await asyncio.sleep(60)
        assert rig.changes("lamp") == [(0, 0), (0, 1), *rest]


@virtual
async def test_time_left_counts_down():
    async with online() as rig:
        await rig.do("led", Move("on", duration=30))
        await asyncio.sleep(12)
        state = rig.fleet.state("led")
        assert state.remaining - state.age == pytest.approx(18, abs=0.02)
        assert (await rig.fleet.read("led")).state.remaining == 18


@pytest.mark.parametrize("again", [ON, *STARTS[2:]], **op)
@virtual
async def test_max_on_counts_from_the_edge_whatever_follows(again):
    async with online(LIMITED) as rig:
        await asyncio.sleep(1)
        await rig.do("lamp", ON)
        for _ in range(3):
            await asyncio.sleep(2)
            await rig.do("lamp", again)
        state = await rig.do("lamp", ON)
        assert (state.remaining, state.capped) == (4, True)
        await asyncio.sleep(60)
        assert rig.changes("lamp")[-1] == (11, 0)


@pytest.mark.parametrize(
    "move",
    [
        Move("on", duration=5),
        Move("set", level=5, duration=5),
        Move("blink", times=3, interval=1),
        Move("blink", interval=1, duration=5),
    ],
    **op,
)
@virtual
async def test_a_run_that_does_not_fit_what_is_left_of_max_on_is_refused(move):
    async with online(LIMITED) as rig:
        await asyncio.sleep(1)
        await rig.do("lamp", ON)
        await asyncio.sleep(6)
        note = await rig.refusal("lamp", move)
        assert note == Note("board_too_long", device="lamp", limit=10, left=4)
        await asyncio.sleep(60)
        assert rig.changes("lamp") == [(0, 0), (1, 1), (11, 0)]


@virtual
async def test_a_run_of_exactly_max_on_is_not_a_cut_off():
    async with online() as rig:
        assert not (await rig.do("pump", Move("on", duration=10))).capped
        await asyncio.sleep(11)
        assert rig.causes() == [("pump", "timer")]


@pytest.mark.parametrize("start", STARTS, **op)
@virtual
async def test_min_off_holds_after_boot_and_after_each_run(start):
    async with online(LIMITED) as rig:
        for _ in range(2):
            await asyncio.sleep(0.999)
            assert await rig.refusal("lamp", start) == Note("board_resting", device="lamp", left=1)
            await rig.do("lamp", OFF)  # which does not start the rest again
            await asyncio.sleep(0.001)
            await rig.do("lamp", start)
            await rig.do("lamp", OFF)
        assert [time for time, level in rig.changes("lamp") if level] == [1, 2]


@virtual
async def test_blinking_cannot_dodge_min_off():
    async with online(LIMITED) as rig:
        await asyncio.sleep(1)
        note = await rig.refusal("lamp", Move("blink", interval=0.5))
        assert note == Note("board_too_fast", device="lamp", rest=1)
        await rig.do("lamp", Move("blink", times=1, interval=0.5))


@pytest.mark.parametrize("start", STARTS, **op)
@virtual
async def test_an_interlock_holds_both_ways_and_through_dark_phases(start):
    async with online(LIMITED) as rig:
        await rig.do("led", ON)
        await asyncio.sleep(1)
        assert await rig.refusal("lamp", start) == Note(
            "board_interlock", device="lamp", other="led"
        )
        await rig.do("led", OFF)
        await rig.do("lamp", start)
        await asyncio.sleep(1.5)
        assert await rig.refusal("led", ON) == Note("board_interlock", device="led", other="lamp")
        assert rig.levels("led") == [0, 1, 0]


@virtual
async def test_link_loss_spares_what_is_kept_and_what_has_a_timer():
    async with online() as rig:
        await rig.do("lamp", ON)
        await rig.do("fan", ON)
        await rig.do("pump", Move("on", duration=9))
        rig.wire.down = dead
        await asyncio.sleep(600)
        assert rig.changes("fan") == [(0, 0), (0, 1), (15, 0)]
        assert rig.changes("lamp") == [(0, 0), (0, 1)]
    async with online() as rig:
        await rig.do("heater", Move("on", duration=60))
        rig.wire.down = dead
        await asyncio.sleep(600)
        assert rig.changes("heater") == [(600, 0), (600, 1), (660, 0)]


@virtual
async def test_a_board_that_the_bridge_cannot_hear_counts_as_cut_off():
    async with online() as rig:
        await rig.do("heater", ON)
        rig.wire.up = dead
        await asyncio.sleep(25)
        assert rig.levels("heater") == [0, 1, 0]


@pytest.mark.parametrize(
    ("device", "move", "times"),
    [
        ("led", Move("blink", interval=0.5), [0, 0.5, 1, 1.5, 2, 2.5]),
        ("led", Move("blink", times=2, interval=0.05), [0, 0.05, 0.1, 0.15]),
        ("led", Move("blink", interval=1, duration=2.5), [0, 1, 2, 2.5]),
        ("led", Move("blink", times=9, interval=1, duration=0.5), [0, 0.5]),
        ("horn", Move("beep", tone=440), [0, 0.2]),
        ("horn", Move("beep", times=2, tone=440), [0, 0.2, 0.4, 0.6]),
        ("horn", Move("beep", tone=440, duration=3), [0, 3]),
    ],
)
@virtual
async def test_blinks_and_beeps_end_off(device, move, times):
    async with online() as rig:
        await rig.do(device, move)
        await asyncio.sleep(10)
        lit = 1 if device == "led" else 0.5
        assert rig.changes(device)[1:] == [(t, 0 if n % 2 else lit) for n, t in enumerate(times)]
        assert rig.fleet.state(device).on is False
        assert rig.causes() == ([(device, "timer")] if move.duration else [])
        assert rig.hardware.frequencies[16] == (move.args.get("tone", 2000))


@virtual
async def test_a_level_ends_a_blink_and_stays():
    async with online() as rig:
        await rig.do("lamp", Move("blink", interval=1))
        await asyncio.sleep(1.5)
        await rig.do("lamp", Move("set", level=30))
        await asyncio.sleep(10)
        assert rig.changes("lamp") == [(0, 0), (0, 1), (1, 0), (1.5, 0.3)]


@virtual
async def test_active_low_pwm_never_leaves_its_idle_level_unasked():
    config = bench(**only(fan="kind: motor, pin: 18, active_low: true"))
    async with online(config) as rig:
        await rig.do("fan", Move("set", level=25))
        await rig.restart_bridge(config=bench(**only(led="kind: led, pin: 13")))
        await rig.fleet.wait_online()
        assert [level for _, pin, level in rig.wire.trace if pin == 18] == [1, 0.75, 1]


@pytest.mark.parametrize(
    ("device", "move"),
    [
        ("lamp", Move("set", level=101)),
        ("lamp", Move("set", level=-1)),
        ("lamp", Move("set", color="#ff0000")),
        ("lamp", Move("on", duration=6 * 86400)),
        ("lamp", Move("blink", interval=0.001)),
        ("lamp", Move("blink", times=0)),
        ("led", Move("set", level=50)),
        ("led", Move("adjust", by=20)),
        ("pump", Move("angle", angle=90)),
        ("vent", Move("angle", angle=181)),
        ("vent", Move("angle", angle=float("nan"))),
        ("vent", Move("angle")),
        ("vent", ON),
        ("horn", Move("beep", tone=5)),
        ("soil", ON),
    ],
)
@virtual
async def test_the_board_itself_refuses_what_is_out_of_range(device, move):
    async with online() as rig:
        rig.wire.trace.clear()
        assert await rig.refusal(device, move) == Note("board_cannot", device=device)
        assert rig.wire.trace == []


@virtual
async def test_a_hardware_error_is_neither_done_nor_refused():
    async with online() as rig:

        class Frequencies(dict):
            def __setitem__(self, pin, hertz):
                raise RuntimeError("out of PWM timers")

        rig.hardware.frequencies = Frequencies()
        answer = await rig.fleet.move("horn", Move("beep", tone=440))
        assert (answer.status, answer.note.code) == ("unknown", "board_fault")
        assert answer.state.on is False
        assert (await rig.do("led", ON)).on


@virtual
async def test_frames_keep_the_timers_when_the_control_loop_gets_no_turn():
    async with online() as rig:
        await rig.do("pump", Move("on", duration=1))
        rig.wire._task.cancel()
        for _ in range(20):
            await asyncio.sleep(0.1)
            rig.wire.to_board(b"#pt noise")
        assert rig.changes("pump") == [(0, 1), (0, 0), (1, 1)]
        rig.wire._task = asyncio.create_task(asyncio.sleep(1))
