"""Making, firing, cancelling and stopping jobs."""

import asyncio
import re
from dataclasses import replace

import pytest

from bridge.automation import jobs
from tests.automation.home import GUEST, KEYHOLDER, SETUP, until

DAY = 86400


async def test_a_delayed_job_says_when_and_fires_once(home):
    await home.open()
    reply = await home.say("relay on pump for=20s after=90s", person=KEYHOLDER)
    assert "Job 1 runs on Mon 2026-01-05 06:01:30 EST." in reply
    await home.wait(89)
    assert home.runs("pump") == 0
    await home.wait(1)
    assert home.runs("pump") == 1
    assert home.told() == [
        "Job 1 ran.\nTurn on the pump for 20s → done. pump is on. It goes off in 20s."
    ]
    assert home.notices[0].place == "555"
    await home.wait(DAY)
    assert len(home.told("Job")) == 1
    assert "No jobs" in await home.say("jobs")


async def test_jobs_are_listed_soonest_first_and_numbers_are_never_reused(home):
    await home.open()
    changes = []
    home.automation.changed.connect(lambda: changes.append(len(home.automation.jobs)))
    await home.run("led on lamp at=07:30 every=weekend")
    await home.run("led on pin=4 after=1h", "led off lamp after=1h", person=GUEST)
    assert (await home.say("jobs")).splitlines()[1:] == [
        "  Job 2, on Mon 2026-01-05 07:00 EST: turn on pin 4 on desk, turn off the lamp (gus)",
        "  Job 1, every Saturday and Sunday at 07:30, next on Sat 2026-01-10 07:30 EST:"
        " turn on the lamp (owner)",
    ]
    assert "Cancelled: Job 2" in await home.say("cancel 2")
    assert "No job 2" in await home.say("cancel 2")
    assert changes == [1, 2, 1]
    await home.open()
    assert "Job 3 runs" in await home.say("led on grow after=2h")
    await home.wait(3700)
    assert home.runs("desk:4") == 0


async def test_a_repeating_job_keeps_to_its_days(home):
    await home.open()
    await home.run("led toggle lamp at=07:00 every=weekday")
    await home.wait(7 * DAY)
    assert len(home.told("Job 1 ran")) == 5


async def test_a_job_survives_a_restart_and_does_not_fire_again_after_the_next(home):
    await home.open()
    await home.run("led on lamp after=5m", "led on grow at=06:05 every=day")
    await home.open()
    await home.wait(300)
    assert (home.runs("lamp"), home.runs("grow")) == (1, 1)
    await home.open()
    await home.wait(120)
    assert (home.runs("lamp"), home.runs("grow")) == (0, 0)


@pytest.mark.parametrize(("late", "runs"), [(59, 1), (61, 0)])
async def test_a_job_may_be_a_minute_late_and_no_more(home, late, runs):
    await home.open()
    await home.run("led on lamp after=5m")
    await home.stack.aclose()
    home.clock.leap(300 + late)
    await home.open(start=False)
    assert home.told() == []  # nobody would have heard it yet
    home.automation.start()
    await home.wait(5)
    assert home.runs("lamp") == runs
    assert len(home.told("missed by more than 1m")) == 1 - runs


async def test_days_of_downtime_are_one_report_and_todays_run_still_happens(home):
    await home.open()
    await home.run("led on lamp at=07:00 every=day")
    await home.stack.aclose()
    home.clock.leap(3 * DAY + 3600 + 20)
    await home.open()
    assert (len(home.told("was skipped")), home.runs("lamp")) == (1, 1)


async def test_a_job_for_an_offline_board_is_skipped_and_not_made_up_for(home):
    await home.open()
    await home.run("led on grow after=5s")
    await home.plug("shed", False)
    await home.wait(5)
    await home.plug("shed", True)
    await home.wait(60)
    assert home.runs("grow") == 0
    (report,) = home.told("Job 1")
    assert "was skipped" in report and "offline" in report


async def test_a_board_that_is_still_connecting_after_a_restart_is_waited_for(home):
    await home.open()
    await home.run("led on grow after=5s")
    await home.open(prepare=lambda: home.rig.wires["shed"].plug(False))
    await home.wait(10)
    await home.plug("shed", True)
    await home.wait(1)
    assert home.runs("grow") == 1


