"""A slice of `python -m benchmarks.faults`, and proof that its judge can convict."""

from collections import Counter

import pytest

from benchmarks.faults import episode
from bridge.boards.connection import Connection
from firmware.board import Board
from firmware.output import Output


def test_no_promise_is_broken_under_faults():
    reports = [episode(seed) for seed in range(4)]
    assert [report.violations for report in reports] == [[]] * 4
    tally = sum((report.tally for report in reports), Counter())
    met = ["frames corrupted", "board reboots", "bridge kills", "steps unknown", "said board_late"]
    assert all(tally[name] for name in met)
    assert tally["steps done"] > 1000


def test_an_episode_is_decided_by_its_seed():
    assert episode(7, 200) == episode(7, 200)


def before(monkeypatch, owner, name, sabotage):
    original = getattr(owner, name)

    def sabotaged(*args):
        sabotage(*args)
        return original(*args)

    monkeypatch.setattr(owner, name, sabotaged)


def no_memory(board, connection, subject, message, act, now):
    connection.answers.clear()


def no_deadline(board, connection, order, now):
    order["by"] = 1 << 60


def no_interlock(output, order, now):
    output.rivals = []


def no_cap(output, order, now):
    output._max_on = 60_000


def no_stop(board, generation, resumed):
    board._devices.memory.stops = [generation]


def no_link_loss(board, now):
    board._heard = now


def no_healing(connection):
    for index, report in connection.reports.items():
        connection.revisions[index] = report["r"]


@pytest.mark.parametrize(
    ("owner", "name", "sabotage", "rule"),
    [
        (Board, "_once", no_memory, "twice"),
        (Board, "_move", no_deadline, "late"),
        (Output, "move", no_interlock, "interlock"),
        (Output, "move", no_cap, "max_on"),
        (Board, "_stop", no_stop, "after stop"),
        (Board, "_protect", no_link_loss, "on without a link"),
        (Connection, "behind", no_healing, "the bridge's view differs"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_taking_a_safeguard_away_is_caught(monkeypatch, owner, name, sabotage, rule):
    before(monkeypatch, owner, name, sabotage)
    rules = (violation.rule for seed in range(40) for violation in episode(seed, 250).violations)
    assert rule in rules
