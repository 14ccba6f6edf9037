"""At most once, never late, in order, and with an honest ending."""

import asyncio

import pytest

from benchmarks.rig import clear, dead, now
from bridge.commands import Move, Note
from tests.wire.support import OFF, ON, TOGGLE, Tap, after, bench, body, first, online, virtual


@virtual
async def test_a_lost_command_is_resent_as_the_same_bytes():
    async with online() as rig:
        rig.wire.down = tap = Tap("do", first(2, dead))
        await rig.do("led", TOGGLE)
        assert len(tap.frames) == 3 and len(set(tap.frames)) == 1
        assert rig.changes("led") == [(0, 0), (0.6, 1)]


@virtual
async def test_a_repeat_is_answered_from_memory_without_acting():
    async with online() as rig:
        rig.wire.up = tap = Tap("state", first(3, dead))
        state = await rig.do("led", Move("toggle", duration=0.5))
        assert state.on, "the answer is the first one, though the timer has ended since"
        assert rig.changes("led") == [(0, 0), (0, 1), (0.5, 0)]
        assert tap.frames[0] == tap.frames[-1]
        await asyncio.sleep(4)
        assert rig.fleet.state("led").on is False


@virtual
async def test_a_refusal_is_remembered_too():
    async with online() as rig:
        await rig.do("heater", ON)
        rig.wire.down = Tap("do", first(1, after(0, 1)))
        assert await rig.refusal("fan", ON) == Note("board_interlock", device="fan", other="heater")
        await rig.do("heater", OFF)
        await asyncio.sleep(2)
        assert rig.levels("fan") == [0]


@virtual
async def test_an_older_command_never_overrides_a_newer_one():
    async with online() as rig:
        rig.wire.down = Tap("do", first(1, after(0, 1)))
        await rig.do("led", ON)
        await rig.do("led", OFF)
        await asyncio.sleep(2)
        assert rig.levels("led") == [0, 1, 0]


@pytest.mark.parametrize(
    ("delay", "status", "levels"),
    [(2.99, "done", [0, 1]), (3.0, "refused", [0]), (3.6, "unknown", [0])],
)
@virtual
async def test_a_command_acts_only_before_its_deadline(delay, status, levels):
    async with online() as rig:
        rig.wire.down = Tap("do", after(delay))
        assert (await rig.fleet.move("led", ON)).status == status
        await asyncio.sleep(60)
        assert rig.levels("led") == levels


@virtual
async def test_slow_heartbeats_shorten_a_deadline_and_never_lengthen_it():
    async with online() as rig:
        rig.wire.down = Tap("ping", after(2))
        await rig.restart_bridge()
        await rig.fleet.wait_online()
        rig.wire.down = Tap("do", after(3.001))
        assert await rig.refusal("led", ON) == Note("board_late", device="led")


@virtual
async def test_without_an_answer_the_ending_is_unknown_and_the_real_state_follows():
    async with online() as rig:
        rig.wire.up = dead
        answer = await rig.fleet.move("led", ON)
        assert (answer.status, answer.note.code, now()) == ("unknown", "board_no_answer", 3.5)
        rig.wire.up = clear
        await asyncio.sleep(4)
        assert rig.fleet.state("led").on
        assert [e.state.on for e in rig.events if getattr(e, "device", "") == "led"] == [
            False,
            True,
        ]


@virtual
async def test_a_board_that_restarts_cannot_vouch_for_a_resend():
    async with online() as rig:
        rig.wire.up = dead
        moving = asyncio.create_task(rig.fleet.move("led", ON))
        await asyncio.sleep(0.1)
        rig.wire.up = clear
        rig.wire.boot()
        assert (await moving).status == "unknown"
        await asyncio.sleep(10)
        assert rig.levels("led") == [0, 1, None, 0]


@virtual
async def test_nothing_is_queued_for_an_offline_board():
    async with online() as rig:
        rig.wire.plug(False)
        assert await rig.refusal("led", ON) == Note("board_offline", board="bench")
        assert (await rig.fleet.read("soil")).status == "refused"
        rig.wire.plug(True)
        await asyncio.sleep(10)
        assert rig.levels("led") == [0]


@virtual
async def test_a_frame_that_the_link_would_not_take_is_certainly_refused():
    async with online() as rig:
        rig.wire.connected = False
        assert (await rig.refusal("led", ON)).code == "board_not_sent"


@pytest.mark.parametrize("link", ["mqtt", "serial"])
@virtual
async def test_moves_go_out_in_the_order_in_which_they_were_asked(link):
    async with online(bench(link)) as rig:
        rig.wire.down = tap = Tap("do", after(0.01))
        asked = [("lamp", 10), ("lamp", 20), ("fan", 30), ("strip", 40), ("lamp", 50), ("fan", 60)]
        await asyncio.gather(*(rig.do(name, Move("set", level=n)) for name, n in asked))
        assert [body(frame)["level"] for frame in tap.frames] == [10, 20, 30, 40, 50, 60]


@virtual
async def test_different_devices_move_side_by_side():
    async with online() as rig:
        rig.wire.down = after(0.1)
        await asyncio.gather(*(rig.do(name, ON) for name in ("lamp", "led", "strip", "fan")))
        assert now() == 0.1


@virtual
async def test_a_move_whose_caller_has_gone_is_not_sent_again():
    async with online() as rig:
        rig.wire.down = tap = Tap("do", first(1, dead))
        moves = [asyncio.create_task(rig.fleet.move("led", ON)) for _ in range(2)]
        await asyncio.sleep(0.1)
        for move in moves:
            move.cancel()
        await asyncio.sleep(5)
        assert len(tap.frames) == 1
        assert rig.levels("led") == [0]


@virtual
async def test_a_busy_boards_stdin_never_overflows_and_keeps_room_for_stop():
    async with online(bench("serial")) as rig:
        await asyncio.sleep(0.1)
        rig.wire.down = stdin = Tap(fate=dead)
        names = ("lamp", "led", "strip", "fan", "pump")
        moves = [asyncio.create_task(rig.fleet.move(name, ON)) for name in names]
        await asyncio.sleep(0.9)
        stopped = rig.fleet.stop()
        assert body(stdin.frames[-1])["g"] == rig.fleet.generation
        await asyncio.sleep(0.05)
        assert 180 < sum(len(frame) + 1 for frame in stdin.frames) <= 260
        await asyncio.gather(stopped, *moves)


@virtual
async def test_the_longest_frames_fit_a_serial_window_with_a_stop():
    async with online(bench("serial")) as rig:
        await rig.restart_bridge(generation=10**11)
        await rig.fleet.wait_online()
        rig.fleet._sessions["bench"]._connection.last_id = 10**8
        rig.wire.down = tap = Tap()
        await rig.do("strip", Move("set", level=100, color="#ffffff", duration=432000))
        await rig.fleet.stop()
        assert sum(len(frame) + 1 for frame in tap.frames) < 240
