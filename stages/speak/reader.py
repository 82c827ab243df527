"""Synthesize a sentence, transcribe it back, and try again where it differs."""

import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...schemas.attempt import Decoding
from ...schemas.base import span
from ...schemas.chunk import SAMPLES_PER_MS, WINDOW_MS, Chunk
from ...schemas.errors import BadRecordingError
from ..audio.decode import decode
from ..audio.samples import read_samples
from ..transcribe.attempts import Attempts
from ..transcribe.engine import Engine
from ..transcribe.pool import WorkerError
from .compare import Verdict, compare
from .spelling import spelled_out
from .voices import Voice

TRIES = 3
# Sound that lasts this long after the last word is babble, which the recognizer may pass over.
LONGEST_TAIL_MS = 1200
FRAME_MS, AUDIBLE_SHARE = 20, 0.1


@dataclass(frozen=True)
class Take:
    text: str
    heard: str
    verdict: Verdict
    samples: np.ndarray
    tries: int


class Reader:
    """Any thread may call it."""

    def __init__(self, engines: dict[str, Engine], folder: Path) -> None:
        self._engines, self._folder, self._speaking = engines, folder, threading.Lock()
        self.synthesis_seconds = 0.0

    def read(self, text: str, language: str, names: list[str], voice: Voice) -> Take:
        for tries in range(1, TRIES):
            if not (take := self._take(text, language, names, voice, tries)).verdict.fault:
                return take
        return self._take(text, language, names, voice, TRIES)

    def _take(self, text: str, language: str, names: list[str], voice: Voice, tries: int) -> Take:
        engine = self._engines[language]
        with self._speaking:
            started, sound = time.monotonic(), voice(spelled_out(text, language))
            self.synthesis_seconds += time.monotonic() - started
        with tempfile.TemporaryDirectory(dir=self._folder) as scratch:
            (path := Path(scratch, "sentence")).write_bytes(sound)
            try:
                track = decode(path, Path(scratch), max_hours=0.2, channels="mix").tracks[0]
            except BadRecordingError:
                return Take(text, "", Verdict("no usable sound came", len(text.split()), 0), np.zeros(0), tries)
            whole = [span(0, min(track.duration_ms, WINDOW_MS))]
            chunk = Chunk(index=0, track=0, language=engine.language_for(language) or "en", pieces=whole, speech=whole)
            decoding = Decoding(timestamp_tokens=not engine.abilities.aligns_words)
            attempt = Attempts(engine, track.path, Path(scratch)).make(chunk, decoding)
            samples = read_samples(track.path, whole)
        if not attempt.usable:
            raise WorkerError(
                f"The sound can't be listened to ({attempt.checked.findings[-1].message}). Run `nightscribe doctor`."
            )
        words = attempt.checked.words
        heard = "".join(word.text for word in words).strip()
        verdict = compare(text, heard, language, names)
        runs_on = track.duration_ms > WINDOW_MS or (
            words and _sound_after(words[-1].time.end_ms, samples) > LONGEST_TAIL_MS
        )
        return Take(
            text,
            heard,
            verdict._replace(fault=verdict.fault or ("it runs on after its last word" if runs_on else None)),
            samples,
            tries,
        )


def _sound_after(time_ms: int, samples: np.ndarray) -> int:
    size = FRAME_MS * SAMPLES_PER_MS
    levels = samples[: len(samples) // size * size].reshape(-1, size).std(axis=1)
    audible = levels > AUDIBLE_SHARE * np.percentile(levels, 95) if len(levels) else levels
    return FRAME_MS * int(audible[time_ms // FRAME_MS :].sum())
