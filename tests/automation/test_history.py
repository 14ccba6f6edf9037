"""What is recorded, and what `history` makes of it."""

import io
import re

import pytest
from PIL import Image, ImageChops

from bridge.automation import recorder
from bridge.chat.charts import chart_title, png, sparkline
from bridge.chat.charts.scales import time_ticks, value_ticks
from bridge.commands import DeviceState, Plan, Series, Step
from bridge.commands.readings import format_reading
from bridge.engine import StateChanged
from bridge.store import log
from tests.automation.home import GUEST, KEYHOLDER, SETUP, moment

HOUR, DAY = 3600, 86400


async def stored(home):
    return await home.database.read(lambda db: [entry for _, entry in log.everything(db, 0)])


def report(home, sensor, **readings):
    home.engine.hub.events.send(StateChanged(sensor, DeviceState(readings=readings)))


async def test_it_records_who_asked_the_router_and_the_boards_answer(home):
    await home.open()
    await home.run("relay on pump for=20s", person=KEYHOLDER)
    await home.run("relay on PUMP", person=GUEST)
    await home.run("status")
    await home.run("led on lamp after=1m")
    await home.wait(60)
    await home.plug("shed", False)
    assert (await home.say("history")).splitlines()[1:] == [
        "  Mon 2026-01-05 06:00 EST  kei (exact): relay on pump for=20s → done."
        " pump is on. It goes off in 20s.",
        "  Mon 2026-01-05 06:00 EST  gus (exact): relay on device=PUMP → refused."
        " You are not allowed to move pump.",
        "  Mon 2026-01-05 06:00 EST  owner (exact): led on lamp after=1m → scheduled."
        " Job 1 runs on Mon 2026-01-05 06:01 EST.",
        "  Mon 2026-01-05 06:01 EST  owner (job): led on lamp → done. lamp is on.",
        "  Mon 2026-01-05 06:01 EST  shed has gone offline.",
    ]
    first = (await stored(home))[0]
    assert first[1:6] == ("discord", "1", "kei", "exact", "relay on pump for=20s")
    assert "status" in [entry.command for entry in await stored(home)]


async def test_a_devices_history_is_its_own_and_the_stops(home):
    await home.open()
    await home.run("led on lamp", "led on grow", "led on pin=4", "stop")
    _, lit, stopped = (await home.say("history lamp")).splitlines()
    assert "led on lamp" in lit and "stop → done" in stopped
    assert [entry.device for entry in await stored(home)][:4] == ["lamp", "grow", "desk:4", ""]
    await home.wait(2 * HOUR)
    assert "Nothing is recorded for the last 1h" in await home.say("history since=1h")


async def test_a_missed_job_is_in_the_history_and_a_rules_own_readings_are_not(home):
    await home.open("rules:\n  dry: {when: soil < 30, hold: 5s, run: [led on grow]}\n")
    await home.run("led on lamp after=1m")
    await home.sense("soil", 10)
    await home.wait(5)
    home.clock.leap(HOUR)
    await home.wait(5)
    assert [(entry.router, entry.command, entry.status) for entry in await stored(home)][1:] == [
        ("rule", "led on grow", "done"),
        ("job", "led on lamp", "skipped"),
    ]


async def test_writes_are_batched_behind_the_command_and_flushed_at_exit(home):
    await home.open()
    await home.run("led on lamp")
    assert await stored(home) == []
    await home.wait(2)
    assert len(await stored(home)) == 1
    await home.run("led off lamp")
    await home.open()
    assert len(await stored(home)) == 2


async def test_readings_reach_the_disk_once_a_minute(home):
    await home.open()
    statements = []
    await home.database.read(lambda db: db.set_trace_callback(statements.append))
    for _ in range(36):
        report(home, "soil", moisture=40)
        await home.wait(5)
    assert statements.count("BEGIN IMMEDIATE") == 3


