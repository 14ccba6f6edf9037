"""Missing parts, where models come from, and what the model is told."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import pytest

from bridge.chat.voice import MAX_BYTES, Listener, check_size
from bridge.chat.voice.names import spoken_names
from bridge.commands import Note, Refusal
from bridge.config import parse_config
from tests.fakes.speech import MODEL, need_extra, speak, speech_model  # noqa: F401


def listener_for(model, folder):
    config = parse_config(f"voice: {{model: {json.dumps(model)}}}", folder / "devices.yaml")
    return Listener(config, patience=170)


async def refusal(listener, audio):
    with pytest.raises(Refusal) as raised:
        await listener.transcribe(audio)
    return raised.value.notes[0]


def test_importing_loads_none_of_the_extra():
    code = "import sys, bridge.chat.voice; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "bridge.chat.voice" in loaded
    assert {"numpy", "av", "ctranslate2", "faster_whisper", "huggingface_hub"}.isdisjoint(loaded)


async def test_without_the_extra_the_reply_has_the_install_command(example, monkeypatch):
    monkeypatch.setitem(sys.modules, "faster_whisper", None)
    listener = Listener(example)
    await listener.warm()
    note = await refusal(listener, b"OggS")
    assert note == Note("voice_not_installed", command='pip install ".[voice]"')


async def test_the_limits(example):
    check_size(MAX_BYTES, 60)
    with pytest.raises(Refusal, match="voice_too_long"):
        check_size(1, 60.5)
    note = await refusal(Listener(example), bytes(MAX_BYTES + 1))
    assert note == Note("voice_too_big", megabytes=10)


async def test_a_missing_folder_is_named_and_tried_again(tmp_path, caplog):
    order = speak("Stop.")
    listener = listener_for("./models/mine", tmp_path)
    folder = tmp_path.resolve() / "models" / "mine"
    assert (await refusal(listener, b"no model is needed to refuse this")).code == "voice_not_audio"

    await listener.warm()
    assert str(folder / "tokenizer.json") in caplog.text

    folder.mkdir(parents=True)
    (folder / "tokenizer.json").touch()
    note = await refusal(listener, order)
    assert (note.code, note.facts["model"]) == ("voice_no_model", str(folder))
    assert "model.safetensors" in note.facts["reason"]
    listener.close()


async def test_a_hub_model_that_cannot_be_had_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    listener = listener_for("nobody/no-such-model", tmp_path)
    note = await refusal(listener, speak("Stop."))
    assert (note.code, note.facts["model"]) == ("voice_no_model", "nobody/no-such-model")
    listener.close()


@pytest.mark.usefixtures("speech_model")
def test_a_hub_model_is_converted_once_and_then_needs_no_hub(tmp_path, monkeypatch):
    from huggingface_hub import try_to_load_from_cache

    from bridge.chat.voice import model

    downloads = [tmp_path, Path(try_to_load_from_cache(MODEL, "config.json")).parent]
    monkeypatch.setattr(model, "snapshot_download", lambda *_, **__: downloads.pop(0))
    monkeypatch.setattr(model, "user_cache_path", lambda *_, **__: tmp_path)
    with pytest.raises(FileNotFoundError):
        model.prepare(MODEL)
    assert list((tmp_path / "speech").iterdir()) == []

    folder = model.prepare(MODEL)
    assert (folder / "model.bin").stat().st_size > 100_000_000
    assert model.prepare(MODEL) == folder
    assert model.prepare(str(folder)) == folder
    (folder / "model.bin").unlink()  # pytest keeps its folders.


async def test_the_worker_ends_with_a_bridge_that_is_killed():
    need_extra()
    code = """if True:
        import asyncio, os
        from bridge.chat.voice import Listener
        from bridge.config import Config
        listener = Listener(Config())
        try:
            asyncio.run(listener.transcribe(b""))
        finally:
            os._exit(0)
    """
    # The worker shares this pipe, so it closes only when both have gone.
    bridge = await asyncio.create_subprocess_exec(
        sys.executable, "-c", code, stderr=subprocess.PIPE
    )
    assert await asyncio.wait_for(bridge.communicate(), 120) == (None, b"")


def test_every_device_has_a_name_in_the_hint_before_any_has_two(example):
    names = spoken_names(example)
    firsts = [name.replace("_", " ") for name in example.devices]
    assert names["en"][: len(firsts)] == firsts
    assert {"vent", "greenhouse", "water the plants"} < set(names["en"])
    assert names["ja"].index("温湿度計") < names["ja"].index("机のライト")
    assert all(name.isascii() for name in names["en"])
    assert not any(name.isascii() for name in names["ja"])
