"""The bridge's side of speech recognition.

The work is done in a process of its own. There it cannot hold the interpreter that keeps the
boards' heartbeats, it can run at a lower priority, it can be ended at any moment, and a file that
crashes the decoder takes nothing else down.
"""

import asyncio
import logging
import pickle
import subprocess
import sys
import weakref
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from threading import Thread

from bridge.chat.voice.limits import check_size
from bridge.chat.voice.names import Names, spoken_names
from bridge.commands import Note, Refusal
from bridge.commands.speech import Transcript
from bridge.config import Config

DEFAULT_MODEL = "openai/whisper-small"
PATIENCE = 30
"""Seconds after which a spoken order is too old to carry out."""

_EXTRA = ("faster_whisper", "safetensors")
_POLL = 0.25
_ROOT = Path(__file__).parents[3]

log = logging.getLogger(__name__)


class Listener:
    """Hears one recording at a time. The model is loaded on first use, or by `warm`."""

    def __init__(self, config: Config, *, patience: float = PATIENCE) -> None:
        self._model, self._names = _model_of(config), spoken_names(config)
        self._patience = patience
        self._turn = asyncio.Lock()
        self._worker: _Worker | None = None

    def reconfigure(self, config: Config) -> None:
        """Later recordings use this set-up's names and model."""
        self._model, self._names = _model_of(config), spoken_names(config)

    async def transcribe(self, audio: bytes) -> Transcript:
        """The words in an audio file, with their doubts. A `Refusal` if there are none."""
        check_size(len(audio))
        if not _installed():
            raise Refusal(Note("voice_not_installed", command='pip install ".[voice]"'))
        clock = asyncio.get_running_loop().time
        deadline = clock() + self._patience
        while (text := await self._ask(audio, deadline)) is None:
            await asyncio.sleep(_POLL)
            if clock() + _POLL > deadline:
                raise Refusal(Note("voice_loading"))
        if clock() > deadline:
            raise self._too_late()
        return text

    async def warm(self) -> None:
        """Load the model, downloading it if need be. A failure is logged, and tried again later."""
        try:
            while _installed() and await self._ask(None) is None:
                await asyncio.sleep(_POLL)
        except Refusal as refusal:
            reason = refusal.notes[0].facts.get("reason", "it stopped answering")
            log.warning("The speech model could not be loaded: %s", reason)

    def close(self) -> None:
        """Free the model now. That also happens at exit."""
        if self._worker:
            self._worker.end()
            self._worker = None

    async def _ask(self, audio: bytes | None, deadline: float = float("inf")) -> Transcript | None:
        """One exchange with the worker. None means that the model is still loading."""
        async with self._turn:
            if asyncio.get_running_loop().time() > deadline:
                raise self._too_late()
            if self._worker and self._worker.model != self._model:
                self.close()
            if self._worker is None or self._worker.ended:
                self._worker = _Worker(self._model)
            try:
                # Never less than the default: on a small machine, starting takes seconds.
                async with asyncio.timeout(max(self._patience, PATIENCE)):
                    answer = await asyncio.to_thread(self._worker.ask, self._names, audio)
            except TimeoutError:
                self.close()
                raise self._too_late() from None
            except (EOFError, OSError, pickle.UnpicklingError):
                self.close()
                raise Refusal(Note("voice_failed")) from None
            except asyncio.CancelledError:
                self.close()  # Or its answer would be taken for the next recording's.
                raise
        if isinstance(answer, Refusal):
            raise answer
        return answer

    def _too_late(self) -> Refusal:
        return Refusal(Note("voice_too_slow", seconds=self._patience))


class _Worker:
    def __init__(self, model: str) -> None:
        self.model = model
        self._process = subprocess.Popen(
            [sys.executable, "-m", "bridge.chat.voice.worker"],
            cwd=_ROOT,  # `-m` imports from there, and a plugin must not shadow a library.
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._setup: list[object] = [model]
        self._finalize = weakref.finalize(self, _end, self._process)

    def end(self) -> None:
        self._process.kill()
        Thread(target=self._finalize).start()  # Waiting for it to go would hold up the loop.

    @property
    def ended(self) -> bool:
        return self._process.poll() is not None

    def ask(self, names: Names, audio: bytes | None) -> Transcript | Refusal | None:
        assert self._process.stdin and self._process.stdout
        messages, self._setup = [*self._setup, (names, audio)], []
        self._process.stdin.write(b"".join(map(pickle.dumps, messages)))
        self._process.stdin.flush()
        answer: Transcript | Refusal | None = pickle.load(self._process.stdout)
        return answer


def _end(process: subprocess.Popen[bytes]) -> None:
    process.kill()
    # Leaving the block closes the pipes and reaps it.
    with suppress(OSError), process:
        pass


def _model_of(config: Config) -> str:
    """A hub name, or an absolute path. A relative folder is beside `devices.yaml`."""
    model = config.voice.model or DEFAULT_MODEL
    folder = (config.path.parent if config.path else Path()) / Path(model).expanduser()
    hub_name = model.count("/") == 1 and model[0] not in "./~" and not Path(model).is_absolute()
    return model if hub_name and not folder.is_dir() else str(folder.resolve())


def _installed() -> bool:
    return all(map(find_spec, _EXTRA))
