"""CTranslate2 by token ids. faster-whisper on top of it would hide bad bytes, and retry by rules of its own."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np

from ....schemas.attempt import Decoding, EngineSegment
from ....schemas.chunk import SAMPLE_RATE, WINDOW_MS
from ....schemas.model import Backend
from ..recognizer import Clip
from ..whisper.tokens import END_OF_TEXT, PROMPT_TOKENS, token_bytes, tokenize
from ..whisper.windows import STEP_MS
from .bundle import as_folder, read_filters, read_shape, read_spellings, read_token_ids
from .reading import Reading, Stretch, cut_at_timestamps


class CTranslate2Recognizer:
    is_as_new = True

    def __init__(self, model_path: str, threads: int, use_gpu: bool) -> None:
        self._path, self._threads = Path(model_path), threads
        self.backend: Backend = "CUDA" if use_gpu else "CPU"
        self._shape, self._filters = read_shape(self._path), read_filters(self._path)
        self._spellings = read_spellings(self._path)
        self._end = self._spellings.index(END_OF_TEXT)
        self._first_stamp = self._special("notimestamps") + 1
        self._most_at_once: int | None = None
        ctranslate2.set_log_level(40)  # Its warnings would become a failed worker's last words.
        self._load()
        if use_gpu:  # cuBLAS is looked for only at the first product, when it is too late to fall back.
            self._encode([Reading(np.zeros(SAMPLE_RATE, np.float32), self._filters).window])

    def _load(self) -> None:
        self._model, self._has_sampled = None, False
        ctranslate2.set_random_seed(1)
        with as_folder(self._path) as folder:
            self._model: Any = ctranslate2.models.Whisper(folder, self.backend.lower(), intra_threads=self._threads)

    def transcribe(self, batch: Sequence[Clip]) -> list[tuple[int, list[EngineSegment]]]:
        readings = [Reading(clip.samples, self._filters) for clip in batch]
        alike: dict[tuple[str, Decoding], list[Reading]] = {}
        for clip, reading in zip(batch, readings, strict=True):
            alike.setdefault((clip.language, clip.decoding), []).append(reading)
        for (language, decoding), group in alike.items():
            self._read(group, language, decoding)
        return [(0, reading.segments) for reading in readings]

    def detect_language(self, samples: np.ndarray) -> dict[str, float]:
        reading = Reading(samples, self._filters)
        [scores] = self._model.detect_language(self._encode([reading.window[:, : reading.frames]]))
        return {token.strip("<|>"): probability for token, probability in scores}

    def _read(self, group: list[Reading], language: str, decoding: Decoding) -> None:
        # The sampler is seeded once for a model's threads. On a GPU a new model would hold up the whole batch.
        if decoding.temperature > 0 and self._has_sampled and self.backend == "CPU":
            self._load()
        self._has_sampled |= decoding.temperature > 0
        while unread := [reading for reading in group if not reading.is_over][: self._most_at_once]:
            try:
                self._read_a_window(unread, language, decoding)
            except RuntimeError as error:
                if len(unread) == 1 or not ("out of memory" in str(error) or "ALLOC_FAILED" in str(error)):
                    raise
                self._most_at_once = len(unread) // 2

    def _read_a_window(self, readings: list[Reading], language: str, decoding: Decoding) -> None:
        """Changes no reading until the engine's part is over, so that it can be done again in a smaller batch."""
        opening = ["startoftranscript", language, "transcribe"] if self._shape.multilingual else ["startoftranscript"]
        start = list(map(self._special, opening))
        # On a CPU only decoding gains from a batch. The other steps would outgrow the caches, and round otherwise.
        parts = [slice(at, at + 1) for at in range(len(readings))] if self.backend == "CPU" else [slice(None)]
        encoded = [self._encode([reading.window for reading in readings[part]]) for part in parts]
        heard = encoded[0] if len(parts) == 1 else _stored(np.concatenate(list(map(np.asarray, encoded))))
        cuts = [
            cut_at_timestamps(ids, self._first_stamp, reading.may_go_on)
            if decoding.timestamp_tokens
            else ([Stretch(0, WINDOW_MS, ids)] if ids else [], WINDOW_MS)
            for reading, ids in zip(readings, self._generate(heard, len(readings), start, decoding), strict=True)
        ]
        texts = [[token for stretch in stretches for token in stretch.ids] for stretches, _ in cuts]
        alignments = [
            aligned
            for part, own in zip(parts, encoded, strict=True)
            for aligned in self._model.align(own, start, texts[part], [reading.frames for reading in readings[part]])
        ]
        for reading, (stretches, step_ms), text, aligned in zip(readings, cuts, texts, alignments, strict=True):
            # A token ends where the next one is first attended to.
            begins = dict(reversed(aligned.alignments))
            tokens = [
                (token_bytes(self._spellings[token]), probability, begins[place] * STEP_MS)
                for place, (token, probability) in enumerate(zip(text, aligned.text_token_probs, strict=True), 1)
            ]
            reading.add(stretches, tokens, step_ms)

    def _encode(self, windows: list[np.ndarray]) -> Any:
        return self._model.encode(_stored(np.stack(windows)))

    def _generate(self, heard: Any, count: int, start: list[int], decoding: Decoding) -> list[list[int]]:
        prompt = [*self._prompt(decoding.prompt), *start]
        if not decoding.timestamp_tokens:
            prompt.append(self._special("notimestamps"))
        options: dict[str, Any] = {"beam_size": decoding.beam_size}
        if decoding.temperature > 0:
            options = {"beam_size": 1, "sampling_topk": 0, "sampling_temperature": decoding.temperature}
            options |= {"num_hypotheses": decoding.best_of, "return_scores": True}
        # Tags such as [Music] stay allowed. The checks know them, and without them the model writes words instead.
        unwanted = range(self._end + 1, self._first_stamp if decoding.timestamp_tokens else len(self._spellings))
        results = self._model.generate(heard, [prompt] * count, suppress_tokens=list(unwanted), **options)
        return [result.sequences_ids[0] for result in results]

    def _prompt(self, text: str) -> list[int]:
        if not text:
            return []
        ids = read_token_ids(self._path)
        return [self._special("startofprev"), *[ids[token] for token in tokenize(text, ids)][-PROMPT_TOKENS:]]

    def _special(self, name: str) -> int:
        return self._spellings.index(f"<|{name}|>", self._end)


def _stored(values: np.ndarray) -> Any:
    return ctranslate2.StorageView.from_array(values)
