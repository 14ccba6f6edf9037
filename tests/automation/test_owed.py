"""A switch-off is never lost, and every occurrence ends in a recorded outcome."""

import asyncio

import pytest

from bridge.automation import jobs
from bridge.commands import Note
from bridge.devices.reports import Answer
from bridge.store import log
from tests.automation.home import GUEST, KEYHOLDER, SETUP, until

HOUR, DAY = 3600, 86400
KEEPS = SETUP.replace("interlock: [mister]}", "interlock: [mister], on_link_loss: keep}")
HOT = "rules:\n  hot: {when: soil > 80, run: [relay off heater]}\n"


async def entries(home):
    await home.say("history")
    rows = await home.database.read(lambda db: [entry for _, entry in log.everything(db, 0)])
    return [(entry.command, entry.status) for entry in rows if entry.router in ("job", "rule")]


def lose_next_move(home, held=None):
    """As a link does that is down for longer than the retries, and comes back with no event."""
    fleet, real = home.rig.fleet, home.rig.fleet.move

    async def lost(target, move):
        fleet.move = real
        if held:
            await held.wait()
        return Answer("unknown", note=Note("internal_error"))

    fleet.move = lost


async def test_an_off_that_meets_an_offline_board_is_owed_shown_and_paid(home):
    await home.open(setup=KEEPS)
    await home.run("relay on heater", "relay off heater after=5s", person=GUEST)
    await home.plug("shed", False)
    await home.wait(120)
    assert len(home.told("is owed")) == 1
    for command in ("jobs", "status"):
        assert "Owed: turn off the heater" in await home.say(command)
    assert (await home.run("relay off heater")).outcome == "refused"
    assert (await home.run("relay on heater")).outcome == "refused"
    assert home.rig.level("heater") == 1
    await home.plug("shed", True)
    await home.settle()
    assert home.rig.level("heater") == 0
    assert "Owed" not in await home.say("jobs")
    assert home.notices[-1].place == "555" and home.told("was owed is done")
    assert await entries(home) == [("relay off heater", "refused"), ("relay off heater", "done")]


async def test_what_is_owed_outlasts_a_restart(home):
    await home.open()
    await home.run("relay off heater after=5s")
    await home.plug("shed", False)
    await home.wait(5)
    await home.open(start=False)
    assert "Owed" in await home.say("status")
    home.automation.start()
    await home.wait(1)
    assert home.told("was owed is done") and "Owed" not in await home.say("status")


@pytest.mark.parametrize("by", ["job", "rule", "scene"])
async def test_an_off_that_ends_unknown_is_tried_again(home, by):
    await home.open(HOT + "scenes: {night: {run: [relay off heater]}}")
    await home.run("relay on heater")
    lose_next_move(home)
    if by == "rule":
        await home.sense("soil", 90)
    else:
        await home.run("relay off heater after=1s" if by == "job" else "scene run night")
    await home.wait(3)
    assert [level for _, level in home.rig.trace("heater")] == [0, 1, 0]


async def test_a_newer_on_ends_the_debt(home):
    await home.open()
    await home.run("relay on heater", "relay off heater after=1s")
    lose_next_move(home)
    await home.wait(1)
    await home.run("relay on heater")
    await home.wait(30)
    assert home.rig.level("heater") == 1 and "Owed" not in await home.say("jobs")


async def test_an_off_that_fails_after_a_newer_on_is_not_owed(home):
    await home.open()
    await home.run("relay off heater after=1s")
    lose_next_move(home, held := asyncio.Event())
    sent = []
    home.engine.hub.moving.connect(lambda *what: sent.append(what))
    home.clock.leap(1)
    await until(lambda: sent)
    assert "Job 1 is under way" in await home.say("jobs")
    await home.run("relay on heater")
    held.set()
    await home.wait(30)
    assert home.rig.level("heater") == 1


async def test_a_timed_on_that_may_not_have_arrived_only_puts_the_debt_off(home):
    await home.open()
    await home.run("relay on heater", "relay off heater after=1s")
    lose_next_move(home)
    await home.wait(1)
    lose_next_move(home)
    await home.run("relay on heater for=1m")
    await home.wait(59)
    assert home.rig.level("heater") == 1
    await home.wait(2)
    assert home.rig.level("heater") == 0


@pytest.mark.parametrize("timing", ["after=5s", "at=06:01 every=day"])
async def test_a_clock_that_jumps_forward_loses_no_off(home, timing):
    await home.open()
    await home.run("relay on heater", f"relay off heater {timing}", f"led on lamp {timing}")
    home.clock.date += 3 * HOUR
    await home.wait(2)
    assert (home.rig.level("heater"), home.runs("lamp")) == (0, 0)
    assert await entries(home) == [("led on lamp", "skipped"), ("relay off heater", "done")]


async def test_a_job_that_is_refused_whole_still_switches_off(home):
    await home.open()
    await home.run("led on lamp", "relay on mister after=5s", "led off lamp after=5s")
    await home.run("relay on heater")
    await home.wait(5)
    assert (home.runs("mister"), home.rig.level("lamp")) == (0, 0)


async def test_a_pause_of_a_pump_that_is_missed_does_not_leave_it_off(home):
    await home.open("scenes: {feed: {run: [relay off heater, wait 10m, relay on heater]}}")
    await home.run("relay on heater", "scene run feed after=1m")
    home.clock.leap(HOUR)
    await home.wait(2)
    assert home.rig.level("heater") == 1 and home.told("was skipped")


