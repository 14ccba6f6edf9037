"""Rules, scenes, and the check of both."""

import pytest

from bridge.commands import DeviceState
from bridge.config import ConfigError
from bridge.engine import StateChanged
from tests.automation.home import GUEST, KEYHOLDER, SETUP, checked, until


def rule(options="", when="soil < 30", run="led toggle lamp"):
    return f"rules:\n  dry: {{when: {when}, run: [{run}], tell: true, {options}}}\n"


def fired(home):
    return sum("It is paused" not in notice for notice in home.told("Rule dry"))


async def test_a_rule_fires_once_for_each_crossing(home):
    await home.open(rule(run="relay on pump for=20s"))
    for value in (40, 10, 12, 5):
        await home.sense("soil", value)
    assert home.told() == [
        "Rule dry (soil is below 30%): soil: moisture 10%\n"
        "Turn on the pump for 20s → done. pump is on. It goes off in 20s."
    ]
    assert home.notices[0].place is None
    for value in (31, 29):
        await home.sense("soil", value)
    assert fired(home) == 2


async def test_a_rule_may_act_silently_or_only_tell(home):
    await home.open(
        "rules:\n  quiet: {when: soil < 30, run: [led on lamp]}\n"
        "  hot: {when: climate.temperature > 30, tell: true}\n"
    )
    await home.sense("soil", 10)
    await home.sense("climate", 35, "temperature")
    assert home.runs("lamp") == 1
    assert home.told() == [
        "Rule hot (climate temperature is above 30°C): climate: temperature 35°C"
    ]
    assert "Rule hot" in await home.say("history")


async def test_a_hold_is_timed_exactly_and_a_dip_restarts_it(home):
    await home.open(rule("hold: 2m"))
    await home.sense("soil", 10)
    await home.wait(100)
    await home.sense("soil", 50)
    await home.sense("soil", 10)
    await home.wait(119)
    assert fired(home) == 0
    await home.wait(1)
    assert fired(home) == 1


@pytest.mark.parametrize("change", ["recovers", "breaks", "goes offline"])
async def test_the_end_of_a_hold_is_not_judged_by_an_old_reading(home, change):
    await home.open(rule("hold: 1m", run="led on grow"))
    await home.sense("soil", 10)
    if change == "goes offline":
        await home.plug("desk", False)
    else:
        home.feel("soil", 50 if change == "recovers" else None)
    await home.wait(70)
    assert (fired(home), home.runs("grow")) == (0, 0)


@pytest.mark.parametrize(
    "state", [DeviceState(failed=True), DeviceState(readings={"moisture": 10}, age=30)]
)
async def test_a_failed_or_stale_reading_neither_fires_nor_rearms(home, state):
    await home.open(rule())
    home.engine.hub.events.send(StateChanged("soil", state))
    await home.wait(5)
    assert fired(home) == 0
    await home.sense("soil", 10)
    home.engine.hub.events.send(StateChanged("soil", state))
    await home.sense("soil", 10)
    assert fired(home) == 1


async def test_a_silence_does_not_count_towards_a_hold(home):
    await home.open(rule("hold: 20m"))
    await home.sense("soil", 10)
    home.clock.leap(3600)
    await home.wait(1)
    assert fired(home) == 0


async def test_a_crossing_within_the_cooldown_waits_for_its_end_even_over_a_restart(home):
    await home.open(rule("cooldown: 4m"))
    await home.sense("soil", 10)
    await home.wait(60)
    await home.open(rule("cooldown: 4m"))
    await home.sense("soil", 50)
    await home.sense("soil", 10)
    await home.wait(179)
    assert fired(home) == 1
    await home.wait(1)
    assert fired(home) == 2


async def test_a_restart_is_no_new_crossing_but_a_new_condition_is(home):
    for when, times in (("soil < 30", 1), ("soil < 30", 1), ("soil < 20", 2)):
        await home.open(rule(when=when), prepare=lambda: home.feel("soil", 10))
        await home.wait(1)
        assert fired(home) == times


async def test_an_input_fires_on_its_edge_without_being_asked(home):
    await home.open(rule(when="button is on"), prepare=lambda: home.feel("button", 1))
    await home.wait(1)
    assert fired(home) == 0
    for presses in (1, 2):
        home.feel("button", 0)
        await until(lambda: home.engine.state("button").readings == {"state": 0})
        home.feel("button", 1)
        await until(lambda presses=presses: fired(home) == presses)
    assert [level for _, level in home.rig.trace("lamp")] == [0, 1, 0]


