"""Whisper, asked for one short order in English or Japanese."""

import math
import os
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from tokenizers import Tokenizer

from bridge.chat.voice.audio import RATE, WINDOW_SECONDS, Samples, find_phrases
from bridge.chat.voice.doubt import Evidence, Hypothesis, weigh
from bridge.chat.voice.names import Names
from bridge.commands import Language, Note, Refusal, fold
from bridge.commands.speech import Transcript

# Whisper is usually given 30 s, nearly all of it padding, and its time is in proportion. With
# little silence after the words it mishears more, and may fail to see that they have ended. So a
# recording is heard a second time, with more, unless the first time was plainly an order.
_SILENCE_SECONDS = 2
_LONG_SILENCE_SECONDS = 7
_FRAMES_A_SECOND = 100
_STEPS_A_SECOND = 50
_HINT_TOKENS = 120
_TOKENS_A_SECOND = 12
_MOST_TOKENS = 220
_BEAM = 5


class Recognizer:
    def __init__(self, folder: Path) -> None:
        self._model = ctranslate2.models.Whisper(
            str(folder), compute_type="int8", intra_threads=min(4, os.cpu_count() or 1)
        )
        if not self._model.is_multilingual:
            raise ValueError("it knows only English; take the one without .en in its name")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.encode_special_tokens = True  # A name is text, whatever it looks like.
        self._vocabulary = {
            token.content: number
            for number, token in self._tokenizer.get_added_tokens_decoder().items()
        }
        self._features = FeatureExtractor(feature_size=self._model.n_mels)
        self._names: Names = {}
        self._hints: dict[Language, list[int]] = {}

    def transcribe(self, speech: list[Samples], names: Names) -> Transcript:
        if names != self._names:
            self._names = names
            self._hints = {language: self._hint(language) for language in names}
        heard = [self._hear_well(window) for window in speech]
        if len(heard) == 1:
            return heard[0]
        # The rivals of one part say nothing about the whole.
        return Transcript(" ".join(part.text for part in heard), garbled=True)

    def _hear_well(self, speech: Samples) -> Transcript:
        quick = self._hear(speech, _SILENCE_SECONDS)
        said = fold(quick.text)
        named = any(fold(name) in said for names in self._names.values() for name in names)
        return quick if quick.sure and named else self._hear(speech, _LONG_SILENCE_SECONDS)

    def _encode(self, speech: Samples, silence: float) -> Any:
        seconds = min(len(speech) / RATE + silence, WINDOW_SECONDS)
        frames = 2 * math.ceil(seconds * _STEPS_A_SECOND)
        mel = self._features(np.pad(speech, (0, int(silence * RATE) + RATE)))[None, :, :frames]
        return self._model.encode(ctranslate2.StorageView.from_array(np.ascontiguousarray(mel)))

    def _hear(self, speech: Samples, silence: float) -> Transcript:
        sound, seconds = self._encode(speech, silence), len(speech) / RATE
        language, language_odds = self._language(sound)
        start = self._special("startoftranscript", language, "transcribe")
        prompt = [*self._hints[language], *start, *self._special("notimestamps")]
        limit = min(_MOST_TOKENS, math.ceil((seconds + 1) * _TOKENS_A_SECOND))
        (result,) = self._model.generate(
            sound,
            [prompt],
            beam_size=_BEAM,
            num_hypotheses=_BEAM,
            length_penalty=0,
            # At most half of this is written, and the prompt counts too.
            max_length=limit + max(limit, len(prompt)),
            return_scores=True,
            return_no_speech_prob=True,
        )
        readings = [
            Hypothesis(self._tokenizer.decode(tokens).strip(), score, len(tokens))
            for tokens, score in zip(result.sequences_ids, result.scores, strict=True)
        ]
        text = readings[0].text
        if result.no_speech_prob > 0.5 or not any(map(str.isalnum, text)):
            raise Refusal(Note("voice_no_speech"))
        if readings[0].tokens >= limit:  # Cut short.
            return Transcript(text, garbled=True)
        # Scored as Whisper would write it unprompted, so that only the words count.
        plain = text.rstrip(".!?。、")
        plain = f" {plain[0].upper()}{plain[1:]}" if language == "en" else plain
        frames = int(seconds * _FRAMES_A_SECOND)
        tokens = self._tokenizer.encode(plain, add_special_tokens=False)
        (unhinted,) = self._model.align(sound, start, [tokens.ids], frames)
        lead = len(plain) - len(plain.lstrip())
        spans = [(max(0, left - lead), right - lead) for left, right in tokens.offsets]
        first_steps = dict(reversed(unhinted.alignments))
        times = sorted(step / _STEPS_A_SECOND for step in first_steps.values())
        odds, phrases = unhinted.text_token_probs, find_phrases(speech)
        return weigh(Evidence(readings, language_odds, odds, spans, times, phrases))

    def _language(self, sound: Any) -> tuple[Language, float]:
        """Told that Spanish is English, Whisper translates it, and not reliably."""
        odds = dict(self._model.detect_language(sound)[0])
        language = max(self._names, key=lambda code: odds[f"<|{code}|>"])
        if odds[f"<|{language}|>"] < max(odds.values()) / 3:
            raise Refusal(Note("voice_other_language"))
        return language, odds[f"<|{language}|>"]

    def _hint(self, language: Language) -> list[int]:
        """As many names as fit, posing as what was said just before."""
        lead, comma, stop = (" ", ", ", ".") if language == "en" else ("", "、", "。")
        hint: list[int] = []
        names = self._names[language]
        for count in range(1, len(names) + 1):
            text = comma.join(names[:count])
            tokens = self._tokens(f"{lead}{text[0].upper()}{text[1:]}{stop}")
            if len(tokens) > _HINT_TOKENS:
                break
            hint = [*self._special("startofprev"), *tokens]
        return hint

    def _tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _special(self, *names: str) -> list[int]:
        return [self._vocabulary[f"<|{name}|>"] for name in names]
