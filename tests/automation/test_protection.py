"""What a stop takes and what it leaves, and rules that must not go quiet."""

import asyncio

import pytest

from benchmarks.rig import clear, dead
from bridge.commands import DeviceState
from bridge.engine import StateChanged
from tests.automation.home import GUEST, KEYHOLDER, SETUP, until

DAY = 86400
HOT = "rules:\n  hot: {when: soil > 80, run: [relay off heater]}\n"
COLD = "rules:\n  cold: {when: soil < 30, cooldown: 1h, run: [relay on heater]}\n"
LOCK = (
    "  bolt: {kind: servo, class: lock, board: desk, pin: 8, allow: [keyholders],"
    " positions: {locked: 0, unlocked: 90}}\n"
)


async def test_a_rule_that_a_stop_has_paused_still_raises_its_alert(home):
    flood = "when: soil > 80, cooldown: 1h, run: [led on lamp], tell: {text: Water}"
    await home.open(f"rules: {{flood: {{{flood}}}}}")
    await home.run("stop")
    await home.sense("soil", 90)
    await home.sense("soil", 95)
    (alert,) = home.told("Water")
    assert "until you type resume" in alert and home.runs("lamp") == 0
    await home.run("resume")
    await home.wait(1)
    assert home.runs("lamp") == 1


async def test_a_device_that_is_someone_elses_keeps_no_other_from_going_off(home):
    await home.open()
    await home.run("relay on pump", "relay on heater")
    assert (await home.run("relay off pump", "led on lamp", person=GUEST)).outcome == "refused"
    reply = await home.say("relay off kind=relay", person=GUEST)
    assert reply.endswith("Not switched off, since you may not move them: pump.")
    assert (home.rig.level("pump"), home.rig.level("heater"), home.runs("lamp")) == (1, 0, 0)
    assert "not allowed" in await home.say("relay off pump", "relay off pump", person=GUEST)


async def test_rules_and_jobs_that_only_switch_off_or_tell_run_through_a_stop(home):
    await home.open(HOT + "  wet: {when: soil > 80, tell: true}\n")
    await home.run("led off lamp after=1m", "led off grow at=06:01 every=day")
    assert "paused" not in await home.say("stop")
    await home.run("relay on heater", "led on lamp", "led on grow")
    await home.sense("soil", 90)
    await home.wait(60)
    assert [home.rig.level(name) for name in ("heater", "lamp", "grow")] == [0, 0, 0]
    assert home.told("Rule wet")


async def test_a_paused_rule_or_job_still_does_its_switch_offs(home):
    await home.open(HOT.replace("heater]", "heater, led on lamp]"))
    await home.run("led off grow at=06:01 every=day", "relay on mister at=06:01 every=day", "stop")
    await home.run("relay on heater", "led on grow")
    await home.sense("soil", 90)
    await home.wait(60)
    assert [home.rig.level(name) for name in ("heater", "grow")] == [0, 0]
    assert home.runs("lamp") == home.runs("mister") == 0


async def test_a_stop_pauses_only_what_exists_and_start_up_names_it(home):
    await home.open()
    await home.run("stop")
    await home.open(COLD)
    await home.sense("soil", 10)
    assert home.runs("heater") == 1
    await home.run("led on lamp at=07:00 every=day")
    assert "Rule cold, Job 1" in await home.say("stop")
    await home.open(COLD + "  new: {when: soil < 30, run: [led on grow]}\n")
    assert "Rule cold, Job 1." in home.wording.notes(home.engine.standing(), "en")
    await home.sense("soil", 10)
    assert (home.runs("heater"), home.runs("grow")) == (0, 1)


async def test_a_stop_and_a_rules_state_are_written_once_the_disk_has_room(home):
    await home.open(COLD + "  dry: {when: soil < 30, tell: true}\n")
    await home.fill_disk()
    await home.sense("soil", 10)
    await home.run("stop")
    await home.fill_disk(False)
    await home.wait(1)
    await home.crash(
        COLD + "  dry: {when: soil < 30, tell: true}\n", prepare=lambda: home.feel("soil", 10)
    )
    await home.wait(2)
    assert home.automation.paused and len(home.told("Rule dry")) == 1


