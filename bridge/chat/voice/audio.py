"""An audio file's bytes to the stretches of it in which somebody speaks."""

import io
import zlib
from fractions import Fraction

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
_PHRASES = VadOptions(min_speech_duration_ms=150, min_silence_duration_ms=200, speech_pad_ms=0)
_MIRROR = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_LAST_PAGE = 4


def decode(audio: bytes) -> Samples:
    """Mono samples at `RATE`. Decoding stops at the limit, whatever length the file claims."""
    resampler = av.AudioResampler(format="s16", layout="mono", rate=RATE)
    pcm, seconds = bytearray(), Fraction()
    try:
        with av.open(io.BytesIO(audio), "r", options=_RECORDINGS, metadata_errors="ignore") as file:
            for frame in file.decode(audio=0):
                seconds += Fraction(frame.samples, frame.sample_rate)
                check_size(seconds=float(seconds))
                for piece in resampler.resample(frame):
                    pcm += piece.to_ndarray().tobytes()
    except (av.FFmpegError, IndexError, ValueError, OSError) as error:
        # Half an order is another order, so what was read before the damage is not used.
        raise Refusal(Note("voice_not_audio")) from error
    if audio.startswith(b"OggS") and not _whole_ogg(audio):
        raise Refusal(Note("voice_not_audio"))
    return np.frombuffer(pcm, np.int16).astype(np.float32) / np.float32(32768)


def _whole_ogg(audio: bytes) -> bool:
    """Whether every page has its checksum. FFmpeg drops a bad one, a second long, in silence."""
    start = 0
    while header := audio[start : start + 27]:
        body = start + 27 + header[-1]
        end = body + sum(audio[start + 27 : body])
        page = header[:22] + bytes(4) + audio[start + 26 : end]
        # Ogg's CRC is zlib's with the bits the other way round, and without the inversions.
        crc = zlib.crc32(page.translate(_MIRROR), 0xFFFFFFFF) ^ 0xFFFFFFFF
        if crc.to_bytes(4, "big").translate(_MIRROR) != header[22:26]:
            return False
        if header[5] & _LAST_PAGE:
            break
        start = end
    return True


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


def find_phrases(speech: Samples) -> list[tuple[float, float]]:
    """The seconds at which each run of words starts and ends."""
    spans = get_speech_timestamps(speech, _PHRASES)
    return [(span["start"] / RATE, span["end"] / RATE) for span in spans]
