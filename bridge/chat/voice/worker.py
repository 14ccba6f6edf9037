"""The process that a `Listener` starts.

It reads pickles from its input: the model, then the names with one recording at a time, or with
None to ask whether the model is ready. To each it answers with a `Transcript`, a `Refusal`, or
None while the model is loading.
"""

import os
import pickle
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import BinaryIO

import psutil

from bridge.commands import Note, Refusal
from bridge.commands.speech import Transcript

_SETTINGS = {
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_VERBOSITY": "error",
    # Threads that spin while they wait would keep every core busy.
    "OMP_WAIT_POLICY": "PASSIVE",
    "OPENBLAS_NUM_THREADS": "1",
}


def serve(requests: BinaryIO, answers: BinaryIO) -> None:
    # Not at the top: these libraries read their settings, and start threads, as they are imported.
    from bridge.chat.voice.audio import decode, find_speech
    from bridge.chat.voice.model import prepare
    from bridge.chat.voice.recognizer import Recognizer

    model = pickle.load(requests)
    # Loading goes on in the background, so a bad recording is refused without waiting for it.
    background = ThreadPoolExecutor(1)
    loading = None
    while True:
        names, audio = pickle.load(requests)
        answer: Transcript | Refusal | None = None
        try:
            speech = [] if audio is None else find_speech(decode(audio))
            loading = loading or background.submit(lambda: Recognizer(prepare(model)))
            if loading.done():
                if error := loading.exception():
                    loading = None  # The network may be back for the next message.
                    reason = str(error).strip().partition("\n")[0] or type(error).__name__
                    raise Refusal(Note("voice_no_model", model=model, reason=reason))
                answer = loading.result().transcribe(speech, names)
        except Refusal as refusal:
            answer = refusal
        pickle.dump(answer, answers)
        answers.flush()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the bridge, which then ends us.
    if sys.platform == "win32":
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(5)
    os.environ.update(_SETTINGS | os.environ)
    # Whatever a library prints goes to the log, and not among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    try:
        serve(sys.stdin.buffer, answers)
    except (EOFError, BrokenPipeError):
        pass  # The bridge has gone.
    except Exception as error:
        print(f"Speech recognition failed: {error!r}", file=sys.stderr, flush=True)
    os._exit(0)  # An ordinary exit would wait for a download to end.


if __name__ == "__main__":
    main()
