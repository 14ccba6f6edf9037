"""Files as people really send them, and files that are no recording."""

import io
import random
import wave

import pytest

from bridge.commands import Refusal
from tests.fakes.speech import need_extra, speak

need_extra()

import av  # noqa: E402
import numpy as np  # noqa: E402

from bridge.chat.voice.audio import RATE, decode, find_speech  # noqa: E402
from tests.fakes.sounds import wav  # noqa: E402


@pytest.fixture(scope="module")
def order():
    return speak("Turn on the pump for five seconds.")


@pytest.mark.parametrize(
    ("container", "codec"),
    [("wav", "pcm_s24le"), ("mp3", "mp3"), ("ipod", "aac"), ("flac", "flac"), ("webm", "libopus")],
)
def test_every_format_gives_the_same_sound(order, container, codec):
    file = io.BytesIO()
    with av.open(io.BytesIO(order)) as source, av.open(file, "w", container) as target:
        stream = target.add_stream(codec, rate=48_000, layout="stereo")
        for frame in [*source.decode(audio=0), None]:
            target.mux(stream.encode(frame))
    expected, got = decode(order), decode(file.getvalue())
    assert len(got) == pytest.approx(len(expected), abs=RATE / 10)
    assert got.std() == pytest.approx(expected.std(), rel=0.4)
    assert len(find_speech(got)) == 1


def test_sixty_seconds_is_the_limit():
    assert len(decode(wav(np.zeros(60 * RATE)))) == 60 * RATE
    with pytest.raises(Refusal, match="voice_too_long"):
        decode(wav(np.zeros(60 * RATE + 1)))


def test_a_small_file_of_many_days_is_refused_without_being_decoded():
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 1, 1, 0, "NONE", ""))
        writer.writeframes(bytes(9_000_000))
    with pytest.raises(Refusal, match="voice_too_long"):
        decode(file.getvalue())


@pytest.mark.parametrize("junk", [b"", b"turn on the pump\n", b"\x89PNG\r\n\x1a\n" + bytes(99)])
def test_what_is_not_audio_is_refused(junk):
    with pytest.raises(Refusal, match="voice_not_audio"):
        decode(junk)


def test_a_playlist_cannot_open_another_file(order, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private.ogg").write_bytes(order)
    with pytest.raises(Refusal, match="voice_not_audio"):
        decode(b"ffconcat version 1.0\nfile private.ogg\n")


def test_a_damaged_recording_is_refused_or_whole(order):
    """With a piece missing, "for five seconds" could be."""
    rng, whole = random.Random(1), len(decode(order))
    for _ in range(100):
        damaged = bytearray(order)
        if rng.random() < 0.5:
            damaged[rng.randrange(len(order))] ^= 0xFF
        else:
            del damaged[rng.randrange(len(order)) :]
        try:
            assert len(decode(bytes(damaged))) == whole
        except Refusal as refusal:
            assert refusal.notes[0].code == "voice_not_audio"


def test_long_pauses_are_cut_and_long_speech_is_split_without_loss(order):
    speech, pause = decode(order), np.zeros(20 * RATE, np.float32)
    (window,) = find_speech(np.concatenate([pause, speech, pause, speech]))
    assert 2 * len(speech) < len(window) < 2 * len(speech) + 3 * RATE

    monologue = np.tile(speech, 50 * RATE // len(speech))
    windows = find_speech(monologue)
    assert len(windows) == 2
    assert max(map(len, windows)) <= 30 * RATE
    assert sum(map(len, windows)) == pytest.approx(len(monologue), abs=RATE / 2)