async def test_a_kill_while_a_due_job_waits_for_its_board_leaves_a_record_and_the_off(home):
    await home.open()
    await home.run("relay off heater after=5s", "led on grow after=5s")
    await home.open(prepare=lambda: home.rig.wires["shed"].plug(False))
    await home.wait(10)
    await home.crash()
    await home.wait(1)
    assert len(home.told("Job 1 was interrupted")) == 1 and home.runs("grow") == 0
    assert await entries(home) == [("led on grow", "unknown"), ("relay off heater", "done")]
    await home.crash()
    assert len(home.told("interrupted")) == 1 and len(await entries(home)) == 2


async def test_a_kill_just_after_a_run_finds_it_in_the_history(home):
    await home.open()
    await home.run("led on lamp after=1s")
    await home.wait(1)
    await home.crash()
    assert await entries(home) == [("led on lamp", "done")] and not home.told("interrupted")


@pytest.mark.parametrize("obstacle", ["disk", "limit"])
@pytest.mark.parametrize(
    "lines",
    [
        ("relay on heater", "relay off heater after=5m"),
        ("relay on heater", "wait 5m", "relay off heater"),
    ],
)
async def test_both_or_neither(home, monkeypatch, obstacle, lines):
    await home.open()
    if obstacle == "disk":
        await home.fill_disk()
    else:
        monkeypatch.setattr(jobs, "MAX_JOBS", 0)
    assert (await home.run(*lines)).outcome == "refused"
    assert home.runs("heater") == 0 and home.automation.agenda() == []


async def test_a_rules_later_off_that_cannot_be_stored_is_owed_for_its_time(home):
    await home.open(HOT.replace("heater", "heater after=1m"))
    await home.run("relay on heater")
    await home.fill_disk()
    await home.sense("soil", 90)
    await home.wait(59)
    assert home.rig.level("heater") == 1
    await home.wait(2)
    assert home.rig.level("heater") == 0


@pytest.mark.parametrize(
    ("renamed", "name"),
    [
        ("Pump: {", "Pump"),
        ("sump: {aliases: [pump], ", "sump"),
        ("sump: {formerly: pump, ", "sump"),
    ],
)
async def test_a_renamed_device_keeps_its_jobs_and_history(home, renamed, name):
    await home.open()
    await home.run("relay on pump after=1m")
    await home.sense("soil", 3)
    setup = SETUP.replace("pump: {", renamed).replace("soil: {", "bed: {formerly: [soil], ")
    await home.open(setup=setup)
    await home.wait(60)
    assert home.runs(name) == 1
    assert "scheduled" in await home.say(f"history {name}")
    assert "lowest 3%" in await home.say("history bed")


async def test_a_job_whose_device_has_gone_is_named_at_once_and_can_be_claimed_later(home):
    await home.open()
    await home.run("relay on pump after=1h")
    await home.sense("soil", 3)
    await home.open(setup=SETUP.replace("pump:", "sump:").replace("soil:", "bed:"))
    assert "formerly: [pump]" in home.wording.notes(home.engine.standing(), "en")
    await home.sense("bed", 97)
    setup = SETUP.replace("pump: {", "sump: {aliases: [pump], ")
    await home.open(setup=setup.replace("soil: {", "bed: {formerly: soil, "))
    assert home.engine.standing() == () and "turn on the sump" in await home.say("jobs")
    reply = await home.say("history bed")
    assert "lowest 3%" in reply and "highest 97%" in reply


async def test_a_job_from_before_confirm_was_added_does_not_run_but_its_off_does(home):
    await home.open()
    await home.run("relay on heater after=1m", "relay off heater after=2m")
    await home.open(setup=SETUP.replace("pin: 14,", "pin: 14, confirm: true,"))
    await home.wait(60)
    assert home.runs("heater") == 0 and home.told("now needs a confirmation")
    await home.run("relay on heater", confirmed=True)
    await home.wait(60)
    assert home.rig.level("heater") == 0


async def test_someone_who_has_left_ends_what_they_started_and_no_more(home):
    await home.open()
    await home.run("relay on pump", "relay off pump at=06:01 every=day", person=KEYHOLDER)

    async def gone(person):
        return None

    home.automation.directory["discord"] = gone
    await home.wait(60)
    assert home.rig.level("pump") == 0
    await home.run("relay on pump")
    await home.wait(DAY)
    assert home.rig.level("pump") == 1


@pytest.mark.parametrize(
    "damage",
    [
        "steps = '[{'", "due = 'soon'", "at = '7 oc'", "every = 'dday'", "person = '{}'",
        "simulated = 7", "steps = '[]'", "steps = CAST(x'5bff5d' AS TEXT)", "details = '[]'",
        "due = 1e300", "at = NULL",
    ],
)  # fmt: skip
async def test_a_damaged_job_is_reported_and_holds_up_no_other(home, damage):
    await home.open()
    await home.run("led on lamp at=07:00 every=day", "led on grow after=1m")
    await home.database.transact(
        lambda db: db.execute(f"UPDATE jobs SET {damage} WHERE id = 1").rowcount
    )
    await home.open()
    await home.wait(60)
    assert home.runs("grow") == 1 and "Job 1 is damaged" in await home.say("status")
    await home.run("cancel 1")
    await home.open()
    assert home.engine.standing() == ()
