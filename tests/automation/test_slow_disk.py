"""The history on a disk that keeps it waiting."""

import threading

from bridge.automation import recorder
from tests.automation.test_history import stored

REAL_TIME = True


async def test_a_slow_disk_gets_one_batch_at_a_time_and_loses_none(home, monkeypatch):
    monkeypatch.setattr(recorder, "BATCH", 5)
    await home.open()
    statements, disk = [], threading.Event()
    await home.database.read(lambda db: db.set_trace_callback(statements.append))
    home.database.read(lambda db: disk.wait(60))
    for _ in range(40):
        await home.run("led toggle lamp")
    disk.set()
    await home.say("history")
    assert statements.count("BEGIN IMMEDIATE") == 2
    assert len(await stored(home)) == 40
