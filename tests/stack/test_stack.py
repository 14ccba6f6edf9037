"""A seeded share of `python -m benchmarks.stack`."""

import pytest

from benchmarks.stack.episode import episode
from benchmarks.stack.safeguards import SAFEGUARDS, without


def test_no_off_is_lost_and_no_run_unrecorded():
    report = episode(seed=0, messages=800)
    assert list(map(str, report.violations)) == []
    struck = ("bridge kills", "disks filled or freed", "clock jumps", "rule runs", "stops")
    assert all(report.tally[name] for name in struck)


@pytest.mark.slow
@pytest.mark.parametrize("safeguard", SAFEGUARDS)
def test_the_simulation_misses_no_safeguard(safeguard):
    with without(safeguard):
        assert any(episode(seed, 400).violations for seed in range(100))
