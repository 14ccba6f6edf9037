"""Questions about the past, from the sentence to its one answer."""

from datetime import datetime

import pytest

from bridge.routers import Context
from bridge.routers.phrases import Phrases
from tests.automation.home import KEYHOLDER, OWNER, SETUP, until

HOUR = 3600


async def ask(home, text):
    def now():
        return datetime.fromtimestamp(home.clock.now(), home.config.zone)

    plan = await Phrases(home.catalog, home.config, now).route(text, Context())
    result = await home.engine.run(plan, OWNER)
    (step,) = result.steps
    assert home.wording.notes(step.notes, "ja")
    return home.wording.notes(step.notes, "en").replace("Mon 2026-01-05 ", "").replace(" EST", "")


async def test_an_outputs_runs(home):
    await home.open()
    assert (await ask(home, "when did the pump last run?")).startswith("Nothing started pump")
    await home.run("relay on pump for=20s")
    await home.wait(HOUR)
    await home.run("relay on pump", person=KEYHOLDER)
    await home.wait(120)
    await home.run("relay off pump")
    await home.run("relay on pump after=5h")
    await home.wait(HOUR)
    last = await ask(home, "when did the pump last run?")
    assert last.startswith("pump was last started at 07:00, 1h2m ago, by kei")
    assert last.endswith("That ended at 07:02.")
    assert "started 2× from 00:00 to 08:02, last at 07:00" in await ask(
        home, "how often did the pump run today?"
    )
    assert "on for 2m20s" in await ask(home, "how long did the pump run today?")
    assert (await ask(home, "did the pump run yesterday?")).startswith("Nothing started pump")


async def test_a_run_ends_at_its_limit_or_at_a_stop(home):
    await home.open()
    await home.run("relay on pump", "relay on heater")
    await home.wait(HOUR)
    await home.run("stop")
    await home.wait(HOUR)
    assert "on for 10m " in await ask(home, "how long was the pump on today?")
    assert "on for 1h " in await ask(home, "how long was the heater on today?")


GUARDED = """\
  fill: {kind: relay, board: desk, pin: 8, off_when: [button is on]}
  filter: {kind: relay, board: desk, pin: 9, on_boot: on}
  mat: {kind: relay, board: shed, pin: 10, thermostat: {sensor: climate, target: 20}}
"""


async def test_a_run_that_the_board_cut_short(home):
    await home.open(setup=SETUP + GUARDED)
    await home.sense("button", 0)
    await home.run("relay on fill")
    await home.wait(90)
    await home.sense("button", 1)
    await until(lambda: not home.engine.state("fill").on)
    await home.wait(HOUR)
    assert "on for 1m30s " in await ask(home, "how long was the fill on today?")
    assert (await ask(home, "when did the fill last run?")).endswith("That ended at 06:01:30.")


async def test_a_restart_ends_one_run_and_begins_another(home):
    await home.open(setup=SETUP + GUARDED)
    await until(lambda: home.engine.state("filter").on)
    await home.run("relay on heater")
    await home.wait(HOUR)
    await home.open(setup=SETUP + GUARDED)
    await home.wait(HOUR)
    assert "on for 1h " in await ask(home, "how long was the heater on today?")
    assert "on for 2h " in await ask(home, "how long was the filter on today?")
    assert "filter last came on at " in await ask(home, "when did the filter last run?")


async def test_a_thermostat_counts_only_while_it_heats(home):
    await home.open(setup=SETUP + GUARDED)
    await home.sense("climate", 25, "temperature")
    await home.run("relay on mat")
    for degrees, heats in ((25, False), (15, True), (25, False)):
        await home.sense("climate", degrees, "temperature")
        await until(lambda heats=heats: home.engine.state("mat").values["active"] == heats)
        await home.wait(240)
    assert "on for 4m " in await ask(home, "how long was the mat on today?")


async def test_an_inputs_presses(home):
    await home.open()
    await home.sense("button", 0)
    assert (await ask(home, "did anyone press the button?")).startswith("button was not on")
    for _ in range(2):
        await home.wait(600)
        await home.sense("button", 1)
        await home.wait(2)
        await home.sense("button", 0)
    await home.wait(3 * HOUR)
    answer = await ask(home, "did anyone press the button?")
    assert "came on 2×" in answer
    assert "last at 06:20" in answer
    assert "last came on at 06:20, 3h ago" in await ask(home, "when was the button last pressed?")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("lowest temperature today", "was 4°C, around 08:00"),
        ("lowest temperature last night", "to 07:00 was 9°C, around 06:30"),
        ("今日の最高気温は？", "was 35°C, around 08:30"),
    ],
)
async def test_a_sensors_extremes_within_the_period(home, text, expected):
    await home.open()
    for wait, degrees in ((1800, 9), (5400, 4), (1800, 35)):
        await home.wait(wait)
        await home.sense("climate", degrees, "temperature")
    await home.wait(60)
    assert expected in await ask(home, text)


async def test_a_question_that_does_not_suit_the_device_is_refused(home):
    await home.open()
    assert "does not suit" in await home.say("history pump ask=lowest")
