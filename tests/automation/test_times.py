"""Time zones, daylight saving, and a date that is set under a running bridge."""

import random
from datetime import date, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from jsonschema import Draft7Validator

from bridge.automation.clock import Clock
from bridge.commands import Refusal
from bridge.commands.timing import SCHEDULE_PARAMS
from bridge.config.automation import Location
from bridge.engine.occurrences import Calendar
from bridge.engine.timing import Timing
from tests.automation.home import SETUP, moment

HOUR, DAY = 3600, 86400


async def fired_at(home, line, start, days):
    home.clock.date = moment(start)
    await home.open()
    times = []
    home.engine.hub.notices.connect(lambda notice: times.append(home.clock.date))
    await home.run(line)
    await home.wait(days * DAY)
    assert len(home.told("Job 1 ran")) == len(times)
    return [f"{datetime.fromtimestamp(time, home.config.zone):%d %H:%M %Z}" for time in times]


async def test_a_time_that_spring_skips_comes_at_the_change(home):
    times = await fired_at(home, "led on lamp at=02:30 every=day", "2026-03-07 00:00-05:00", 3)
    assert times == ["07 02:30 EST", "08 03:00 EDT", "09 02:30 EDT"]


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
            time = Calendar(zone).next(Timing(at, "day"), time)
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


@pytest.mark.parametrize(
    ("on", "off"), [("02:30", "03:15"), ("02:10", "02:50"), ("02:59", "03:00")]
)
async def test_an_on_that_spring_skips_still_comes_before_its_off(home, on, off):
    home.clock.date = moment("2027-03-14 01:00-05:00")
    await home.open()
    await home.run(f"relay off heater at={off} every=day")
    await home.run(f"relay on heater at={on} every=day")
    await home.wait(3 * HOUR)
    assert [level for _, level in home.rig.trace("heater")] == [0, 1, 0]


async def test_a_run_that_spring_skips_whole_does_not_last_until_tomorrow(home):
    home.clock.date = moment("2027-03-13 12:00-05:00")
    await home.open()
    await home.run("relay on heater at=02:30 until=03:00 every=day")
    await home.wait(DAY)
    assert (home.runs("heater"), len(home.told("had already come"))) == (0, 1)


@pytest.mark.parametrize(
    ("timing", "days", "times"),
    [
        ("at=07:00 every=thu,Monday", 8, ["05 07:00", "08 07:00", "12 07:00"]),
        ("every=10h", 1, ["05 16:00", "06 02:00"]),
        ("at=08:00 every=10h", 1, ["05 08:00", "05 18:00", "06 04:00"]),
        ("at=05:00 every=2d", 5, ["06 05:00", "08 05:00", "10 05:00"]),
        ("at=07:00 date=2026-01-08", 9, ["08 07:00"]),
        ("at=07:00 date=2026-01-08 every=day", 5, ["08 07:00", "09 07:00"]),
    ],
)
async def test_days_intervals_and_dates(home, timing, days, times):
    fired = await fired_at(home, f"led on lamp {timing}", "2026-01-05 06:00-05:00", days)
    assert fired == [f"{time} EST" for time in times]


async def test_every_other_day_keeps_its_time_across_a_change(home):
    times = await fired_at(home, "led on lamp at=07:00 every=2d", "2026-03-07 00:00-05:00", 3)
    assert times == ["07 07:00 EST", "09 07:00 EDT"]


async def test_until_is_the_boards_timer_counted_from_the_start(home):
    await home.open()
    await home.run("led on lamp until=06:30", "led on grow at=22:00 until=06:00")
    assert home.engine.state("lamp").remaining == pytest.approx(1800, abs=5)
    await home.wait(16 * HOUR)
    assert home.engine.state("grow").remaining == pytest.approx(8 * HOUR, abs=5)


TOKYO = "location: {latitude: 35.68, longitude: 139.77}\n"
TROMSO = "location: {latitude: 69.65, longitude: 18.96}\n"