async def test_a_group_is_fixed_when_made_and_one_offline_member_spares_the_rest(home):
    await home.open()
    await home.run("led on kind=led after=1m")
    await home.open("  extra: {kind: led, board: shed, pin: 2}\n")
    await home.plug("desk", False)
    await home.wait(60)
    assert [home.runs(name) for name in ("lamp", "grow", "extra")] == [0, 1, 0]
    assert home.told("not all of it")


async def test_jobs_on_one_board_keep_their_order_behind_a_slow_look_up(home):
    await home.open()
    answered = asyncio.Event()

    async def slow(person):
        await answered.wait()
        return person

    home.automation.directory["discord"] = slow
    await home.run("relay on heater after=10s", person=GUEST)
    await home.run("relay off heater after=10s")
    await home.run("led on lamp after=10s")
    home.clock.leap(10)
    await until(lambda: home.runs("lamp"))
    answered.set()
    await home.settle()
    assert [level for _, level in home.rig.trace("heater")] == [0, 1, 0]


async def test_confirmation_is_asked_when_the_job_is_made(home):
    await home.open()
    assert (await home.run("servo move door open after=1m")).outcome == "confirm"
    assert home.automation.jobs == ()
    await home.run("servo move door open after=1m", confirmed=True)
    await home.wait(60)
    assert home.engine.state("door").values.get("angle") == 90


async def demoted(person):
    return replace(person, roles=frozenset())


async def gone(person):
    return None


async def unreachable(person):
    raise ConnectionError


@pytest.mark.parametrize(
    ("look_up", "runs", "report"),
    [(demoted, 0, "not allowed"), (gone, 0, "no longer use"), (unreachable, 1, "Job 1 ran")],
)
async def test_permission_is_checked_again_when_it_fires(home, look_up, runs, report):
    await home.open()
    assert (await home.run("relay on pump after=1m", person=GUEST)).outcome == "refused"
    await home.run("relay on pump after=1m", person=KEYHOLDER)
    await home.open()
    home.automation.directory["discord"] = look_up
    await home.wait(60)
    assert (home.runs("pump"), len(home.told(report))) == (runs, 1)


@pytest.mark.parametrize(
    ("edits", "report"),
    [
        ([("max_on: 10m", "max_on: 1m")], "at most 1m"),
        ([("pump:", "sump:")], "pump is no longer"),
        ([("pump:", "sump:"), ("pin: 12", "pin: 12, aliases: [pump]")], "pump is no longer"),
    ],
)
async def test_a_job_that_the_config_has_outgrown_is_reported(home, edits, report):
    await home.open()
    await home.run("relay on pump for=5m after=1m")
    setup = SETUP
    for edit in edits:
        setup = setup.replace(*edit)
    await home.open(setup=setup)
    assert re.search("on (the )?pump", await home.say("jobs"))
    await home.wait(60)
    assert len(home.told(report)) == 1
    assert not any(level for _, _, level in home.rig.wires["shed"].trace)


async def test_a_job_for_a_free_pin_does_not_move_the_device_that_took_the_pin(home):
    await home.open()
    await home.run("relay on pin=4 after=1m")
    saw = "  saw: {kind: relay, board: desk, pin: 4, confirm: true}\n"
    await home.open(saw, setup=SETUP.replace(", free_pins: [4]", ""))
    await home.wait(60)
    assert (len(home.told("desk:4 is no longer")), home.runs("saw")) == (1, 0)


async def test_a_free_pins_job_runs_and_is_in_its_history(home):
    await home.open()
    await home.run("relay on pin=4 after=1m")
    await home.wait(60)
    assert "(job): relay on board=desk pin=4 → done" in await home.say("history pin=4")


async def test_a_simulation_and_the_hardware_never_see_each_others_jobs_or_stops(home):
    await home.open(simulated=True)
    await home.run("stop", "led on lamp after=1m")
    await home.open()
    assert (home.automation.jobs, home.automation.paused) == ((), False)
    await home.run("led on grow after=1h")
    await home.wait(70)
    assert home.runs("lamp") == 0
    await home.open(simulated=True)
    assert home.runs("lamp") == 1
    await home.run("stop")
    await home.open()
    assert [job.id for job in home.automation.jobs] == [2]


