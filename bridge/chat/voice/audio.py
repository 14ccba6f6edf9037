"""An audio file's bytes to the stretches of it in which somebody speaks."""

import io

import av
import numpy as np
from faster_whisper.vad import VadOptions, get_speech_timestamps
from numpy.typing import NDArray

from bridge.chat.voice.limits import check_size
from bridge.commands import Note, Refusal

Samples = NDArray[np.float32]

RATE = 16_000
WINDOW_SECONDS = 30
"""The most that Whisper hears at once."""

# FFmpeg also reads playlists, which would have it open whatever files and URLs they name.
_RECORDINGS = {"format_whitelist": "ogg,wav,mp3,flac,aac,aiff,caf,mov,matroska"}
# The wide margins keep a softly spoken "don't" at either end.
_SPEECH = VadOptions(
    min_speech_duration_ms=100, speech_pad_ms=500, max_speech_duration_s=WINDOW_SECONDS
)


def decode(audio: bytes) -> Samples:
    """Mono samples at `RATE`. Decoding stops at the limit, whatever length the file claims."""
    resampler = av.AudioResampler(format="s16", layout="mono", rate=RATE)
    pcm = bytearray()
    try:
        with av.open(io.BytesIO(audio), "r", options=_RECORDINGS, metadata_errors="ignore") as file:
            for frame in file.decode(audio=0):
                for piece in resampler.resample(frame):
                    pcm += piece.to_ndarray().tobytes()
                check_size(seconds=len(pcm) // 2 / RATE)
    except (av.FFmpegError, IndexError, ValueError, OSError) as error:
        # Half an order is another order, so what was read before the damage is not used.
        raise Refusal(Note("voice_not_audio")) from error
    return np.frombuffer(pcm, np.int16).astype(np.float32) / np.float32(32768)


def find_speech(samples: Samples) -> list[Samples]:
    """The speech, without long pauses, in as few of Whisper's windows as it takes.

    Whisper writes words for any sound, and likes those of its hint best. So a separate detector,
    which knows no words, decides whether it gets to listen at all.
    """
    windows: list[Samples] = []
    for span in get_speech_timestamps(samples, _SPEECH):
        speech = samples[span["start"] : span["end"]]
        if windows and len(windows[-1]) + len(speech) <= WINDOW_SECONDS * RATE:
            windows[-1] = np.concatenate([windows[-1], speech])
        else:
            windows.append(speech)
    if not windows:
        raise Refusal(Note("voice_no_speech"))
    return windows
