"""Scenes with waits, `only_if`, schedules in the file, and the commands that manage jobs."""

import asyncio

import pytest

from bridge.commands import Question
from bridge.config import parse_config
from tests.automation.home import GUEST, KEYHOLDER, SETUP, until

HOUR, DAY = 3600, 86400
CYCLE = """\
scenes:
  cycle:
    only_if: soil < 60
    run: [led on lamp for=10m, wait 10m, led on grow, wait 5m, led off grow, relay on heater]
"""
DAWN = "schedules:\n  dawn: {at: 07:00, every: day, run: [scene run cycle]}\n"


def levels(home):
    return [home.rig.level(name) for name in ("lamp", "grow", "heater")]


@pytest.mark.parametrize("timing", ["", "after=1m"])
async def test_a_scene_with_waits_runs_and_lists_as_one_job(home, timing):
    await home.open(CYCLE)
    assert (await home.run(f"scene run cycle {timing}")).outcome == "run"
    await home.wait(60 if timing else 0)
    assert levels(home) == [1, 0, 0]
    (item,) = home.automation.agenda()
    assert (item.kind, item.id) == ("scene", 1)
    assert "Job 1 (cycle), running" in await home.say("jobs")
    assert "running already" in await home.say("scene run cycle")
    await home.sense("soil", 90)  # its condition was for the start
    await home.wait(599)
    assert levels(home)[1:] == [0, 0]
    await home.wait(1)
    assert levels(home)[1:] == [1, 0]
    await home.wait(300)
    assert levels(home)[1:] == [0, 1] and home.automation.agenda() == []
    assert "Job 1 (cycle) has finished" in home.told()[-1]


@pytest.mark.parametrize(
    ("elapsed", "line"),
    [
        (60, "cancel 1"), (60, "cancel"), (60, "cancel lamp"), (60, "cancel cycle"), (60, "stop"),
        (60, "led off lamp"), (700, "cancel all"), (700, "led off grow"), (700, "skip 1"),
    ],
)  # fmt: skip
async def test_ending_a_scene_ends_the_whole_of_it(home, elapsed, line):
    await home.open(CYCLE)
    await home.run("scene run cycle")
    await home.wait(elapsed)
    assert (await home.run(line)).outcome == "run"
    await home.settle()
    assert home.rig.level("lamp" if elapsed < 600 else "grow") == 0
    assert home.automation.agenda() == []
    await home.wait(HOUR)
    assert (home.runs("grow"), home.runs("heater")) == (elapsed > 600, 0)
    assert "relay on heater → skipped" in await home.say("history heater")


async def test_switching_off_something_else_leaves_it_running(home):
    await home.open(CYCLE)
    await home.run("scene run cycle")
    await home.run("relay off mister")
    await home.wait(900)
    assert home.runs("heater") == 1


async def test_a_crash_is_reported_and_starts_nothing_more(home):
    await home.open(CYCLE)
    await home.run("scene run cycle")
    await home.wait(700)
    await home.crash(CYCLE)
    await home.wait(HOUR)
    assert len(home.told("Job 1 (cycle) was interrupted")) == 1 and home.runs("heater") == 0
    assert "(job): led off grow → done" in await home.say("history grow")


async def test_a_step_that_fails_ends_it_but_not_its_switch_offs(home):
    await home.open()
    await home.run(
        "led on lamp", "wait 1m", "led on grow", "wait 1m", "led off lamp", "led on pin=4"
    )
    await home.plug("shed", False)
    await home.wait(119)
    assert home.rig.level("lamp") == 1
    await home.wait(1)
    assert (home.rig.level("lamp"), home.runs("desk:4")) == (0, 0) and home.told("ended early")


async def test_the_switch_off_that_outlives_a_failed_start_has_a_number(home):
    await home.open()
    await home.plug("shed", False)
    reply = await home.say("led on grow", "wait 1m", "led off lamp")
    assert "◷ led off lamp → Job 1 goes on" in reply and "Cancelled: Job 1" in await home.say(
        "cancel 1"
    )


async def test_the_next_valve_waits_for_the_boards_timer_to_close_the_last(home):
    await home.open()
    await home.run("relay on heater for=0.3s", "wait 0.3s", "relay on mister")
    await home.wait(0.3)
    await until(lambda: not home.engine.state("heater").on)
    await home.wait(0.1)
    assert home.rig.level("mister") == 1


