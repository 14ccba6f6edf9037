"""Seeded sounds that are not speech, and speech with them mixed in. Needs the `voice` extra."""

import io
import wave

import numpy as np
from numpy.typing import NDArray

from bridge.chat.voice.audio import RATE, decode

Signal = NDArray[np.floating]


def wav(samples: Signal) -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, RATE, 0, "NONE", ""))
        writer.writeframes((np.clip(samples, -1, 1) * 32767).astype("<i2").tobytes())
    return file.getvalue()


def pink_noise(length: int, seed: int = 0) -> Signal:
    """Like a fan or running water, with a standard deviation of 1."""
    spectrum = np.fft.rfft(np.random.default_rng(seed).normal(size=length))
    noise = np.fft.irfft(spectrum / np.sqrt(np.arange(len(spectrum)) + 50), length)
    return np.asarray(noise / noise.std())


def in_a_room(recording: bytes, decibels: float, seed: int = 0) -> bytes:
    """With half a second on either side, over noise that is `decibels` quieter than the voice."""
    voice = decode(recording)
    padded = np.pad(voice, RATE // 2)
    noise = pink_noise(len(padded), seed) * voice.std() * 10 ** (-decibels / 20)
    return wav(0.7 * (padded + noise))


def noises(seconds: int = 3) -> dict[str, bytes]:
    length = seconds * RATE
    t = np.arange(length) / RATE
    white, pink = np.random.default_rng(0).normal(size=length), pink_noise(length)

    def tones(*hertz: float) -> Signal:
        return np.asarray(np.mean([np.sin(2 * np.pi * f * t) for f in hertz], axis=0))

    signals = {
        "silence": 0 * t,
        "a quiet room": 0.002 * pink,
        "hiss": 0.2 * white,
        "a fan": 0.2 * pink,
        "mains hum": 0.5 * tones(50, 100, 150, 250),
        "beeps": 0.5 * tones(2000) * (t % 0.5 < 0.2),
        "knocks": 0.5 * pink * np.exp(-40 * (t % 0.4)),
        "a rustling pocket": 0.2 * pink * np.abs(tones(1.7, 3.1)),
        "a chord": 0.6 * tones(220, 277, 330, 440) * np.exp(-3 * (t % 1)),
        "a siren": 0.4 * np.sin(2 * np.pi * 500 * t + 120 * np.sin(2 * np.pi * 2 * t)),
    }
    return {name: wav(signal) for name, signal in signals.items()}
