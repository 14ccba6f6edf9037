"""Makers' sentences, on set-ups with classes, thermostats, steppers and remote controls."""

from pathlib import Path

import pytest

from bridge.commands import DeviceState
from tests.phrases.support import listening_to

CASES = Path(__file__).with_name("cases")


@pytest.mark.parametrize("setup", ["aquarium", "garden", "makerspace", "flat"])
async def test_every_sentence_has_its_outcome(setup):
    """A line is `sentence [@ the last device] => outcome`, as `Listener.outcome` writes it."""
    lines = (CASES / f"{setup}.txt").read_text("utf-8").splitlines()
    expected = dict(line.split(" => ") for line in lines if line and line[0] != "#")
    got = {said: await listening_to(setup).outcome(*said.split(" @ ")) for said in expected}
    assert len(expected) > 50
    assert got == expected


ON_AT_60 = DeviceState(on=True, level=60)
TIMED = DeviceState(on=True, remaining=30)
OFF = DeviceState(on=False, level=0)


@pytest.mark.parametrize(
    ("setup", "state", "text", "expected"),
    [
        ("aquarium", ON_AT_60, "turn the blues down by half", "led set blues level=30"),
        ("aquarium", ON_AT_60, "青ライトを半分暗くして", "led set blues level=30"),
        ("aquarium", ON_AT_60, "turn the blues down to half", "led set blues level=50"),
        ("aquarium", ON_AT_60, "blues down by a third", "led set blues level=40"),
        ("aquarium", ON_AT_60, "turn the blues up a quarter", "led set blues level=75"),
        ("aquarium", ON_AT_60, "青ライトを3分の1暗くして", "led set blues level=40"),
        ("aquarium", ON_AT_60, "dim the blues to a quarter", "led set blues level=25"),
        ("makerspace", DeviceState(values={"angle": 90}), "首をもう10度", "? phrase_which_angle"),
        ("aquarium", ON_AT_60, "brighten the blues by half", "led set blues level=90"),
        ("aquarium", ON_AT_60, "dim the blues by 10%", "led dim blues by=10"),
        ("aquarium", ON_AT_60, "dim the blues by half in an hour", "led set blues after=1h"),
        ("aquarium", ON_AT_60, "speed up the wavemaker", "motor set wavemaker speed=80"),
        ("aquarium", ON_AT_60, "水流ポンプを10%下げて", "motor set wavemaker speed=50"),
        ("aquarium", OFF, "slow the wavemaker down", "motor set wavemaker"),
        (
            "aquarium",
            DeviceState(on=True, values={"target": 24}),
            "turn the heater up 1 degree",
            "thermostat set tank_heater target=25",
        ),
        ("garden", TIMED, "run the roses for 5 more minutes", "extend roses by=5m"),
        ("garden", TIMED, "バラをあと5分", "extend roses by=5m"),
        (
            "garden",
            DeviceState(on=True),
            "leave the roses on for another hour",
            "relay on roses for=1h",
        ),
        ("garden", OFF, "give the roses another 5 minutes", "relay on roses for=5m"),
        (
            "garden",
            DeviceState(values={"angle": 45}),
            "open the vent a bit more",
            "servo move vent angle=63",
        ),
        (
            "flat",
            DeviceState(values={"percent": 90}),
            "カーテンをちょっと開けて",
            "stepper move リビングのカーテン percent=100",
        ),
        (
            "flat",
            DeviceState(values={"percent": 90}),
            "カーテンを少し閉めて",
            "stepper move リビングのカーテン percent=70",
        ),
        (
            "makerspace",
            DeviceState(values={"angle": 90}),
            "turn the head 10 degrees",
            "? phrase_which_angle",
        ),
        ("makerspace", DeviceState(values={"angle": 90}), "首を10度回して", "? phrase_which_angle"),
        (
            "makerspace",
            DeviceState(values={"angle": 90}),
            "turn the head left by 10 degrees",
            "servo move head angle=100",
        ),
        (
            "makerspace",
            DeviceState(values={"angle": 90}),
            "turn the head right 10 degrees",
            "servo move head angle=80",
        ),
        (
            "makerspace",
            DeviceState(values={"angle": 90}),
            "turn the head to 10 degrees",
            "servo move head angle=10",
        ),
    ],
)
async def test_an_amount_starts_from_the_present_state(setup, state, text, expected):
    assert await listening_to(setup).outcome(text, state=lambda device: state) == expected


async def test_each_member_of_a_group_is_halved_from_its_own_level():
    levels = {"blues": 60, "whites": 20, "moonlight": 60}

    def state(name):
        return DeviceState(on=True, level=levels.get(name))

    plan = await listening_to("aquarium").plan("dim all the lights by half", state=state)
    assert [dict(step.args) for step in plan.steps] == [
        {"kind": "led", "except": ("whites",), "level": 30},
        {"device": "whites", "level": 10},
    ]
    assert plan.notes[0].facts == {"devices": ("sump_light",)}


@pytest.mark.parametrize(
    "text", ["job done, turn off the laser", "go forward", "zorb turn off all the lights"]
)
async def test_what_takes_a_guess_is_only_for_a_bot_that_is_addressed(text):
    assert await listening_to("makerspace").does(text)
    assert await listening_to("makerspace").does(text, addressed=False) == ""
