import asyncio
from dataclasses import replace

import pytest

from benchmarks.rig import dead
from bridge.boards import outbox
from bridge.commands import Person, Plan, parse_typed
from bridge.config import BUILTIN
from bridge.engine import StopRecord, stop
from bridge.store import StoreError
from tests.fakes.bridge import wired

OWNER = Person("terminal", "1", "owner", owner=True)


@pytest.fixture
async def bridge(example, tmp_path):
    async with wired(example, tmp_path) as bridge:
        yield bridge


def run(bridge, *lines):
    plan = Plan(tuple(parse_typed(BUILTIN, line) for line in lines), "exact")
    return asyncio.create_task(bridge.engine.run(plan, OWNER))


def statuses(result):
    return [step.status for step in result.steps]


async def test_steps_run_in_order_and_report_the_boards_state(bridge):
    await run(bridge, "relay on heater")
    result = await run(bridge, "relay off heater", "relay on mister", "led set desk_lamp 40")
    assert statuses(result) == ["done"] * 3
    assert (bridge.rig.level("heater"), bridge.rig.level("mister")) == (0, 1)
    assert result.steps[2].state.level == 40


async def test_a_plan_with_one_bad_step_moves_nothing(bridge):
    result = await run(bridge, "led on grow_light", "relay on pump for=1h")
    assert (result.outcome, bridge.rig.level("grow_light")) == ("refused", 0)


async def test_after_a_failure_only_switch_offs_go_on(bridge):
    await run(bridge, "relay on heater")
    bridge.rig.wires["desk"].plug(False)
    result = await run(bridge, "motor on fan", "led on grow_light", "relay off heater")
    assert statuses(result) == ["refused", "skipped", "done"]
    assert (bridge.rig.level("grow_light"), bridge.rig.level("heater")) == (0, 0)


async def test_one_offline_board_does_not_hold_back_the_rest_of_a_group(bridge):
    bridge.rig.wires["desk"].plug(False)
    assert statuses(await run(bridge, "led on kind=led")) == ["refused", "refused", "done"]


async def test_stop_switches_off_leaves_servos_and_is_stored(bridge):
    await run(bridge, "relay on pump", "led on pin=4", "servo move window open")
    window = bridge.rig.level("window")
    assert statuses(await run(bridge, "stop")) == ["done"]
    assert [bridge.rig.level(name) for name in ("pump", "desk:4", "window")] == [1, 0, window]
    assert await StopRecord(bridge.database).generation() == bridge.rig.fleet.generation > 0


@pytest.mark.parametrize("turns", range(6))
async def test_whenever_a_stop_comes_nothing_earlier_is_left_on(bridge, turns):
    earlier = run(bridge, "led on kind=led", "relay on heater")
    for _ in range(turns):
        await asyncio.sleep(0)
    await run(bridge, "stop")
    assert statuses(await earlier)[-1] != "unknown"
    assert not any(bridge.rig.level(name) for name in ("desk_lamp", "grow_light", "heater"))


async def test_a_plan_is_not_voided_by_its_own_stop(bridge):
    assert statuses(await run(bridge, "stop", "led on grow_light")) == ["done", "done"]


@pytest.mark.parametrize("rest", ["led on nonsense", "led on", "servo move door unlocked"])
async def test_a_stop_runs_whatever_is_wrong_with_the_rest_of_its_message(bridge, rest):
    await run(bridge, "relay on heater")
    result = await run(bridge, "stop", rest)
    assert ([s.step.command for s in result.steps], bridge.rig.level("heater")) == (["stop"], 0)


async def test_a_stop_that_cannot_be_stored_still_stops_and_says_so(bridge, monkeypatch):
    async def full(work):
        raise StoreError("database or disk is full")

    await run(bridge, "relay on heater")
    monkeypatch.setattr(bridge.database, "transact", full)
    (step,) = (await run(bridge, "stop")).steps
    assert [note.code for note in step.notes] == [
        "stopped",
        "stop_leaves_positions",
        "stop_not_stored",
    ]
    assert bridge.rig.level("heater") == 0


async def test_a_stop_that_a_board_did_not_answer_is_not_called_done(bridge):
    bridge.rig.wires["desk"].down = dead
    (step,) = (await run(bridge, "stop")).steps
    assert (step.status, step.notes[0].facts) == ("unknown", {"boards": ("desk",)})


@pytest.mark.parametrize(("lost", "state"), [("down", "state_off"), ("up", "state_capped")])
async def test_the_real_state_is_told_once_a_silent_board_answers(bridge, monkeypatch, lost, state):
    monkeypatch.setattr(outbox, "DEADLINE", 0.2)
    wire = bridge.rig.wires["greenhouse"]
    weather = getattr(wire, lost)
    setattr(wire, lost, dead)
    assert statuses(await run(bridge, "relay on heater")) == ["unknown"]
    setattr(wire, lost, weather)
    async with asyncio.timeout(30):
        while not bridge.notices:
            await asyncio.sleep(0.01)
    assert bridge.notices[0].notes[0].facts["state"].code == state


async def test_a_broken_sensor_is_not_a_reading(bridge, example):
    bridge.rig.wires["greenhouse"].hardware.set_reading(example.devices["climate"], None, None)
    async with asyncio.timeout(30):
        while (step := (await run(bridge, "sensor read climate")).steps[0]).status == "done":
            await asyncio.sleep(0.2)  # a DHT22 may be read only every two seconds
    assert step.status == "refused" and step.notes[0].code.startswith("state_failed")


async def test_ends_of_runs_outages_and_reboots_are_news(bridge):
    async def told():
        async with asyncio.timeout(30):
            while not bridge.notices:
                await asyncio.sleep(0.01)
        return bridge.notices.pop(0).notes[0].code

    assert bridge.notices == []
    await run(bridge, "relay on pump for=0.1s")
    assert await told() == "run_ended"
    bridge.rig.wires["desk"].plug(False)
    assert await told() == "news_offline"
    bridge.rig.wires["desk"].plug(True)
    assert await told() == "news_online"
    bridge.rig.wires["desk"].boot()
    assert [await told(), await told()] == ["news_offline", "news_rebooted"]


async def test_a_stop_that_met_a_full_disk_is_stored_once_there_is_room(bridge, monkeypatch):
    monkeypatch.setattr(stop, "_STORE_AGAIN", 0.01)
    record, connection = StopRecord(bridge.database), bridge.database._connection
    connection.execute("PRAGMA query_only = true")
    await run(bridge, "stop")
    assert record.unsaved and await record.generation() == bridge.rig.fleet.generation
    await bridge.database.read(lambda db: db.execute("PRAGMA query_only = false"))
    async with asyncio.timeout(30):
        while record.unsaved:
            await asyncio.sleep(0.01)
    assert await record.generation() == bridge.rig.fleet.generation


async def test_a_simulations_stop_is_not_the_hardwares(bridge):
    await StopRecord(bridge.database, simulated=True).save(7)
    assert await StopRecord(bridge.database).generation() == 0


async def test_a_rule_may_switch_a_confirm_device_off_but_not_on(bridge):
    async def outcome(line, source):
        plan = Plan((parse_typed(BUILTIN, line),), "exact")
        return (await bridge.engine.run(plan, replace(OWNER, source=source))).outcome

    assert await outcome("servo move door locked", "rule") == "run"
    assert await outcome("servo move door unlocked", "rule") == "confirm"
    assert await outcome("servo move door locked", "terminal") == "confirm"
