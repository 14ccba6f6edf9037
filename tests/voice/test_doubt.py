"""Which transcripts are fit to act on."""

from dataclasses import replace

import pytest

from bridge.chat.voice.doubt import Evidence, Reading, doubtful

NAMES = ["pump", "lamp", "heater", "窓", "ポンプ"]


def heard(text, runner_up=None, behind=1.0):
    readings = [Reading(text, -0.5, 6)]
    if runner_up:
        readings.append(Reading(runner_up, -0.5 - behind, 6))
    return Evidence(readings, 0.95, [0.9] * 6, [0, 0.6, 0.8, 1.0, 1.3], [(0.5, 1.5)])


@pytest.mark.parametrize(
    ("best", "runner_up"),
    [
        ("Switch the heater on.", "Switch the heater off."),
        ("Lock the door.", "Unlock the door."),
        ("Pump on for 50 seconds.", "Pump on for fifteen seconds."),
        ("Pump on in 5 minutes.", "Pump on for 5 minutes."),
        ("Turn on the pump.", "Turn on the lamp."),
        ("Turn on the pump.", "Don’t turn on the pump."),
        ("Turn on the pump.", "Turned on the pump."),
        ("Lamp on at 6 a.m.", "Lamp on at 6 p.m."),
        ("ポンプを30分回して", "ポンプを30秒回して"),
        ("ポンプをオンにして", "ポンプをオフにして"),
        ("窓を開けて", "窓を開けた。"),
        ("ポンプをつけて", "ポンプをつけないで"),
    ],
)
def test_a_close_runner_up_that_means_something_else(best, runner_up):
    assert doubtful(heard(best, runner_up), NAMES)
    assert not doubtful(heard(best, runner_up, behind=4), NAMES)


@pytest.mark.parametrize(
    ("best", "runner_up"),
    [
        ("Turn on the pump.", "turn ON the pump"),
        ("Pump on for five minutes.", "Pump on for 5 minutes."),
        ("Make the lamp red.", "Make the lamp rad."),
        ("ポンプをつけて", "ポンプを付けて。"),
        ("窓を閉めて", "窓を締めて"),
    ],
)
def test_another_spelling_is_no_rival(best, runner_up):
    assert not doubtful(heard(best, runner_up, behind=0.01), NAMES)


@pytest.mark.parametrize(
    "weakness",
    [
        {"readings": [Reading("Turn on the pump.", -5, 6)]},
        {"language_odds": 0.2},
        {"unhinted_odds": [0.9, 0.9, 0.9, 0.001]},
        {"phrases": [(0.5, 1.5), (2.0, 2.3)]},
        {"phrases": [(0.5, 2.5)]},
        {"phrases": [(0.0, 0.3), (0.5, 1.5)]},
    ],
    ids=["unlikely", "language", "only the hint", "a word after", "cut short", "a word before"],
)
def test_one_weakness_is_enough(weakness):
    sure = heard("Turn on the pump.")
    assert not doubtful(sure, NAMES)
    assert doubtful(replace(sure, **weakness), NAMES)


def test_a_sentence_written_twice_is_doubtful_but_a_shouted_stop_is_not():
    assert doubtful(heard("Toggle the lamp. toggle the lamp"), NAMES)
    assert doubtful(heard("ポンプをつけて、ポンプをつけて。"), NAMES)
    assert not doubtful(heard("Stop! Stop! Stop! Stop!"), NAMES)
    assert not doubtful(heard("止めて、止めて、止めて、止めて"), NAMES)
    assert not doubtful(heard("Turn on the lamp, turn on the pump."), NAMES)