@pytest.mark.parametrize(
    ("line", "more", "answer"),
    [
        ("led on lamp at=07:00 date=2026-01-04", "", "is in the past"),
        ("led on lamp at=05:00 date=2026-01-05", "", "is in the past"),
        ("led on lamp for=2h every=1h", "", "takes 2h, so it cannot come every 1h"),
        ("relay on pump until=07:00", "", "at most 10m"),
        ("relay on pump at=07:00 until=06:00", "", "at most 10m"),
        ("led on lamp at=sunset", "", "need a location"),
        ("led on lamp at=sunrise", TROMSO, "no sunrise here on 2026-01-06"),
        ("led on lamp until=sunset", TROMSO, "no sunset here on 2026-01-06"),
        ("led on lamp at=sunset date=2026-06-21", TROMSO, "no sunset here on 2026-06-21"),
        ("led on lamp only_if='lamb < 3'", "", "lamb"),
    ],
)
async def test_a_time_that_cannot_come_is_refused_with_the_reason(home, line, more, answer):
    await home.open(more)
    result = await home.run(line)
    assert result.outcome == "refused" and answer in home.wording.result(result, "en")
    assert home.wording.result(result, "ja")


async def test_a_daily_job_sits_out_the_polar_night_and_says_so(home):
    home.clock.date = moment("2026-11-24 00:00+01:00")
    await home.open(TROMSO, setup=SETUP.replace("America/New_York", "Europe/Oslo"))
    await home.run("led on lamp at=sunrise every=day")
    await home.wait(10 * DAY)
    (told,) = home.told("no sunrise")
    assert "2026-11-2" in told and "next runs on" in told and "2027-01-1" in told


async def test_a_job_follows_the_sun(home):
    await home.open(TOKYO, setup=SETUP.replace("America/New_York", "Asia/Tokyo"))
    reply = await home.say("led on lamp at=sunset-30m every=day date=2026-06-21")
    assert "every day at 30m before sunset, next on Sun 2026-06-21 18:30 JST" in reply


@pytest.mark.parametrize(
    ("zone", "latitude", "longitude"),
    [
        ("Asia/Tokyo", 35.68, 139.77),
        ("Atlantic/Reykjavik", 64.15, -21.94),
        ("Pacific/Apia", -13.8, -171.8),
        ("Asia/Dhaka", 23.8, 90.4),
    ],
)
def test_the_sun_rises_and_sets_once_on_every_day_of_a_year(zone, latitude, longitude):
    calendar = Calendar(ZoneInfo(zone), Location(latitude=latitude, longitude=longitude))
    days = [date(2026, 1, 1) + timedelta(n) for n in range(365)]
    for event in ("sunrise", "sunset"):
        times = [calendar.moment(day, event) for day in days]
        assert all(abs(b - a - DAY) <= 300 for a, b in pairwise(times))
    assert all(calendar.day_at(calendar.moment(day, "sunrise")) == day for day in days)


@pytest.mark.parametrize("param", SCHEDULE_PARAMS, ids=lambda param: param.name)
def test_any_text_is_refused_or_read_to_a_value_that_reads_back_the_same(param):
    chance, read = random.Random(param.name), 0
    schema = Draft7Validator(param.type.schema())
    pieces = [
        "sunrise",
        "sunset",
        "-",
        "+",
        ",",
        "、",
        "mon",
        "Thursday",
        "土",
        "day",
        "weekend",
        "2",
        "30",
        "07",
        ":",
        "m",
        "h",
        "d",
        ".",
        "2027",
        "/",
        "02",
    ]
    pieces += [" ", "07:30", "2027-01-08", "2027-02-29", "2h", "1e9", "nan", "\0", "９"]
    for _ in range(3000):
        try:
            value = param.type.read("x", "".join(chance.choices(pieces, k=chance.randint(0, 4))))
        except Refusal:
            continue
        read += 1
        assert param.type.read("x", param.type.write(value)) == value
        assert schema.is_valid(value), value
    assert read > 10
