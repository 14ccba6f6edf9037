"""Synthesised speech through the real model."""

import asyncio
import time

import psutil
import pytest

from bridge.chat.voice import Listener
from bridge.commands import Refusal, fold
from bridge.config.model import Voice
from tests.fakes.speech import espeak, speak, speech_model  # noqa: F401


@pytest.fixture(scope="module")
def config(example, speech_model):  # noqa: F811
    return example.model_copy(update={"voice": Voice(model=speech_model)})


@pytest.fixture(scope="module")
def listener(config):
    listener = Listener(config, patience=170)
    yield listener
    listener.close()


async def refusal(listener, audio):
    with pytest.raises(Refusal) as raised:
        await listener.transcribe(audio)
    return raised.value.notes[0]


def words(transcript):
    return fold(transcript.text).strip(".。")


async def test_two_languages_at_once_each_get_their_own_words_while_the_loop_runs(listener):
    clips = [speak("Turn on the mister."), speak("育成ライトを消してください", "ja")]
    spent = time.process_time()
    hearing = asyncio.gather(*map(listener.transcribe, clips))
    ticks = 0
    while not hearing.done():
        ticks += 1
        await asyncio.sleep(0.05)
    assert list(map(words, await hearing)) == ["turn on the mister", "育成ライトを消してください"]
    assert ticks > 5
    assert time.process_time() - spent < 1, "the model ran in the bridge's process"


async def test_a_word_that_sounds_like_a_configured_name_is_not_turned_into_it(listener):
    assert words(await listener.transcribe(speak("メーターを消して", "ja"))) == "メーターを消して"


async def test_a_name_that_only_the_hint_supports_is_doubtful(listener):
    from tests.fakes.sounds import in_a_room

    heard = await listener.transcribe(in_a_room(speak("箱を開けて", "ja"), decibels=3, seed=69))
    assert "窓" in [heard.text[start:end] for start, end in heard.unclear]


async def test_an_order_is_doubtful_if_what_followed_it_was_left_out(listener):
    import numpy as np

    from bridge.chat.voice.audio import decode
    from tests.fakes.sounds import wav

    order, retraction = speak("Turn on the heater."), speak("やっぱりやめて", "ja")
    heard = await listener.transcribe(wav(np.concatenate([decode(order), decode(retraction)])))
    assert not heard.sure


async def test_a_third_language_is_not_translated(listener):
    note = await refusal(listener, espeak("Mach bitte die Lampe auf dem Tisch aus.", "de"))
    assert note.code == "voice_other_language"


async def test_silence_and_noise_have_no_words(listener):
    from tests.fakes.sounds import noises

    codes = {name: (await refusal(listener, sound)).code for name, sound in noises().items()}
    assert codes == dict.fromkeys(codes, "voice_no_speech")


async def test_an_order_that_took_too_long_is_dropped(config):
    listener, order = Listener(config, patience=0.01), speak("Stop.")
    assert (await refusal(listener, order)).code == "voice_loading"
    await listener.warm()
    assert (await refusal(listener, order)).code == "voice_too_slow"
    listener.close()


async def test_a_crash_or_a_cancellation_costs_only_that_recording(config):
    listener, order = Listener(config, patience=170), speak("Turn off the pump.")

    async def start():
        others = set(psutil.Process().children())
        hearing = asyncio.create_task(listener.transcribe(order))
        await asyncio.sleep(0)
        (worker,) = set(psutil.Process().children()) - others
        return hearing, worker

    hearing, worker = await start()
    worker.kill()
    with pytest.raises(Refusal, match="voice_failed"):
        await hearing

    hearing, worker = await start()
    hearing.cancel()
    while worker.is_running():
        await asyncio.sleep(0.01)

    assert words(await listener.transcribe(speak("Turn the fan on."))) == "turn the fan on"
    listener.close()
