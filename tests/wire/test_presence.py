"""Handshakes, heartbeats, reboots, and keeping the bridge's view true."""

import asyncio

import pytest

from benchmarks.rig import clear, dead, now
from bridge.commands import Move, Note
from firmware import protocol
from tests.wire.support import OFF, ON, Bench, Tap, after, bench, body, online, virtual


@virtual
async def test_a_board_is_online_only_once_every_output_has_reported():
    async with online(bench(soil=None, air=None)) as rig:
        await rig.do("lamp", ON)
        rig.wire.up = Tap("state", dead)
        await rig.restart_bridge()
        await asyncio.sleep(20)
        assert not rig.fleet.presence("bench").online
        assert rig.fleet.state("lamp") is None
        rig.wire.up = clear
        await rig.fleet.wait_online("bench")
        assert (rig.fleet.state("lamp").on, rig.fleet.state("led").on) == (True, False)


@virtual
async def test_silence_makes_a_board_offline_and_its_return_is_no_reboot():
    async with online() as rig:
        await rig.do("lamp", ON)
        rig.wire.up = dead
        await asyncio.sleep(8.9)
        assert rig.fleet.presence("bench").online
        await asyncio.sleep(0.2)
        assert rig.fleet.state("lamp") is None
        rig.wire.up = clear
        await rig.fleet.wait_online()
        assert rig.fleet.state("lamp").on
        assert rig.presences() == [(True, False), (False, False), (True, False)]


@virtual
async def test_replayed_heartbeats_keep_neither_end_believing_in_the_other():
    async with online() as rig:
        await rig.do("heater", ON)
        rig.wire.down, rig.wire.up = pings, pongs = Tap("ping"), Tap("pong")
        await asyncio.sleep(4)
        rig.wire.down = rig.wire.up = dead
        for _ in range(16):
            await asyncio.sleep(1)
            rig.wire.to_board(pings.frames[0])
            rig.wire.to_bridge(pongs.frames[0])
        assert not rig.fleet.presence("bench").online
        assert rig.levels("heater") == [0, 1, 0]


@virtual
async def test_a_reboot_is_noticed_at_once_and_restores_nothing():
    async with online() as rig:
        await rig.do("pump", ON)
        await rig.do("vent", Move("angle", angle=90))
        await asyncio.sleep(1)
        rig.wire.boot()
        await asyncio.sleep(0.001)
        assert rig.presences() == [(True, False), (False, False), (True, True)]
        assert (rig.fleet.state("pump").on, rig.fleet.state("vent").values.get("angle")) == (
            False,
            None,
        )
        await asyncio.sleep(30)
        assert rig.levels("pump") == [1, 0, None, 1]
        assert rig.levels("vent") == [0, 0.075, None, 0]


@pytest.mark.parametrize("restarted", ["board", "bridge"])
@virtual
async def test_a_recorded_conversation_is_worthless_after_either_end_restarts(restarted):
    async with Bench(bench()) as rig:
        await rig.restart_bridge()
        rig.wire.down = recording = Tap()
        await rig.restart_bridge()
        await rig.fleet.wait_online()
        await rig.do("led", ON)
        rig.wire.down = clear
        await rig.do("led", OFF)
        rig.wire.boot() if restarted == "board" else await rig.restart_bridge()
        await asyncio.sleep(0.1)
        assert {"hello", "ping", "do"} <= {body(frame)["t"] for frame in recording.frames}
        for frame in recording.frames:
            rig.wire.to_board(frame)
        assert rig.levels("led").count(1) == 1


@virtual
async def test_a_wrong_key_is_named_and_moves_nothing():
    async with online() as rig:
        await rig.restart_bridge(secret="another")
        await asyncio.sleep(30)
        assert rig.trouble() == Note("board_wrong_key", board="bench")
        assert await rig.refusal("led", ON) == rig.trouble()
        assert rig.presences() == [(True, False), (False, False)], "said once"
        rig.wire.power_off()
        await asyncio.sleep(12)
        assert rig.trouble() is None