async def test_a_stop_is_no_way_to_cancel_what_one_may_not(home):
    await home.open(LOCK)
    await home.run("servo move bolt unlocked", "servo move bolt locked after=20s", person=KEYHOLDER)
    await home.run("servo move bolt angle=45 after=10s", "relay on pump after=5s", person=KEYHOLDER)
    reply = await home.say("stop", person=GUEST)
    assert "Cancelled: Job 3" in reply and "Job 2, Job 1" in reply
    assert home.notices[-1].place == "555" and home.told("gus has cancelled this: Job 3")
    await home.wait(20)
    assert (home.engine.state("bolt").values["angle"], home.runs("pump")) == (0, 0)


async def test_a_stop_in_a_scene_leaves_the_door_to_be_locked_on_time(home):
    run = "[servo move bolt unlocked, wait 20s, servo move bolt locked, led on lamp]"
    await home.open(LOCK + f"scenes: {{enter: {{run: {run}}}}}")
    await home.run("scene run enter")
    await home.run("stop")
    await home.wait(19)
    assert home.engine.state("bolt").values["angle"] == 90
    await home.wait(1)
    assert (home.engine.state("bolt").values["angle"], home.runs("lamp")) == (0, 0)


async def test_a_rule_may_switch_a_confirm_device_off(home):
    await home.open(HOT, setup=SETUP.replace("pin: 14,", "pin: 14, confirm: true,"))
    await home.run("relay on heater", confirmed=True)
    await home.sense("soil", 90)
    assert home.rig.level("heater") == 0


async def test_a_cut_out_acts_on_an_input_that_is_already_on_when_it_is_added(home):
    rule = "rules: {leak: {when: button is on, run: [relay off heater], tell: true}}"
    await home.open(rule, prepare=lambda: home.feel("button", 1))
    await home.wait(1)
    assert home.told("Rule leak")


async def test_a_failed_sensor_is_told_once_and_so_is_its_return(home):
    await home.open("rules: {hot: {when: climate.temperature > 30, run: [relay off heater]}}")
    for value in (None, None, 20, 21):
        await home.sense("climate", value, "temperature")
    failed, back = home.told()
    assert "cannot act: hot" in failed and "reads again" in back
    assert "cannot act" in await home.say("history climate") + await home.say("history")


async def test_a_sensor_that_falls_silent_is_told(home, monkeypatch):
    await home.open(HOT)
    old = DeviceState(readings={"moisture": 50}, age=700)
    monkeypatch.setattr(home.rig.fleet, "state", lambda name: old)
    await home.wait(5)
    assert len(home.told("soil has stopped reporting")) == 1


async def reboot(home):
    home.rig.wires["shed"].boot()
    await asyncio.sleep(10)
    await home.wait(1)


async def lose_link(home):
    wire = home.rig.wires["shed"]
    wire.up = wire.down = dead
    await asyncio.sleep(20)
    wire.up = wire.down = clear
    await asyncio.sleep(10)
    await home.wait(1)


@pytest.mark.parametrize("mishap", [reboot, lose_link])
async def test_a_rule_whose_output_was_dropped_runs_again(home, mishap):
    await home.open(COLD.replace("heater]", "heater, led toggle lamp]"))
    await home.sense("soil", 10)
    await mishap(home)
    assert (home.rig.level("heater"), home.runs("heater"), home.rig.level("lamp")) == (1, 2, 1)
    assert home.told("had dropped out")


async def test_so_does_one_whose_output_dropped_while_the_bridge_was_down(home):
    for _ in range(2):
        await home.open(COLD, prepare=lambda: home.feel("soil", 10))
        await home.wait(1)
        assert home.rig.level("heater") == 1


@pytest.mark.parametrize("since", ["relay off heater", "stop", "recovered", "dose ended", "max_on"])
async def test_a_rule_does_not_bring_back_what_was_meant_to_end(home, since):
    await home.open(COLD.replace("heater]", "heater for=1m]") if since == "dose ended" else COLD)
    await home.sense("soil", 10)
    if since == "recovered":
        await home.sense("soil", 50)
    elif since == "max_on":
        home.engine.hub.events.send(StateChanged("heater", DeviceState(on=False), "max_on"))
    elif since == "dose ended":
        await home.wait(2 * 3600)
    else:
        await home.plug("shed", False)  # even one that is refused shows what is wanted
        await home.run(since)
        await home.plug("shed", True)
    await reboot(home)
    await home.wait(70)
    assert home.runs("heater") == 1


