"""Job, scene and rule commands in any order and overlapping, with mishaps in between."""

import asyncio
import random
from contextlib import suppress

import pytest

from bridge.commands import Question
from tests.automation.home import GUEST, KEYHOLDER, OWNER

MORE = """\
scenes:
  cycle:
    only_if: soil < 60
    run: [relay on heater, wait 3s, relay off heater, relay on mister for=2s]
  glow: {run: [led on lamp, wait 2s, led on grow, wait 2s, led off kind=led]}
schedules:
  often: {every: 20s, run: [scene run glow]}
rules:
  dry: {when: soil < 30, run: [scene run cycle]}
  press: {when: button is on and shed is online, run: [led on grow, led off grow after=2s]}
"""
LINES = [
    "scene run cycle", "scene run glow", "scene run cycle after=2s", "scene run glow every=9s",
    "relay on pump; wait 4s; relay off pump", "relay on pump for=3s only_if='soil < 60'",
    "led off lamp", "relay off heater", "relay off kind=relay", "extend by=2s", "extend lamp by=1s",
    "cancel", "cancel all", "cancel glow", "cancel heater", "cancel {n}", "skip", "skip all",
    "skip {n}", "pause for=5s", "pause {n}", "resume", "resume all", "resume {n}", "stop", "jobs",
    "rule add when='soil > 80' run='scene run glow'", "rule remove", "rule remove all", "rules",
]  # fmt: skip


@pytest.mark.parametrize("seed", range(3))
async def test_nothing_breaks_and_all_that_was_to_be_switched_off_is_off(home, seed):
    chance = random.Random(seed)

    async def say():
        line = chance.choice(LINES).format(n=chance.randint(1, 30))
        person = chance.choice((OWNER, KEYHOLDER, GUEST))
        with suppress(Question):
            result = await home.run(*line.split("; "), person=person, confirmed=True)
            assert home.wording.result(result, "en") and home.wording.result(result, "ja")

    await home.open(MORE)
    for _ in range(120):
        await asyncio.gather(*(say() for _ in range(chance.randint(1, 3))))
        match chance.randrange(30):
            case 0 | 1:
                await home.plug("shed", not home.rig.wires["shed"].connected)
            case 2 | 3:
                await home.fill_disk(chance.random() < 0.4)
            case 4 | 5 | 6 | 7:
                await home.sense("soil", chance.choice((10, 50, 90, None)))
            case 8 | 9:
                await home.sense("button", chance.randrange(2))
            case 10:
                home.clock.date += chance.choice((-90, 90))
        if chance.random() < 0.6:
            await home.wait(chance.choice((0.5, 1, 2)))
        assert all(home.wording.note(item.description, "ja") for item in home.automation.agenda())
    await home.fill_disk(False)
    await home.plug("shed", True)
    await home.sense("soil", 50)
    await home.run("pause")
    await home.wait(120)
    assert [item for item in home.automation.agenda() if item.kind in ("scene", "owed")] == []
    await asyncio.sleep(10)  # for the timers of the boards
    assert (home.rig.level("heater"), home.rig.level("pump")) == (0, 0)
    assert home.told() and not home.automation._services.ledger.runs
