"""Conversations spliced from read speech: short turns, a room and uneven levels. Each seed gives one."""

import json
import random
import tempfile
from collections.abc import Iterator
from functools import cache
from itertools import cycle
from pathlib import Path

import numpy as np
from mixes import LOUD_RMS, ROOM_SECONDS, in_room, pink_noise, save

from nightscribe.schemas.base import span
from nightscribe.schemas.chunk import SAMPLE_RATE
from nightscribe.stages.audio.decode import decode
from nightscribe.stages.audio.samples import read_samples

SOURCES = ["en-read-31m", "en-four-voices"]
TURN_SECONDS = (1, 8)
PAUSE_SECONDS = (0, 0.1, 0.2, 0.4, 0.8, 1.5)
MOST_DOWN_DB, NOISE_DOWN_DB = 15, (30, 40)
FRAME = SAMPLE_RATE // 10


@cache
def voices_in(reference: Path) -> dict[str, np.ndarray]:
    """All that each person says while nobody else does, joined."""
    content, found = json.loads(reference.read_bytes()), {}
    with tempfile.TemporaryDirectory() as folder:
        audio = decode(reference.with_name(content["audio"]), Path(folder), max_hours=1, channels="mix")
        samples = read_samples(audio.tracks[0].path, [span(0, audio.duration_ms)])
    for turn in content["turns"]:
        speaks = found.setdefault(turn["speaker"], np.zeros(len(samples), bool))
        speaks[round(turn["start"] * SAMPLE_RATE) : round(turn["end"] * SAMPLE_RATE)] = True
    is_alone = sum(found.values(), np.zeros(len(samples), np.uint8)) == 1
    return {name: samples[speaks & is_alone] for name, speaks in found.items()}


def readers(speech: Path) -> dict[str, np.ndarray]:
    return {name: said for source in SOURCES[::-1] for name, said in voices_in(speech / f"{source}.ref.json").items()}


def _turns(said: np.ndarray, dice: random.Random) -> Iterator[np.ndarray]:
    """Cut between words, with no quiet at either end. A voice that has said all begins again."""
    frames = said[: len(said) // FRAME * FRAME].reshape(-1, FRAME)
    level = frames.std(axis=1)
    is_loud, at = level > 0.2 * level.mean(), dice.randrange(len(level))
    while True:
        at += int(np.roll(is_loud, -at).argmax())
        shortest = round(10 * dice.uniform(TURN_SECONDS[0], TURN_SECONDS[1] - 0.5))
        stop = at + shortest + int(level.take(range(at + shortest, at + shortest + 5), mode="wrap").argmin())
        yield frames.take(range(at, stop), axis=0, mode="wrap").ravel()
        at = stop


def converse(voices: dict[str, np.ndarray], seed: int, seconds: float, audio: Path, language: str = "en") -> Path:
    """Returns its reference. Some people talk three times as much as others."""
    dice, noise = random.Random(seed), np.random.default_rng(seed)
    room = ROOM_SECONDS[dice.choice(["office", "office", "hall"])]
    seats = {name: (dice.uniform(0, MOST_DOWN_DB), _turns(said, dice)) for name, said in voices.items()}
    shares, opening = {name: dice.uniform(1, 3) for name in voices}, cycle(voices)
    mix, turns, start, name = np.zeros(round((seconds + 12) * SAMPLE_RATE), np.float32), [], 0.5, ""
    while start < seconds:
        others = [other for other in voices if other != name] or [name]
        name = next(opening) if len(turns) < len(voices) else dice.choices(others, [shares[o] for o in others])[0]
        down_db, said = seats[name][0], next(seats[name][1])
        voice = said / voices[name].std() * LOUD_RMS * 10 ** (-down_db / 20)
        seat = np.random.default_rng([seed, list(voices).index(name)])
        voice = in_room(voice, room, 0.9 - 0.4 * down_db / MOST_DOWN_DB, seat)
        mix[round(start * SAMPLE_RATE) :][: len(voice)] += voice
        turns.append({"start": start, "end": start + len(said) / SAMPLE_RATE, "speaker": name, "text": ""})
        start = turns[-1]["end"] + dice.choice(PAUSE_SECONDS)
    mix = mix[: round((start + 1) * SAMPLE_RATE)]
    mix += np.resize(pink_noise(2**20, noise), len(mix)) * LOUD_RMS * 10 ** (-dice.choice(NOISE_DOWN_DB) / 20)
    return save(mix, audio, language, turns)


def make_conversation(speech: Path, seed: int, folder: Path, seconds: float = 150) -> Path:
    pool = readers(speech)
    names = random.Random(seed).sample(sorted(pool), 2 + seed % 5)
    return converse({name: pool[name] for name in names}, seed, seconds, folder / f"talk-{seed}.flac")