async def test_two_rules_that_feed_each_other_are_halted_at_rest(home):
    await home.open(
        "rules:\n  up: {when: heater is off, run: [relay on heater]}\n"
        "  down: {when: heater is on, run: [relay off heater]}\n"
    )
    await home.run("relay on heater")
    await until(lambda: home.told("setting each other off"))
    await home.wait(5)
    assert home.rig.level("heater") == 0 and home.runs("heater") <= 12
    assert "Rule up" in await home.say("status")


async def test_so_are_two_that_feed_each_other_through_jobs(home):
    await home.open(
        "rules:\n  up: {when: heater is off, run: [relay on heater after=1s]}\n"
        "  down: {when: heater is on, run: [relay off heater after=1s]}\n"
    )
    await home.run("relay on heater")
    await home.wait(120)
    assert home.rig.level("heater") == 0 and home.runs("heater") <= 27


async def test_a_busy_button_is_no_loop(home):
    await home.open(
        "rules:\n  up: {when: button is on, run: [led on lamp]}\n"
        "  down: {when: button is off, run: [led off lamp]}\n"
    )
    for step in range(30):
        await home.sense("button", 1 - step % 2)
        await until(lambda step=step: home.rig.level("lamp") == 1 - step % 2)
        home.clock.leap(1)
    assert not home.automation.paused


CUT_OUT = SETUP.replace("pin: 14,", "pin: 14, off_when: [soil > 80],")


async def test_an_off_when_across_boards_cuts_and_refuses(home):
    await home.open(setup=CUT_OUT)
    await home.run("relay on heater")
    await home.sense("soil", 90)
    assert home.rig.level("heater") == 0 and len(home.told("held off")) == 1
    assert "held off by its off_when (soil is above 80%): soil: moisture 90%" in await home.say(
        "relay on heater"
    )
    await home.run("stop")
    await home.sense("soil", 50)
    assert home.rig.level("heater") == 0
    assert (await home.run("relay on heater")).outcome == "run"


async def test_an_off_when_whose_sensor_is_out_of_reach_holds_it_off(home):
    await home.open(setup=CUT_OUT)
    await home.run("relay on heater")
    await home.plug("desk", False)
    await home.settle()
    assert home.rig.level("heater") == 0
    assert "desk is offline" in await home.say("relay on heater")


async def test_an_off_when_is_kept_once_the_outputs_board_is_back(home):
    await home.open(setup=CUT_OUT.replace("pin: 14,", "pin: 14, on_link_loss: keep,"))
    await home.run("relay on heater")
    await home.plug("shed", False)
    await home.sense("soil", 90)
    await home.plug("shed", True)
    await home.wait(1)
    assert home.rig.level("heater") == 0


async def test_a_resume_that_waits_for_a_board_does_not_undo_a_newer_stop(home, monkeypatch):
    async def overtaken(person):
        await home.run("stop")
        return ()

    await home.open()
    await home.run("led on lamp at=07:00 every=day")
    monkeypatch.setattr(home.engine.stop, "resume", overtaken)
    assert (await home.run("resume")).outcome == "refused" and home.automation.paused


async def test_whoever_overrides_a_cut_out_is_warned_while_its_condition_holds(home):
    await home.open(HOT)
    await home.sense("soil", 90)
    assert "soil is above 80% still holds" in await home.say("relay on heater")
    assert "still holds" not in await home.say("led on lamp")
    await home.sense("soil", 50)
    assert "still holds" not in await home.say("relay on heater")


async def test_a_groups_off_outlives_a_stop_though_a_member_has_left_the_set_up(home):
    await home.open("  spare: {kind: led, board: shed, pin: 2}\n")
    await home.run("led off kind=led after=1m")
    await home.open()
    await home.run("stop", "led on lamp")
    await home.wait(60)
    assert [level for _, level in home.rig.trace("lamp")] == [0, 1, 0]