async def test_stop_cancels_one_offs_by_name_and_pauses_the_rest_over_a_restart(home):
    await home.open()
    await home.run("led on lamp after=1h", "led on grow at=07:00 every=day")
    reply = await home.say("stop", person=GUEST)
    assert "Cancelled: Job 1" in reply and "turn on the lamp" in reply and "paused" in reply
    await home.open()
    assert "paused" in await home.say("status")
    assert "paused" not in await home.say("relay on mister at=08:00 every=day")
    await home.run("relay on pump after=1m")
    await home.wait(DAY)
    assert [home.runs(name) for name in ("lamp", "grow", "mister", "pump")] == [0, 0, 1, 1]
    await home.run("resume")
    await home.open()
    assert "paused" not in await home.say("status")
    await home.wait(DAY)
    assert home.runs("grow") == 1


async def test_cancel_and_resume_need_permission_for_the_devices(home):
    await home.open()
    await home.run("relay on pump at=07:00 every=day", "led on lamp after=1h")
    assert "not allowed to move pump" in await home.say("cancel 1", person=GUEST)
    assert "Cancelled" in await home.say("cancel 2", person=GUEST)
    await home.run("stop")
    assert "not allowed to move pump" in await home.say("resume", person=GUEST)
    assert home.automation.paused
    await home.run("resume", person=KEYHOLDER)
    assert not home.automation.paused


@pytest.mark.parametrize("timing", ["after=5s", "at=06:01 every=day"])
async def test_a_stop_beats_a_job_that_is_being_stored(home, timing):
    await home.open()
    made, _ = await asyncio.gather(home.run(f"led on lamp {timing}"), home.run("stop"))
    assert made.outcome == "refused"
    await home.run("resume")
    await home.open()
    assert home.automation.jobs == ()


async def test_a_stop_beats_a_resume_that_is_being_stored(home):
    await home.open()
    await home.run("led on lamp at=07:00 every=day", "stop")
    resumed, _ = await asyncio.gather(home.run("resume"), home.run("stop"))
    assert resumed.outcome == "refused" and home.automation.paused
    await home.open()
    assert home.automation.paused


@pytest.mark.parametrize("lines", [["stop"], ["stop", "resume"], ["cancel 1"]])
async def test_a_stop_or_cancel_beats_a_job_that_is_on_its_way(home, lines):
    await home.open()

    async def meanwhile(person):
        for line in lines:
            await home.run(line)
        return person

    home.automation.directory["discord"] = meanwhile
    await home.run("led on lamp at=06:01 every=day", person=GUEST)
    await home.wait(70)
    assert home.runs("lamp") == 0


async def test_a_job_is_not_run_late_after_a_hold_up(home):
    await home.open()

    async def stalled(person):
        home.clock.leap(61)
        return person

    home.automation.directory["discord"] = stalled
    await home.run("led on lamp after=1s", person=GUEST)
    await home.wait(1)
    assert (home.runs("lamp"), len(home.told("missed"))) == (0, 1)


async def test_without_a_disk_nothing_is_promised_and_only_switch_offs_fire(home):
    await home.open()
    await home.run("relay on heater", "led on lamp after=5s", "relay off heater after=6s")
    await home.fill_disk()
    assert (await home.run("led on grow after=1s")).outcome == "refused"
    await home.wait(10)
    assert (home.runs("lamp"), home.runs("grow"), home.rig.level("heater")) == (0, 0, 0)
    assert home.told("could not be recorded")
    await home.fill_disk(False)
    await home.open()
    assert (home.automation.jobs, home.runs("lamp")) == ((), 0)


@pytest.mark.parametrize("line", ["stop", "cancel 1"])
async def test_without_a_disk_a_job_is_still_cancelled_and_that_is_stored_later(home, line):
    await home.open()
    await home.run("led on lamp after=1h")
    await home.fill_disk()
    reply = await home.say(line)
    assert "Cancelled: Job 1" in reply and "readonly database" in reply
    await home.fill_disk(False)
    await home.wait(1)
    assert await home.database.read(lambda db: db.execute("SELECT * FROM jobs").fetchall()) == []


async def test_the_number_of_jobs_is_limited(home, monkeypatch):
    monkeypatch.setattr(jobs, "MAX_JOBS", 2)
    await home.open()
    assert "At most 2 jobs" in await home.say(*(f"led on lamp after={n}m" for n in (1, 2, 3)))
    assert len(home.automation.jobs) == 2
