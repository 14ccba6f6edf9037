"""Summing readings up, and forgetting them."""

import random

import pytest

from bridge.store import Database, readings
from bridge.store.readings import DAY, HOUR, Measure, Reading

SOIL = Measure(False, "soil", "moisture", "%")
NOW = 1_800_000_000


@pytest.fixture
def db(tmp_path):
    with Database(tmp_path) as database:
        database._connection.execute("BEGIN")
        yield database._connection


def slots(db):
    return dict(db.execute("SELECT width, count(*) FROM readings GROUP BY width"))


@pytest.mark.parametrize("seconds", [90, HOUR, DAY, 30 * DAY, 365 * DAY, 3000 * DAY])
def test_any_span_has_the_true_count_mean_and_extremes(db, seconds):
    chance = random.Random(seconds)
    taken = [
        Reading(SOIL, NOW - chance.uniform(0, seconds), chance.gauss(40, 9)) for _ in range(900)
    ]
    for batch in (taken[:400], taken[400:], [Reading(SOIL._replace(device="other"), NOW, 999)]):
        readings.append(db, batch)
    readings.prune(db, NOW)
    start, step, summaries = readings.span(db, SOIL, NOW - seconds, NOW)
    assert 80 <= len(summaries) <= readings.MAX_POINTS
    assert sum(summary.readings for summary in summaries) == len(taken)
    for index, summary in enumerate(summaries):
        if values := [r.value for r in taken if (r.time - start) // step == index]:
            assert (summary.low, summary.high) == (min(values), max(values))
            assert summary.mean == pytest.approx(sum(values) / len(values))


def test_a_years_means_do_not_ripple_with_the_time_of_day(db):
    hours = range(NOW // HOUR - 400 * 24, NOW // HOUR + 1)
    readings.append(db, (Reading(SOIL, hour * HOUR, hour % 24) for hour in hours))
    assert {s.mean for s in readings.span(db, SOIL, NOW - 365 * DAY, NOW).summaries} == {11.5}


def test_growth_is_bounded_and_each_width_still_covers_its_time(db, monkeypatch):
    monkeypatch.setattr(readings, "KEPT", {1: 100, 60: 600})
    readings.append(db, (Reading(SOIL, NOW - ago, 1) for ago in range(3000)))
    readings.prune(db, NOW)
    assert slots(db) == {1: 101, 60: 11}
    for seconds in (100, 600):
        assert all(s.readings for s in readings.span(db, SOIL, NOW - seconds, NOW).summaries)


@pytest.mark.parametrize("error", [-20 * 365 * DAY, 20 * 365 * DAY])
def test_a_wrong_date_wipes_nothing_out(db, error):
    readings.append(db, (Reading(SOIL, NOW - ago * HOUR, 1) for ago in range(100)))
    readings.append(db, [Reading(SOIL, NOW + error, 1)])
    readings.prune(db, NOW + error)
    span = readings.span(db, SOIL, NOW - 100 * HOUR, NOW)
    assert sum(summary.readings for summary in span.summaries) == 100