@virtual
async def test_a_board_on_usb_needs_no_key():
    async with online(bench("serial")) as rig:
        await rig.restart_bridge(secret="another")
        await rig.fleet.wait_online()
        assert (await rig.do("led", ON)).on


@virtual
async def test_another_board_on_the_port_is_named_and_gets_no_settings():
    rig = Bench(bench("serial"))
    rig.wire.identity["name"] = "shed"
    async with rig:
        await asyncio.sleep(5)
        assert rig.trouble() == Note("board_wrong_name", board="bench", found="shed")
        assert rig.hardware.files == {}


@pytest.mark.parametrize(("v", "code"), [(1, "board_first_release"), (3, "board_wrong_version")])
@virtual
async def test_another_version_of_the_protocol_asks_for_a_flash_or_an_update(v, code):
    async with Bench(bench()) as rig:
        rig.wire.up = Tap("welcome", lambda f: clear(protocol.BOARD.seal(body(f) | {"v": v})))
        await asyncio.sleep(1)
        assert rig.trouble() == Note(code, board="bench")


@virtual
async def test_a_links_own_trouble_is_passed_on():
    async with online() as rig:
        rig.wire.trouble = "The port is busy."
        rig.wire.plug(False)
        assert rig.trouble() == Note("board_link_down", board="bench", reason="The port is busy.")


@virtual
async def test_a_slow_link_still_connects():
    async with Bench(bench()) as rig:
        rig.wire.down = rig.wire.up = after(0.6)
        await asyncio.wait_for(rig.fleet.wait_online(), 60)
        assert (await rig.do("led", ON)).on


@virtual
async def test_a_lost_report_of_a_cut_off_is_fetched_with_its_cause():
    async with online() as rig:
        await rig.do("pump", ON)
        rig.wire.up = Tap("state", dead)
        await asyncio.sleep(10.01)
        rig.wire.up = clear
        await asyncio.sleep(4)
        assert rig.causes() == [("pump", "max_on")]


@virtual
async def test_a_cut_off_while_the_bridge_was_away_is_reported_once():
    async with online() as rig:
        await rig.do("heater", ON)
        await rig.fleet.close()
        await asyncio.sleep(60)
        for _ in range(2):
            await rig.restart_bridge()
            await asyncio.sleep(10)
        assert rig.causes() == [("heater", "link_loss")]


@virtual
async def test_a_delayed_report_does_not_override_a_newer_one():
    async with online() as rig:
        rig.wire.up = Tap("state", after(0, 1))
        await rig.do("led", ON)
        rig.wire.up = clear
        await rig.do("led", OFF)
        await asyncio.sleep(1.001)
        assert rig.fleet.state("led").on is False


@virtual
async def test_a_state_knows_its_age_even_if_its_frame_was_slow():
    async with online() as rig:
        await asyncio.sleep(4.9)
        rig.wire.up = Tap("state", after(0.7))
        await asyncio.sleep(1)
        assert rig.fleet.state("soil").age == pytest.approx(now() - 5, abs=0.005)


@virtual
async def test_a_subscriber_that_raises_harms_nobody(caplog):
    async with online(bench(soil=None, air=None)) as rig:
        later = []
        rig.fleet.subscribe(lambda event: 1 / 0)
        rig.fleet.subscribe(later.append)
        await rig.do("led", ON)
        assert [event.device for event in later] == ["led"]
        assert "ZeroDivisionError" in caplog.text


@virtual
async def test_an_idle_board_costs_two_frames_a_heartbeat():
    async with online(bench(soil=None, air=None)) as rig:
        rig.wire.down = rig.wire.up = tap = Tap()
        await asyncio.sleep(300)
        assert {body(frame)["t"] for frame in tap.frames} == {"ping", "pong"}
        assert 180 < len(tap.frames) < 220
