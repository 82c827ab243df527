"""Conversations spliced from read speech, with uneven levels, a room and noise. Each seed gives one."""

import json
import random
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np

from nightscribe.schemas.base import span
from nightscribe.schemas.chunk import SAMPLE_RATE
from nightscribe.stages.audio.decode import decode, ffmpeg_program
from nightscribe.stages.audio.samples import read_samples

SOURCES = {"en": ["en-read-31m", "en-four-voices"], "zh": ["zh-read-8m"]}
SECONDS, LONGEST_TURN_SECONDS = 85, 9
LOUD_RMS = 0.08
ROOM_SECONDS = {"dry": 0, "office": 0.35, "hall": 0.7}


@cache
def turns_of(reference: Path) -> list[tuple[np.ndarray, str]]:
    content = json.loads(reference.read_bytes())
    with tempfile.TemporaryDirectory() as folder:
        track = decode(reference.with_name(content["audio"]), Path(folder), max_hours=1).tracks[0].path
        return [
            (read_samples(track, [span(round(turn["start"] * 1000), round(turn["end"] * 1000))]), turn["text"])
            for turn in content["turns"]
            if turn["end"] - turn["start"] <= LONGEST_TURN_SECONDS
        ]


def in_room(samples: np.ndarray, seconds: float, direct_share: float, noise: np.random.Generator) -> np.ndarray:
    """The echo is noise that falls by 60 dB in so many seconds."""
    if not seconds:
        return samples
    length = round(seconds * SAMPLE_RATE)
    response = noise.standard_normal(length) * 10 ** (-3 * np.arange(length) / length)
    response *= np.sqrt((1 - direct_share) / (response**2).sum())
    response[0] = np.sqrt(direct_share)
    size = len(samples) + length
    return np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(response, size), size)


def pink_noise(length: int, noise: np.random.Generator) -> np.ndarray:
    spectrum = np.fft.rfft(noise.standard_normal(length))
    samples = np.fft.irfft(spectrum / np.sqrt(np.maximum(np.fft.rfftfreq(length, 1 / SAMPLE_RATE), 50)), length)
    return samples / samples.std()


def make_mix(speech: Path, seed: int, folder: Path) -> Path:
    """Returns its reference. Seats are near, between and far; the noise lies 10 to 30 dB under the far one."""
    dice, noise = random.Random(seed), np.random.default_rng(seed)
    language, room = "zh" if seed % 3 == 2 else "en", dice.choice(list(ROOM_SECONDS))
    far_db, noise_db = dice.choice([15, 20, 25, 30, 35, 45]), dice.choice([10, 15, 20, 30])
    pool = [turn for name in SOURCES[language] for turn in turns_of(speech / f"{name}.ref.json")]
    mix, turns, start = np.zeros((SECONDS + 2 * LONGEST_TURN_SECONDS) * SAMPLE_RATE), [], 0.5
    for number, (samples, text) in enumerate(dice.sample(pool, len(pool))):
        down_db = dice.choice([far_db, far_db, far_db / 2]) if number % 2 else 0
        voice = samples / samples.std() * LOUD_RMS * 10 ** (-down_db / 20)
        voice = in_room(voice, ROOM_SECONDS[room], 0.6 if down_db else 0.9, noise)
        mix[round(start * SAMPLE_RATE) :][: len(voice)] += voice
        end = start + len(samples) / SAMPLE_RATE
        turns.append({"start": start, "end": end, "speaker": "quiet" if down_db else "loud", "text": text})
        start = end + dice.choice([0, 0.2, 0.5, 1, 3])
        if start > SECONDS:
            break
    mix = mix[: round((start + 1) * SAMPLE_RATE)]
    mix += pink_noise(len(mix), noise) * LOUD_RMS * 10 ** (-(far_db + noise_db) / 20)
    audio = folder / f"mix-{seed}-{language}-{far_db}db-{room}-snr{noise_db}.flac"
    return save(mix, audio, language, turns)


def save(mix: np.ndarray, audio: Path, language: str, turns: list[dict]) -> Path:
    """Returns the reference beside it."""
    reading = ["-v", "error", "-y", "-f", "f64le", "-ar", str(SAMPLE_RATE), "-i", "pipe:"]
    subprocess.run([ffmpeg_program(), *reading, audio], input=mix.astype("<f8").tobytes(), check=True)
    reference = audio.with_suffix(".ref.json")
    reference.write_text(json.dumps({"audio": audio.name, "language": language, "turns": turns}))
    return reference
