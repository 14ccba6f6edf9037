"""Synthesised speech, packed as Discord uploads it, and a real model to hear it."""

import io
import os
import shutil
import subprocess
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import NoReturn

import pytest

MODEL = "openai/whisper-small"
OPEN_JTALK_DICTIONARY = "/var/lib/mecab/dic/open-jtalk/naist-jdic"


def to_voice_message(recording: bytes) -> bytes:
    """Any audio file as Ogg/Opus, mono, 48 kHz, 32 kbit/s."""
    import av

    packed = io.BytesIO()
    with av.open(io.BytesIO(recording), "r") as source, av.open(packed, "w", "ogg") as target:
        stream = target.add_stream("libopus", rate=48_000, layout="mono", bit_rate=32_000)
        for frame in source.decode(audio=0):
            frame.pts = None
            target.mux(stream.encode(frame))
        target.mux(stream.encode(None))
    return packed.getvalue()


def espeak(text: str, voice: str = "en-us") -> bytes:
    return _record(text, "espeak-ng", "-v", voice, "-s", "150", "-w")


def open_jtalk(text: str, voice: str | Path) -> bytes:
    dictionary = os.environ.get("OPEN_JTALK_DICTIONARY", OPEN_JTALK_DICTIONARY)
    return _record(text, "open_jtalk", "-x", dictionary, "-m", voice, "-g", "-6", "-ow")


def piper(text: str, voice: str | Path) -> bytes:
    steady = ("--noise-scale", "0", "--noise-w-scale", "0")  # Or every run would differ.
    return _record(text, "piper", "-m", voice, *steady, "-f")


def _record(text: str, *command: str | Path) -> bytes:
    """Run a synthesiser whose last argument is the WAV file to write."""
    with tempfile.TemporaryDirectory() as folder:
        wav = Path(folder, "speech.wav")
        subprocess.run([*command, wav], input=text.encode(), check=True, capture_output=True)
        return wav.read_bytes()


def speak(text: str, language: str = "en") -> bytes:
    """A voice message for a test. Japanese needs `OPEN_JTALK_VOICE`, the path of a `.htsvoice`."""
    need_extra()
    program = "espeak-ng" if language == "en" else "open_jtalk"
    if not shutil.which(program):
        _missing(f"{program} is not installed")
    if language == "en":
        return to_voice_message(espeak(text))
    voice = os.environ.get("OPEN_JTALK_VOICE") or _missing("OPEN_JTALK_VOICE is not set")
    return to_voice_message(open_jtalk(text, voice))


def need_extra() -> None:
    if not find_spec("faster_whisper"):
        _missing("the voice extra is not installed")


@pytest.fixture(scope="session")
def speech_model() -> str:
    """A folder for `voice.model`. Tests download nothing, so it must be in the hub's cache."""
    need_extra()
    from huggingface_hub import try_to_load_from_cache

    weights = try_to_load_from_cache(MODEL, "model.safetensors")
    if not isinstance(weights, str):
        _missing(f"{MODEL} is not downloaded: see docs/voice.md")
    from bridge.chat.voice.model import prepare

    return str(prepare(str(Path(weights).parent)))


def _missing(reason: str) -> NoReturn:
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason, allow_module_level=True)
