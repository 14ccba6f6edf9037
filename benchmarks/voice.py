"""Synthesised orders, through the real listener and the same dry path as `pintalk resolve`.

    python -m benchmarks.voice --piper en_US-ljspeech-medium.onnx --open-jtalk mei_normal.htsvoice

English is spoken by espeak-ng and Piper, and Japanese by Open JTalk. docs/voice.md says how to get
them. The exit status is 1 if anything moved wrongly.
"""

import argparse
import asyncio
import json
import os
import platform
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

from bridge.chat.voice import Listener
from bridge.chat.voice.listener import DEFAULT_MODEL
from bridge.commands import Plan, Refusal, Result, language_of
from bridge.commands.speech import Transcript
from bridge.config import BUILTIN, Config, Secrets, example_path, load_config
from bridge.config.model import Voice
from bridge.conversation import Interpreter
from bridge.conversation.cases import Case, load_cases
from bridge.conversation.scoring import Scorer, Verdict
from bridge.routers import Context
from tests.fakes.sounds import in_a_room, noises
from tests.fakes.speech import espeak, open_jtalk, piper, to_voice_message

FOREIGN = {
    "es": "No enciendas la bomba.",
    "de": "Mach bitte die Lampe aus.",
    "fr-fr": "Ouvre la fenêtre du bureau.",
    "it": "Il ventilatore non funziona.",
}


@dataclass(frozen=True)
class Clip:
    voice: str
    case: Case
    record: Callable[[], bytes]


@dataclass(frozen=True)
class Trial:
    clip: Clip
    verdict: Verdict
    seconds: float


class OfSpeech(Interpreter):
    speech: Transcript | None = None

    async def read(self, text: str, context: Context) -> Plan | Result:
        return await super().read(text, replace(context, speech=self.speech))


def clips(cases: Sequence[Case], options: argparse.Namespace) -> Iterator[Clip]:
    for case in cases:
        if language_of(case.text) == "ja":
            yield Clip("ja, Open JTalk", case, partial(open_jtalk, case.text, options.open_jtalk))
        else:
            yield Clip("en, espeak-ng", case, partial(espeak, case.text))
            yield Clip("en, Piper", case, partial(piper, case.text, options.piper))
    for voice, text in FOREIGN.items():
        yield Clip("other languages", Case(0, text, ()), partial(espeak, text, voice))
    for name, sound in noises().items():
        yield Clip("no speech", Case(0, name, ()), partial(bytes, sound))


async def hear(config: Config, todo: Sequence[Clip], decibels: float) -> list[dict[str, Any]]:
    listener = Listener(config, patience=600)  # Slowness is reported, as a time.
    started = perf_counter()
    await listener.warm()
    print(f"Loaded {config.voice.model} in {perf_counter() - started:.1f} s")
    heard = []
    for seed, clip in enumerate(todo):
        audio = to_voice_message(in_a_room(clip.record(), decibels, seed))
        started = perf_counter()
        try:
            transcript = asdict(await listener.transcribe(audio))
        except Refusal as refused:
            transcript = None
            if refused.notes[0].code not in ("voice_no_speech", "voice_other_language"):
                raise  # Or a broken model would move nothing, and score for that.
        heard.append({"transcript": transcript, "seconds": perf_counter() - started})
    return heard


async def run(options: argparse.Namespace) -> list[Trial]:
    config = load_config(example_path()).model_copy(update={"voice": Voice(model=options.model)})
    todo = list(clips(load_cases(options.cases, BUILTIN, config), options))
    if options.transcripts and options.transcripts.exists():
        heard = json.loads(options.transcripts.read_bytes())
    else:
        heard = await hear(config, todo, options.snr)
        if options.transcripts:
            options.transcripts.write_text(json.dumps(heard))

    interpreter = OfSpeech(BUILTIN, config, Secrets({}), ["phrases"])
    scorer = Scorer(BUILTIN, config, interpreter)
    trials = []
    for clip, answer in zip(todo, heard, strict=True):
        verdict: Verdict = "missed" if clip.case.steps else "right"
        seconds = answer["seconds"]
        speech = answer["transcript"] and Transcript(**answer["transcript"])
        if speech:
            interpreter.speech = speech
            attempt = await scorer.attempt(replace(clip.case, text=speech.text))
            verdict, seconds = attempt.verdict, seconds + attempt.reply.ms / 1000
        trials.append(Trial(clip, verdict, seconds))
        if verdict != "right":
            print(f"{verdict} ({clip.voice}): {clip.case.text} -> {speech and speech.text}")
    return trials


def report(trials: Sequence[Trial]) -> None:
    print(f"\n{platform.machine()}, {os.cpu_count()} cores\n")
    print("| Voice | Orders right | Right or offered | Others still | Wrong | Wrongly offered |")
    print("|---|---|---|---|---|---|")
    for voice in [*dict.fromkeys(trial.clip.voice for trial in trials), "all"]:
        some = [trial for trial in trials if voice in (trial.clip.voice, "all")]
        ordered = [trial for trial in some if trial.clip.case.steps]
        orders = f"{share(ordered)} | {share(ordered, 'offered')}"
        others = share([trial for trial in some if not trial.clip.case.steps])
        counts = Counter(trial.verdict for trial in some)
        print(f"| {voice} | {orders} | {others} | {counts['wrong']} | {counts['held']} |")
    spoken = [trial for trial in trials if trial.clip.case.steps]
    times = sorted(trial.seconds for trial in spoken)
    print(f"\nTime an order: median {median(times):.2f} s, slowest {times[-1]:.2f} s")


def share(trials: Sequence[Trial], *also: Verdict) -> str:
    right = sum(trial.verdict in ("right", *also) for trial in trials)
    return f"{right}/{len(trials)} ({right / len(trials):.0%})" if trials else "-"


def main() -> None:
    parser = argparse.ArgumentParser(description="Score spoken orders.")
    add = parser.add_argument
    add("--piper", type=Path, required=True, help="an English .onnx voice")
    add("--open-jtalk", type=Path, required=True, help="a Japanese .htsvoice")
    add("--cases", type=Path, default=Path(__file__).with_suffix(".yaml"))
    add("--model", default=DEFAULT_MODEL)
    add("--snr", type=float, default=40, help="decibels by which the noise is below the voice")
    add("--transcripts", type=Path, help="save them here or, if it exists, only score them again")
    trials = asyncio.run(run(parser.parse_args()))
    report(trials)
    raise SystemExit(any(trial.verdict == "wrong" for trial in trials))


if __name__ == "__main__":
    main()
