"""What was held back while the disk was full stays held back after a kill."""

from pathlib import Path

import pytest

from tests.automation.test_owed import DAY, HOUR, KEEPS, entries


def marks(home):
    return list((home.folder / "data").glob("unsaved-*"))


@pytest.mark.parametrize("set_back", [0, 10, 1800])
@pytest.mark.parametrize("timing", ["after=5s", "every=1h"])
async def test_a_run_that_was_said_to_be_skipped_does_not_run(home, set_back, timing):
    await home.open()
    await home.run(f"led on lamp {timing}")
    await home.fill_disk()
    home.clock.date -= set_back
    await home.wait(5 if timing == "after=5s" else HOUR)
    assert home.told("was skipped")
    await home.crash()
    await home.wait(set_back + 30)
    assert home.runs("lamp") == 0 and not marks(home)
    assert await entries(home) == [("led on lamp", "skipped")]


@pytest.mark.parametrize("waited", [0, 61])
@pytest.mark.parametrize(("line", "next_day"), [("pause", 0), ("skip", 1), ("cancel", 0)])
async def test_nor_does_a_job_that_a_person_held_back(home, line, next_day, waited):
    await home.open()
    await home.run("led on lamp at=06:01 every=day")
    await home.fill_disk()
    assert "holds, also through a restart" in await home.say(line)
    await home.wait(waited)
    await home.crash()
    await home.crash()  # by now the database has it
    await home.wait(90)
    assert home.runs("lamp") == 0 and not marks(home)
    await home.wait(DAY)
    assert home.runs("lamp") == next_day


async def test_a_switch_off_that_was_cancelled_stays_so_and_one_that_fell_due_is_not_lost(home):
    await home.open()
    await home.run("led off lamp after=1m", "led off grow after=5s")
    await home.fill_disk()
    await home.run("cancel 1")
    await home.plug("shed", False)
    await home.wait(10)
    await home.crash()
    await home.run("led on lamp")
    await home.wait(90)
    assert home.rig.level("lamp") == 1 and await entries(home) == [("led off grow", "done")]


async def test_a_pause_that_was_lifted_again_leaves_nothing(home):
    await home.open()
    await home.run("led on lamp at=06:01 every=day")
    await home.fill_disk()
    await home.run("pause")
    assert marks(home)
    assert "it is undone" in await home.say("resume")
    await home.crash()
    await home.wait(61)
    assert home.runs("lamp") == 1


async def test_a_rule_that_was_removed_stays_removed(home):
    await home.open()
    await home.run('rule add when="soil < 30" run="led on lamp"', confirmed=True)
    await home.fill_disk()
    await home.run("rule remove 1")
    await home.crash()
    await home.sense("soil", 5)
    assert home.runs("lamp") == 0 and "soil" not in await home.say("rules")


def dry(home):
    return lambda: home.feel("soil", 5)


async def test_a_rule_does_not_dose_again_for_the_same_crossing(home):
    rule = 'rules: {"dry/土": {when: soil < 30, run: [relay on pump for=1m]}}'
    await home.open(rule)
    await home.fill_disk()
    await home.sense("soil", 5)
    assert home.runs("pump") == 1
    await home.crash(rule, prepare=dry(home))
    await home.sense("soil", 4)
    assert home.runs("pump") == 0
    await home.sense("soil", 50)
    await home.sense("soil", 5)
    assert home.runs("pump") == 1


async def test_a_rule_whose_switch_off_is_still_owed_fires_again(home):
    rule = "rules: {dry: {when: soil < 30, cooldown: 1h, run: [relay off heater]}}"
    await home.open(rule, setup=KEEPS)
    await home.plug("shed", False)
    await home.fill_disk()
    await home.sense("soil", 5)
    await home.wait(2)
    await home.crash(rule, setup=KEEPS, prepare=dry(home))
    await home.wait(2)
    assert await entries(home) == [("relay off heater", "done")]


async def test_with_no_room_even_for_a_name_the_reply_says_so(home, monkeypatch):
    def no_room(*_):
        raise OSError(28, "No space left on device")

    await home.open()
    await home.run("led on lamp after=1h")
    await home.fill_disk()
    monkeypatch.setattr(Path, "touch", no_room)
    assert "it is undone" in await home.say("cancel")


async def test_a_stray_file_changes_nothing(home):
    await home.open()
    await home.run("led on lamp after=5s")
    for name in ("Job-1.due=1", "Job-1.held=[", 'Job-1.paused_until="x"', "Job-2.gone", ""):
        (home.folder / f"data/unsaved-jobs.{name}").touch()
    await home.crash()
    await home.wait(5)
    assert home.runs("lamp") == 1 and not marks(home)
