"""Time zones, daylight saving, and a date that is set under a running bridge."""

import random
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from bridge.automation.clock import Clock
from bridge.automation.occurrences import next_occurrence
from tests.automation.home import SETUP, moment

HOUR, DAY = 3600, 86400


async def fired_at(home, line, start, days):
    home.clock.date = moment(start)
    await home.open()
    times = []
    home.engine.notices.connect(lambda notice: times.append(home.clock.date))
    await home.run(line)
    await home.wait(days * DAY)
    assert len(home.told("Job 1 ran")) == len(times)
    return [f"{datetime.fromtimestamp(time, home.config.zone):%d %H:%M %Z}" for time in times]


async def test_a_time_that_spring_skips_comes_an_hour_on(home):
    times = await fired_at(home, "led on lamp at=02:30 every=day", "2026-03-07 00:00-05:00", 3)
    assert times == ["07 02:30 EST", "08 03:30 EDT", "09 02:30 EDT"]


async def test_a_time_that_autumn_repeats_comes_once(home):
    times = await fired_at(home, "led on lamp at=01:30 every=day", "2026-10-31 00:00-04:00", 3)
    assert times == ["31 01:30 EDT", "01 01:30 EDT", "02 01:30 EST"]


async def test_a_delay_is_real_time_across_a_change(home):
    times = await fired_at(home, "led on lamp after=2h", "2026-03-08 01:00-05:00", 1)
    assert times == ["08 04:00 EDT"]


async def test_a_time_that_has_passed_today_is_tomorrow(home):
    await home.open()
    assert "Tue 2026-01-06 06:00 EST" in await home.say("led on lamp at=06:00")


@pytest.mark.parametrize("name", ["Europe/London", "America/Santiago", "Australia/Lord_Howe"])
def test_every_date_of_a_year_has_exactly_one_occurrence(name):
    zone, chance = ZoneInfo(name), random.Random(name)
    for at in ("00:00", "01:30", "02:15", "23:59", f"{chance.randrange(24):02}:07"):
        time, dates = datetime(2025, 12, 31, 23, 59, 59, tzinfo=zone).timestamp(), []
        for _ in range(365):
            time = next_occurrence(time, at, "day", zone)
            dates.append(datetime.fromtimestamp(time, zone).timetuple().tm_yday)
        assert dates == list(range(1, 366))


async def test_a_new_time_zone_moves_a_repeating_job_but_does_not_double_it(home):
    await home.open()
    await home.run("led on lamp at=07:00 every=day")
    await home.wait(HOUR + 10)
    await home.open(setup=SETUP.replace("New_York", "Los_Angeles"))
    assert "next on Tue 2026-01-06 07:00 PST" in await home.say("jobs")


@pytest.mark.parametrize("jump", [5 * HOUR, -5 * HOUR])
async def test_a_delay_keeps_its_length_when_the_date_is_set_at_boot(home, jump):
    home.clock.up = 30
    await home.open()
    await home.run("led on lamp after=2m")
    await home.wait(20)
    home.clock.date += jump
    await home.wait(99)
    assert home.runs("lamp") == 0
    await home.wait(2)
    assert (home.runs("lamp"), len(home.told("clock was set"))) == (1, 1)


async def test_a_delay_made_just_after_a_jump_is_not_moved_by_it(home):
    home.clock.up = 30
    await home.open()
    home.clock.date += HOUR
    await home.run("led on lamp after=10s")
    await home.wait(10)
    assert home.runs("lamp") == 1


@pytest.mark.parametrize("slept", [True, False])
async def test_time_lost_asleep_or_paused_never_makes_a_job_late(home, slept):
    await home.open()
    await home.run("led on lamp after=2m")
    if slept:
        home.clock.leap(HOUR)
    else:
        home.clock.date += HOUR
    await home.wait(200)
    assert (home.runs("lamp"), len(home.told("missed"))) == (0, 1)


async def test_a_pi_that_wakes_at_its_old_time_waits_for_the_real_one(home):
    await home.open()
    await home.run("led on lamp at=06:01 every=day")
    home.clock.up, home.clock.unset = 20, True
    await home.open()
    await home.run("led on grow after=30s")
    await home.wait(90)
    assert (home.runs("lamp"), home.runs("grow")) == (0, 1)
    home.clock.date, home.clock.unset = home.clock.date + 4 * HOUR, False
    await home.wait(5)
    assert (home.runs("lamp"), len(home.told("missed"))) == (0, 1)
    await home.wait(DAY)
    assert home.runs("lamp") == 1


async def test_a_pi_that_never_finds_the_network_goes_by_its_own_date(home):
    home.clock.up, home.clock.unset = 20, True
    await home.open()
    await home.run("led on lamp at=07:00")
    await home.wait(HOUR)
    assert home.runs("lamp") == 1


@pytest.mark.parametrize("restart", [False, True])
async def test_a_date_set_back_repeats_no_occurrence(home, restart):
    await home.open()
    await home.run("led on lamp at=07:00 every=day")
    await home.wait(3 * DAY)
    home.clock.date -= 3 * DAY
    if restart:
        await home.open()
    await home.wait(3 * DAY)
    assert len(home.told("Job 1 ran")) == 3
    await home.wait(DAY)
    assert len(home.told("Job 1 ran")) == 4


async def test_a_date_that_ran_a_year_ahead_does_not_cost_a_year_of_runs(home):
    await home.open()
    await home.run("led on lamp at=07:00 every=day")
    home.clock.date += 365 * DAY
    await home.wait(5)
    home.clock.date -= 365 * DAY
    await home.wait(5)
    await home.wait(HOUR)
    assert home.runs("lamp") == 1


def test_the_real_clocks_run_together():
    clock = Clock()
    first = clock.now() - clock.uptime()
    assert clock.uptime() > 0 and clock.now() - clock.uptime() == pytest.approx(first, abs=2)
