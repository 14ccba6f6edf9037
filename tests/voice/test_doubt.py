"""Which spoken orders run, and which are offered."""

from dataclasses import replace

import pytest

from bridge.chat.voice.doubt import Evidence, Hypothesis, weigh
from bridge.commands import Note, Plan, format_typed
from bridge.commands.speech import Transcript
from bridge.config import Secrets
from bridge.conversation import Interpreter
from bridge.routers import Context
from tests.fakes.dify import FakeDify, answer

UNSURE = (Note("voice_unsure"),)


@pytest.fixture(scope="module")
def interpreter(example):
    return Interpreter(example.catalog, example, Secrets({}))


def heard(text, runner_up=None, behind=1.0):
    hypotheses = [Hypothesis(text, -0.5, 6)]
    if runner_up:
        hypotheses.append(Hypothesis(runner_up, -0.5 - behind, 6))
    times = [0, 0.6, 0.8, 1.0, 1.3]
    return Evidence(hypotheses, 0.95, [0.9], [(0, len(text))], times, [(0.5, 1.5)])


async def read(interpreter, speech):
    speech = speech if isinstance(speech, Transcript) else weigh(speech)
    return await interpreter.read(speech.text, Context(speech=speech))


@pytest.mark.parametrize(
    ("best", "runner_up"),
    [
        ("Switch the heater on.", "Switch the heater off."),
        ("Open the window.", "Close the window."),
        ("Pump on for 50 seconds.", "Pump on for fifteen seconds."),
        ("Pump on in 5 minutes.", "Pump on for 5 minutes."),
        ("Turn on the pump.", "Turn on the lamp."),
        ("Turn on the pump.", "Don’t turn on the pump."),
        ("Turn on the pump.", "Turned on the pump."),
        ("Lamp on at 6 a.m.", "Lamp on at 6 p.m."),
        ("ポンプを30秒回して", "ポンプを3分回して"),
        ("ポンプをオンにして", "ポンプをオフにして"),
        ("窓を開けて", "窓を開けた。"),
        ("ポンプをつけて", "ポンプをつけないで"),
        ("ポンプつけて", "ポンプついてる？"),
    ],
)
async def test_a_close_runner_up_that_means_something_else(interpreter, best, runner_up):
    assert (await read(interpreter, heard(best, runner_up))).doubts == UNSURE
    assert (await read(interpreter, heard(best, runner_up, behind=4))).doubts == ()


@pytest.mark.parametrize(
    ("best", "runner_up"),
    [
        ("Turn on the pump.", "turn ON the pump"),
        ("Start the pump.", "Turn on the water pump."),
        ("Pump on for five minutes.", "Pump on for 5 minutes."),
        ("Make the strip red.", "Make the strip rad."),
        ("ポンプをつけて", "ポンプを付けて。"),
        ("窓を閉めて", "窓を締めて"),
    ],
)
async def test_other_words_for_the_same_plan_are_no_rival(interpreter, best, runner_up):
    assert (await read(interpreter, heard(best, runner_up, behind=0.01))).doubts == ()


@pytest.mark.parametrize(
    "weakness",
    [
        {"hypotheses": [Hypothesis("Turn on the pump.", -5, 6)]},
        {"language_odds": 0.2},
        {"unhinted_odds": [0.001], "token_spans": [(11, 16)]},
        {"phrases": [(0.5, 1.5), (2.0, 2.3)]},
        {"phrases": [(0.5, 2.5)]},
        {"phrases": [(0.0, 0.3), (0.5, 1.5)]},
    ],
    ids=["unlikely", "language", "only the hint", "a word after", "cut short", "a word before"],
)
async def test_one_weakness_is_enough(interpreter, weakness):
    sure = heard("Turn on the pump.")
    assert (await read(interpreter, sure)).doubts == ()
    assert (await read(interpreter, replace(sure, **weakness))).doubts == UNSURE


async def test_an_unclear_word_that_changes_nothing_is_no_doubt(interpreter):
    plan = await read(interpreter, Transcript("Turn on the pump, please.", unclear=((17, 24),)))
    assert plan.doubts == ()


async def test_a_read_is_answered_however_doubtful(interpreter):
    speech = Transcript("Is the pump on?", (("Turn the pump on.", 0.4),), garbled=True)
    plan = await read(interpreter, speech)
    assert ([step.command for step in plan.steps], plan.doubts) == (["status"], ())


async def test_a_runner_up_is_offered_for_words_that_make_no_sense(interpreter, example):
    rivals = (("Turn on the heater.", 0.3),)
    plan = await read(interpreter, Transcript("Ten on the eta.", rivals))
    assert [format_typed(example.catalog, step) for step in plan.steps] == ["relay on heater"]
    assert plan.doubts
    assert not isinstance(
        await read(interpreter, Transcript("Don't turn on the eater.", rivals)), Plan
    )


async def test_a_model_s_plan_from_speech_waits_for_a_yes(example):
    with FakeDify() as dify:
        dify.answers["It's too dark at my desk."] = answer("led on", device="desk_lamp")
        interpreter = Interpreter(example.catalog, example, Secrets(dify.env))
        typed = await interpreter.read("It's too dark at my desk.", Context())
        spoken = await read(interpreter, Transcript("It's too dark at my desk."))
        await interpreter.close()
    assert (typed.doubts, spoken.doubts) == ((), (Note("doubt_speech"),))


def test_a_sentence_written_twice_is_garbled_but_a_shouted_stop_is_not():
    assert weigh(heard("Toggle the lamp. toggle the lamp")).garbled
    assert weigh(heard("ポンプをつけて、ポンプをつけて。")).garbled
    assert not weigh(heard("Stop! Stop! Stop! Stop!")).garbled
    assert not weigh(heard("止めて、止めて、止めて、止めて")).garbled
    assert not weigh(heard("Turn on the lamp, turn on the pump.")).garbled