async def test_the_log_and_its_backlog_are_bounded(home, monkeypatch, caplog):
    monkeypatch.setitem(log.KEPT, log.Sort.ACTION, 30)
    monkeypatch.setattr(log, "PRUNE_EVERY", 1)
    monkeypatch.setattr(recorder, "BATCH", 10)
    monkeypatch.setattr(recorder, "BACKLOG", 15)
    await home.open()
    await home.fill_disk()
    for number in range(50):
        assert (await home.run(f"led on lamp for={number + 1}m")).outcome == "run"
        await home.wait(0.5)
    await home.fill_disk(False)
    await home.wait(60)
    assert [entry.command for entry in await stored(home)][::14] == [
        "led on lamp for=36m",
        "led on lamp for=50m",
    ]
    assert caplog.text.count("history cannot be written") == 1
    for _ in range(40):
        await home.run("led off lamp")
    assert len((await home.say("history")).splitlines()) == 22
    assert len(await stored(home)) == 30


async def test_odd_text_and_arguments_lose_no_batch(home):
    await home.open()
    step = Step("led on", {"device": "x\ud800" * 500, "for": float("nan"), "except": [1, None]})
    await home.engine.run(Plan((step,), "api", text="\udfff\0" * 2000), GUEST)
    await home.run("led on lamp")
    assert "lamp is on" in await home.say("history")
    assert max(len(str(field)) for entry in await stored(home) for field in entry) == 201


async def test_a_simulations_history_is_not_the_hardwares(home):
    await home.open(simulated=True)
    await home.run("led on lamp")
    await home.sense("soil", 3)
    await home.open()
    assert "Nothing is recorded" in await home.say("history")
    assert "lowest 3%" not in await home.say("history soil")


async def test_a_chart_has_a_gap_where_the_sensor_was_silent_and_only_there(home):
    await home.open(prepare=lambda: home.feel("soil", 0))
    for step in range(1, 145):
        home.clock.leap(300)
        if not 48 <= step < 72:
            report(home, "soil", moisture=step / 2)
    (result,) = (await home.run("history 土")).steps
    (series,) = result.series
    start = series.points[0][0]
    gap = [(time - start) / HOUR for time, value in series.points if value is None]
    assert gap[0] == pytest.approx(4.1, abs=0.1) and gap[-1] == pytest.approx(6, abs=0.1)
    assert len(gap) == round((gap[-1] - gap[0]) * HOUR / (series.points[1][0] - start)) + 1
    assert "lowest 0%" in home.wording.notes(result.notes, "en")
    title = chart_title(series, home.wording, "ja")
    assert sparkline(series, title, 12).startswith("▁▂▂▃▃·▅▅▆▆▇█  土（水分） (▁ ")


async def test_a_short_press_shows_on_a_long_chart(home):
    await home.open()
    for step in range(288):
        home.clock.leap(300)
        if step == 150:
            report(home, "button", state=1)
        report(home, "button", state=0)
    (series,) = (await home.run("history button")).steps[0].series
    assert sparkline(series, "", 10).startswith("▁▁▁▁▁█▁▁▁▁ ")


async def test_measures_are_chosen_by_name(home):
    await home.open()

    async def charted(line):
        return [(s.device, s.measure) for s in (await home.run(line)).steps[0].series]

    assert await charted("history climate") == [("climate", "temperature"), ("climate", "humidity")]
    assert await charted("history measure=Temperature") == [("climate", "temperature")]
    assert "No sensor measures" in await home.say("history measure=wind")
    home.clock.leap(2 * DAY)
    assert "no readings of soil moisture in the last 1d" in await home.say("history soil")


async def test_readings_in_another_unit_are_not_mixed_in(home):
    await home.open()
    await home.sense("soil", 3)
    await home.open(setup=SETUP.replace('unit: "%"', "unit: V"))
    assert "lowest 3V" not in await home.say("history soil")


def picture(values, title="soil", zone=None):
    points = tuple((1.7e9 + 600 * index, value) for index, value in enumerate(values))
    data = png([Series("soil", "moisture", "%", points)], zone, "ja", [title])
    return Image.open(io.BytesIO(data))


def blue_columns(image):
    red, _, blue = image.split()
    line = ImageChops.subtract(blue, red).point(lambda difference: 255 * (difference > 100))
    return [x for x, drawn in enumerate(line.getprojection()[0]) if drawn]


def test_a_picture_draws_no_line_across_a_gap():
    whole = blue_columns(picture([*range(100)]))
    broken = blue_columns(picture([*range(40), *[None] * 20, *range(60, 100)]))
    assert whole == list(range(whole[0], whole[-1] + 1))
    assert len(broken) / len(whole) == pytest.approx(0.79, abs=0.02)


