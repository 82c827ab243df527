"""From passages to one MP3 file that holds only what was heard back right."""

import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...schemas.chunk import SAMPLES_PER_MS, Track
from ...schemas.errors import NightscribeError, UnavailableError
from ...schemas.language import split_language
from ...schemas.settings import Settings
from ..audio.compact import compact_copy
from ..audio.samples import stored_ms, to_stored
from ..models.helpers import Fetching
from ..text.printing import Say
from ..transcribe.engine import Engine
from .reader import Reader, Take
from .script import Passage, phrases_in, within_length
from .voices import fetch_piper, load_piper, server_voice

SENTENCE_PAUSE_MS, PASSAGE_PAUSE_MS = 200, 700


@dataclass(frozen=True)
class Aloud:
    mp3: bytes
    takes: list[Take]
    """The last of each sentence."""
    cut_short: int
    """Passages beyond the greatest length."""
    seconds: dict[str, float]


def read_aloud(
    script: list[Passage],
    settings: Settings,
    start_engines: Callable[[Collection[str]], dict[str, Engine]],
    folder: Path,
    say: Say,
    fetching: Fetching = "now",
) -> Aloud:
    seconds: dict[str, float] = {}

    @contextmanager
    def timed(name: str) -> Iterator[None]:
        started = time.monotonic()
        yield
        seconds[name] = time.monotonic() - started

    passages = within_length(script)
    languages = dict.fromkeys(passage.language for passage in passages)
    with timed("download"):
        paths = {} if settings.speech_url else {each: fetch_piper(each, settings, say, fetching) for each in languages}
    with timed("load"):
        voices = {each: load_piper(paths[each]) if paths else server_voice(settings) for each in languages}
        started = start_engines({split_language(each)[0] or "en" for each in languages})
        engines = {each: started[split_language(each)[0] or "en"] for each in languages}
    reader, jobs = Reader(engines, folder), [(text, each) for each in passages for text in each.sentences]

    def read(text: str, passage: Passage) -> Take:
        return reader.read(text, passage.language, passage.names, voices[passage.language])

    with timed("listening"):
        threads = ThreadPoolExecutor(max(engine.pace_for(len(jobs)) for engine in started.values()))
        try:
            takes = list(threads.map(lambda job: read(*job), jobs))
        finally:
            threads.shutdown(cancel_futures=True)
        _refuse_if_most_differ(takes, settings)
        rest = iter(takes)
        spoken = [[next(rest) for _ in passage.sentences] for passage in passages]
        spoken = [own for own in spoken if not any(take.verdict.fault for take in own)]
        if len(spoken) < len(script):
            last = passages[-1]
            closing = read(phrases_in(last.language)["left_out"], last)
            if not closing.verdict.fault:
                spoken.append([closing])
    mp3, seconds["audio"] = _encoded(spoken, folder)
    seconds["synthesis"] = reader.synthesis_seconds
    seconds["listening"] -= seconds["synthesis"]
    return Aloud(mp3, takes, len(script) - len(passages), seconds)


def _refuse_if_most_differ(takes: list[Take], settings: Settings) -> None:
    wrong = [take for take in takes if take.verdict.fault]
    if len(wrong) > len(takes) / 2:
        cause = (
            "The server probably runs a library version that does not fit its model, or a voice for another language."
            if settings.speech_url
            else "The voice is probably for another language, or damaged, or the model that listens is too small."
        )
        raise NightscribeError(
            f"{len(wrong)} of {len(takes)} sentences came out wrong, so no audio was written. "
            f"For “{wrong[0].text}” we heard “{wrong[0].heard[:200]}”: {wrong[0].verdict.fault}. {cause}"
        )


def _encoded(spoken: list[list[Take]], folder: Path) -> tuple[bytes, float]:
    """Returns the MP3, and its length in seconds."""
    with (path := folder / "spoken.f16").open("wb") as file:
        for own in spoken:
            for take in own:
                pause_ms = PASSAGE_PAUSE_MS if take is own[-1] else SENTENCE_PAUSE_MS
                file.write(to_stored(np.pad(take.samples, (0, pause_ms * SAMPLES_PER_MS))))
    track = Track(number=0, path=str(path), duration_ms=stored_ms(path))
    if not (mp3 := compact_copy([(track, 1.0)], track.duration_ms, folder)):
        raise UnavailableError("ffmpeg could not write MP3. Install one that has libmp3lame, or take yours off PATH.")
    return mp3.read_bytes(), track.duration_ms / 1000