@pytest.mark.parametrize("line", ["scene run cycle", "led on lamp only_if='soil < 60'"])
@pytest.mark.parametrize(
    ("trouble", "why"), [(70, "moisture 70%"), (None, "cannot be known"), ("offline", "offline")]
)
async def test_only_if_is_read_afresh_and_says_why_it_skips(home, line, trouble, why):
    setup = SETUP.replace("board: desk, pin: 26", "board: shed, pin: 26")
    await home.open(CYCLE, setup=setup)
    await home.run(f"{line} after=1m")
    if trouble == "offline":
        await home.plug("shed", False)
    else:
        home.feel("soil", trouble)
    await home.wait(HOUR)
    (told,) = home.told("was skipped")
    assert why in told and why in await home.say(line) and levels(home) == [0, 0, 0]


async def test_a_scenes_condition_does_not_hold_back_its_later_off(home):
    await home.open("scenes: {s: {only_if: soil < 60, run: [led on lamp, led off lamp after=1m]}}")
    await home.run("scene run s")
    home.feel("soil", 90)
    await home.wait(60)
    assert [level for _, level in home.rig.trace("lamp")] == [0, 1, 0]


async def test_a_stop_beside_a_wait_does_not_wait(home):
    await home.open()
    await home.run("relay on heater")
    await home.run("wait 5m", "stop")
    assert home.rig.level("heater") == 0


async def test_a_schedule_in_the_file_runs_follows_edits_and_cannot_be_cancelled(home):
    await home.open(CYCLE + DAWN)
    assert "Job 1 (dawn), every day at 07:00" in await home.say("jobs")
    assert "Use skip or pause" in await home.say("cancel dawn")
    await home.wait(HOUR + 60)
    assert "Cancelled: Job 2 (dawn), running" in await home.say("cancel dawn")
    await home.wait(DAY + HOUR)
    assert (home.runs("lamp"), home.runs("heater"), home.told()) == (2, 1, [])
    await home.run("stop")
    await home.open(CYCLE + DAWN.replace("07:00", "09:00"))
    assert "at 09:00" in await home.say("jobs") and home.automation.paused
    await home.open(CYCLE)
    assert home.automation.jobs == ()


async def test_skip_leaves_out_one_occurrence_and_no_switch_off(home):
    await home.open()
    await home.run("led on lamp at=07:00 every=day", "led off lamp at=08:00 every=day")
    reply = await home.say("skip lamp")
    assert "will not run on Mon 2026-01-05 07:00" in reply and "still run: Job 2" in reply
    await home.open()
    await home.wait(3 * HOUR)
    assert (home.runs("lamp"), len(home.told("Job 2 ran"))) == (0, 1)
    await home.wait(DAY)
    assert home.runs("lamp") == 1


async def test_a_rain_delay_ends_by_itself_and_holds_back_no_switch_off(home):
    await home.open(CYCLE + DAWN)
    await home.run("relay on mister", "relay off mister at=08:00 every=day")
    assert "Job 1 (dawn): paused until Wed 2026-01-07 06:00" in await home.say("pause for=2d")
    await home.wait(DAY)
    assert (home.runs("lamp"), home.rig.level("mister")) == (0, 0)
    await home.open(CYCLE + DAWN)
    await home.run("stop")
    assert "paused until Wed" in await home.say("resume")
    await home.wait(DAY)
    assert home.runs("lamp") == 0 and "It is paused" in await home.say("history lamp since=3d")
    await home.wait(DAY)
    assert home.runs("lamp") == 1


async def test_one_job_is_paused_until_resume(home):
    await home.open()
    await home.run("led on lamp at=07:00 every=day", "led on grow at=07:01 every=day")
    await home.run("pause 1")
    await home.open()
    await home.wait(DAY)
    await home.run("resume lamp")
    await home.wait(DAY)
    assert (len(home.told("Job 1 ran")), len(home.told("Job 2 ran"))) == (1, 2)


async def test_a_bare_cancel_is_the_askers_last_job_or_a_question(home):
    await home.open()
    assert "No jobs" in await home.say("cancel")
    await home.run("led on lamp after=2h", "led on grow after=1h", person=GUEST)
    await home.run("relay on pump after=1h", person=KEYHOLDER)
    assert "Cancelled: Job 2" in await home.say("cancel", person=GUEST)
    with pytest.raises(Question) as asked:
        await home.run("cancel")
    assert asked.value.choices == ("3", "1")
    reply = await home.say("cancel all", person=GUEST)
    assert "Cancelled: Job 1" in reply and "may not move their devices: Job 3" in reply