def test_japanese_is_drawn_with_glyphs_of_its_own():
    # A font without them would draw the same box for each.
    assert len({picture([1, 2], title).tobytes() for title in ("温", "湿", "あ", "ア")}) == 4


@pytest.mark.parametrize("values", [[5], [0, 0], [None, 1e9, None], [-40, 85], [1e-4, 2e-4]])
def test_any_values_can_be_drawn(values):
    assert blue_columns(picture(values))


def test_axes_are_marked_at_round_values_and_local_times(example):
    assert value_ticks(12.3, 47) == [10, 20, 30, 40, 50]
    start = moment("2026-01-05 19:10+09:00")

    def labels(span, language="en"):
        return [label for _, label in time_ticks(start, start + span, example.zone, language)]

    assert labels(DAY)[:3] == ["21:00", "6 Jan", "03:00"]
    assert labels(365 * DAY, "ja")[:2] == ["2026年3月", "2026年5月"]
    for span in (8, 100, HOUR, 7 * DAY, 30 * DAY, 100 * DAY, 3660 * DAY):
        assert 3 <= len(labels(span)) <= 9


async def test_the_mean_is_by_time_and_the_chart_ends_on_the_latest_reading(home):
    await home.open(prepare=lambda: home.feel("soil", 50))
    await home.wait(62)
    for _ in range(8):
        await home.sense("soil", 10)
        await home.wait(1)
    await home.sense("soil", 12)
    (result,) = (await home.run("history soil")).steps
    assert "lowest 10%, mean 45.4%, highest 50%" in home.wording.notes(result.notes, "en")
    assert result.series[0].points[-1][1] == pytest.approx(12, abs=0.01)
    assert "▁  soil (▁ 10%" in sparkline(result.series[0], "soil")


async def test_a_reading_stops_counting_when_its_sensor_fails(home):
    await home.open(prepare=lambda: home.feel("climate", 30, "temperature"))
    await home.wait(10)
    await home.sense("climate", None)
    await home.wait(200)
    await home.sense("climate", 10, "temperature")
    await home.wait(10)
    assert "mean 20°C" in await home.say("history climate measure=temperature")


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (0.013, "0.013"),
        (-0.00042, "-0.00042"),
        (0, "0"),
        (21.44, "21.4"),
        (100, "100"),
        (2e6, "2000000"),
    ],
)
def test_a_small_reading_keeps_its_digits(value, shown):
    assert format_reading(value, 1) == shown


@pytest.mark.parametrize(("low", "high"), [(100, 100), (0, 0), (99.7, 100), (0, 0.3), (7, 100)])
def test_an_axis_of_percent_stays_within_what_is_possible(low, high):
    ticks = value_ticks(low, high, "%")
    assert 0 <= ticks[0] <= low <= high <= ticks[-1] <= 100 and len(ticks) > 1


def test_a_lone_reading_is_a_dot_however_short_its_stretch():
    assert len(blue_columns(picture([*[None] * 400, 5, 5, *[None] * 70]))) >= 8


async def test_reads_push_no_real_entry_out(home, monkeypatch):
    monkeypatch.setattr(log, "KEPT", {log.Sort.ACTION: 10, log.Sort.READ: 5})
    monkeypatch.setattr(log, "PRUNE_EVERY", 1)
    await home.open()
    await home.run("led on lamp")
    for _ in range(30):
        await home.run("status")
    assert "led on lamp" in await home.say("history")
    assert len(await stored(home)) == 6


async def test_the_history_and_the_jobs_are_in_the_language_of_whoever_asks(home):
    await home.open(setup=SETUP.replace("pin: 5}", "pin: 5, aliases: [電気]}"))
    await home.run("led on lamp after=1m", "led off lamp at=22:00 every=mon,thu")
    await home.wait(60)
    for command in ("history", "jobs"):
        text = home.wording.notes((await home.run(command)).steps[0].notes, "ja")
        assert "電気" in text
        assert set(re.findall("[A-Za-z]+", text)) == {"EST", "owner"}


async def test_a_thermostats_switching_is_in_its_own_history_only(home):
    await home.open()
    home.engine.hub.events.send(StateChanged("heater", DeviceState(on=True), "thermostat"))
    assert "heater is on" in await home.say("history heater")
    assert "Nothing is recorded" in await home.say("history")
