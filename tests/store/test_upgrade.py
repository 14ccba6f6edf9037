"""A database that 0.1.0 itself wrote, opened by today's bridge."""

import sqlite3
from contextlib import closing
from pathlib import Path

from bridge.store import Brands
from tests.automation.conftest import home  # noqa: F401

SETUP = """\
language: en
timezone: America/New_York
boards:
  desk: {model: pico, link: serial, port: a}
devices:
  lamp: {kind: led, pin: 5}
  pump: {kind: relay, pin: 15}
  door: {kind: servo, pin: 6, positions: {shut: 0, open: 90}, confirm: true}
  soil: {kind: sensor, driver: adc, pin: 26, measure: moisture, unit: "%", interval: 5m}
rules:
  dry: {when: soil < 30, run: [relay on pump for=20s]}
"""


async def test_its_jobs_pause_history_and_brands_are_all_there(home):  # noqa: F811
    (home.folder / "data").mkdir()
    with closing(sqlite3.connect(home.folder / "data/pintalk.db")) as db:
        db.executescript(Path(__file__).with_name("written_by_0.1.0.sql").read_text("utf-8"))
    home.clock.date = 1798714000  # an hour after it was written
    for _ in range(2):
        await home.open(setup=SETUP, simulated=True)
        assert [job.id for job in home.automation.jobs] == [1, 2, 3, 4]
        assert "resume: Rule dry, Job 1, Job 3." in await home.say("status")
    assert "relay on pump for=20s → done" in await home.say("history pump")
    assert "lowest 10%" in await home.say("history soil")
    assert (await Brands(home.database).find("日本電信電話")).name == "NTT"
    await home.run("resume")
    await home.wait(5 * 86400)
    assert len(home.told("Job 1 ran")) == 5 and home.engine.state("door").values["angle"] == 90
    assert "Job 5" in await home.say("led on lamp after=1m")