async def test_cancelling_a_switch_off_says_what_stays_on(home):
    await home.open()
    await home.run("relay on heater", "relay off heater after=5m")
    assert "heater is on, and nothing is waiting" in await home.say("cancel all")


async def test_an_off_names_the_job_that_would_undo_it(home):
    await home.open()
    await home.run("relay on mister after=8s")
    assert "Job 1 will still start mister" in await home.say("relay off mister")


@pytest.mark.parametrize("later", [["led off lamp after=1m"], ["wait 1m", "led off lamp"]])
@pytest.mark.parametrize("line", ["status lamp", "led on lamp for=30m"])
async def test_the_time_left_comes_with_the_job_that_ends_it_sooner(home, later, line):
    await home.open()
    await home.run("led on lamp", *later)
    assert "turn off the lamp" in await home.say(line)


async def test_extend_lengthens_a_timer_within_its_limit(home):
    await home.open()
    assert "Nothing is on for a set time" in await home.say("extend by=5m")
    await home.run("led on lamp for=1m", person=GUEST)
    await home.run("relay on pump for=4m")
    await home.run("extend by=5m")
    assert home.engine.state("pump").remaining == pytest.approx(540, abs=20)
    assert "It goes off in" in await home.say("jobs pump")
    assert "at most 10m" in await home.say("extend pump by=5m")
    assert "not allowed" in await home.say("extend pump by=1s", person=GUEST)


@pytest.mark.parametrize("later", [["led off lamp after=1m"], ["wait 1m", "led off lamp"]])
async def test_extend_puts_off_a_waiting_switch_off(home, later):
    await home.open()
    await home.run("led on lamp", *later)
    await home.run("extend by=5m")
    await home.wait(359)
    assert home.rig.level("lamp") == 1
    await home.wait(1)
    assert home.rig.level("lamp") == 0


async def test_a_second_cancel_does_not_cancel_the_first_ones_switch_off(home):
    await home.open(CYCLE)
    await home.run("scene run cycle")
    await asyncio.gather(home.run("cancel all"), home.run("cancel all"))
    await home.settle()
    assert home.rig.level("lamp") == 0


async def test_a_cycle_can_be_cancelled_while_its_last_valve_runs(home):
    await home.open("scenes: {s: {run: [led on lamp for=1m, wait 1m, led on grow for=1m]}}")
    await home.run("scene run s at=06:01 every=day")
    await home.wait(150)
    reply = await home.say("cancel s")
    assert "Cancelled: Job 2" in reply and "being switched off: grow" in reply
    await home.settle()
    assert (home.rig.level("grow"), len(home.automation.jobs)) == (0, 1)


async def test_a_scene_may_end_with_a_wait(home):
    await home.open("scenes: {s: {run: [led on lamp, wait 1m, wait 1m]}}")
    await home.run("scene run s")
    await home.wait(121)
    assert (home.automation.agenda(), home.told(), home.rig.level("lamp")) == ([], [], 1)


async def test_a_reload_follows_the_file_and_lets_a_running_scene_go_on(home):
    await home.open(CYCLE + DAWN + "rules: {dry: {when: soil < 30, tell: true}}")
    await home.run("scene run cycle")
    await home.sense("soil", 10)
    rules = "rules: {dry: {when: soil < 30, tell: true}, new: {when: soil < 20, tell: true}}"
    home.engine.config = parse_config(SETUP + CYCLE + DAWN.replace("07:00", "09:00") + rules)
    home.engine.hub.reloaded.send()
    await home.wait(900)
    assert [len(home.told(f"Rule {name}")) for name in ("dry", "new")] == [1, 1]
    assert home.runs("heater") == 1 and "at 09:00" in await home.say("jobs")


async def test_an_off_for_a_while_ends_the_scene_comes_back_and_still_goes_off_on_time(home):
    await home.open()
    await home.run("relay on heater", "wait 1m", "relay off heater", "led on lamp")
    await home.run("relay off heater for=3s")
    await asyncio.sleep(4)
    assert home.rig.level("heater") == 1
    await home.wait(60)
    assert (home.rig.level("heater"), home.runs("lamp")) == (0, 0)