async def test_stop_pauses_rules_and_resume_fires_one_that_still_holds(home):
    await home.open(rule(run="relay on pump"))
    await home.sense("soil", 10)
    assert "paused" in await home.say("stop")
    await home.open(rule(run="relay on pump"))
    await home.sense("soil", 10)
    assert "not allowed to move pump" in await home.say("resume", person=GUEST)
    await home.wait(10)
    assert home.runs("pump") == 0
    await home.run("resume", person=KEYHOLDER)
    await home.settle()
    assert (home.runs("pump"), fired(home)) == (1, 2)
    assert "Nothing is paused" in await home.say("resume")
    await home.sense("soil", 10)
    assert fired(home) == 2


async def test_resume_does_not_fire_a_rule_that_held_only_when_last_read(home):
    await home.open(rule())
    await home.run("stop")
    await home.sense("soil", 10)
    home.feel("soil", 60)
    await home.run("resume")
    await home.wait(5)
    assert fired(home) == 0


async def test_a_rule_can_stop_everything(home):
    await home.open(rule(run="stop"))
    await home.run("relay on heater")
    await home.sense("soil", 10)
    assert (home.rig.level("heater"), home.automation.paused) == (0, False)


async def test_a_refused_rule_says_so_once_and_tries_until_it_has_acted(home):
    await home.open("rules:\n  dry: {when: soil < 30, cooldown: 1h, run: [relay on mister]}\n")
    await home.run("relay on heater")
    await home.sense("soil", 10)
    await home.wait(150)
    (report,) = home.told()
    assert "interlock" in report and "tries again" in report
    await home.run("relay off heater")
    await home.wait(200)
    assert (home.runs("mister"), fired(home)) == (1, 2)


async def test_a_refused_edge_is_not_tried_again(home):
    await home.open(rule(when="button is on", run="led on grow"))
    await home.plug("shed", False)
    await home.sense("button", 1)
    await home.plug("shed", True)
    await home.wait(100)
    await home.sense("button", 1)
    assert (home.runs("grow"), fired(home)) == (0, 1)


async def test_a_full_disk_keeps_no_rule_from_firing(home):
    await home.open(rule())
    await home.fill_disk()
    await home.sense("soil", 10)
    assert home.runs("lamp") == 1


SCENES = """\
scenes:
  morning: {aliases: [朝], run: [led on lamp, relay on pump for=1m]}
  leave: {run: [led off lamp, servo move door shut]}
"""


async def test_a_scene_needs_the_permission_and_confirmation_of_each_step(home):
    await home.open(SCENES)
    assert (await home.run("scene run 朝", person=GUEST)).outcome == "refused"
    assert home.runs("lamp") == 0
    await home.run("scene run 朝", person=KEYHOLDER)
    assert (home.runs("lamp"), home.runs("pump")) == (1, 1)
    assert (await home.run("scene run leave")).outcome == "confirm"
    assert home.rig.level("lamp") == 1


async def test_a_scheduled_scene_is_one_job_that_a_later_edit_does_not_change(home):
    await home.open(SCENES)
    await home.run("scene run morning after=1m")
    await home.open(SCENES.replace("led on lamp", "led on grow"))
    await home.wait(60)
    assert [home.runs(name) for name in ("lamp", "pump", "grow")] == [1, 1, 0]
    assert len(home.told("Job")) == 1


def test_check_reports_every_bad_command_with_its_line():
    checked(SCENES + rule(run="scene run morning"))
    lines = {
        "scenes:": None,
        "  leave: {run: [servo move door shut]}": None,
        "  bad:": None,
        "    run:": None,
        "      - led on lamb": "Did you mean",
        "      - led off lamp": None,
        "      - relay on pump for=1h": "at most 10m",
        "      - relay on": "Give the device",
        "      - make it warm": "make it",
        "      - scene run leave": "another scene",
        "  clash: {run: [relay on heater, relay on mister]}": "interlock",
        "rules:": None,
        "  direct: {when: soil < 30, run: [servo move door open]}": "nobody to ask",
        "  hidden: {when: soil < 30, run: [scene run leave]}": "nobody to ask",
        "  later: {when: soil < 30, run: [servo move door open after=1m]}": "nobody to ask",
        "  daily: {when: soil < 30, run: [led on lamp at=07:00 every=day]}": "Remove `every`",
        "  undo: {when: soil < 30, run: [resume]}": "Only a person",
    }
    with pytest.raises(ConfigError) as raised:
        checked("\n".join(lines))
    first = SETUP.count("\n") + 1
    wanted = [(number, text) for number, text in enumerate(lines.values(), first) if text]
    for (number, text), said in zip(wanted, str(raised.value).splitlines(), strict=True):
        assert said.startswith(f"devices.yaml:{number}: ") and text in said


async def test_a_rule_never_moves_a_confirm_device_even_unchecked(home):
    await home.open(rule(run="servo move door open"))
    await home.sense("soil", 10)
    assert home.engine.state("door").values.get("angle") is None
