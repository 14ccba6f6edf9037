"""Whisper, asked for one short order."""

import math
import os
from pathlib import Path

import ctranslate2
import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from tokenizers import Tokenizer

from bridge.chat.voice.audio import RATE, WINDOW_SECONDS, Samples
from bridge.chat.voice.names import Names
from bridge.commands import Note, Refusal


class Recognizer:
    def __init__(self, folder: Path, names: Names) -> None:
        self._model = ctranslate2.models.Whisper(
            str(folder), compute_type="int8", intra_threads=min(4, os.cpu_count() or 1)
        )
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._features = FeatureExtractor(feature_size=self._model.n_mels)
        self._names = names

    def transcribe(self, speech: list[Samples]) -> str:
        return " ".join(map(self._hear, speech))

    def _hear(self, speech: Samples) -> str:
        seconds = min(WINDOW_SECONDS, max(10, math.ceil(len(speech) / RATE) + 3))
        mel = self._features(np.pad(speech, (0, max(0, seconds * RATE - len(speech)))))
        mel = np.ascontiguousarray(mel[None, :, : seconds * 100])
        sound = self._model.encode(ctranslate2.StorageView.from_array(mel))
        odds = dict(self._model.detect_language(sound)[0])
        language = max(self._names, key=lambda code: odds[f"<|{code}|>"])
        hint = " " + ", ".join(self._names[language]) + "."
        if language == "ja":
            hint = "、".join(self._names[language]) + "。"
        text = f"<|startofprev|>{hint}<|startoftranscript|><|{language}|><|transcribe|><|notimestamps|>"
        prompt = self._tokenizer.encode(text, add_special_tokens=False).ids
        result = self._model.generate(sound, [prompt], beam_size=1, return_scores=True)[0]
        heard: str = self._tokenizer.decode(result.sequences_ids[0]).strip()
        if result.scores[0] < -0.8:
            raise Refusal(Note("voice_doubtful", text=heard))
        return heard
