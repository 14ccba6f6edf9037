"""A slice of `python -m benchmarks.tank`, and proof that its judge can convict."""

import pytest

from benchmarks.tank import run
from firmware.conditions import Probe
from firmware.memory import Memory
from firmware.output import Output


def test_the_tank_is_kept_through_a_bad_morning():
    report = run(seed=1, days=0.2, mishaps_a_day=80)
    assert report.violations == []
    assert 24 < report.coldest < report.warmest < 26
    assert all(report.tally[name] for name in ("power cuts", "probe failures", "link cuts"))


def trusting(probe, now):
    values, probe.expires = probe.sensor.values, lambda: 1 << 50
    probe.last = values[0] if values else getattr(probe, "last", 20)
    return probe.last


@pytest.mark.slow
@pytest.mark.parametrize(
    ("owner", "name", "sabotaged", "rule"),
    [
        (Probe, "value", trusting, "on with a dead probe"),
        (Memory, "store", lambda *args: None, "not catching up"),
        (Output, "stop", lambda *args: None, "on after a stop"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_taking_a_safeguard_away_is_caught(monkeypatch, owner, name, sabotaged, rule):
    monkeypatch.setattr(owner, name, sabotaged)
    assert rule in (found for seed in range(8) for _, found in run(seed, 0.3, 40).violations)
