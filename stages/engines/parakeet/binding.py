"""Parakeet in a worker process."""

import re
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import numpy as np

from ....schemas.attempt import EngineSegment, Token
from ....schemas.chunk import SAMPLES_PER_MS
from ....schemas.model import Backend
from ...models.packed import open_graph
from ...store.files import read_member
from ..recognizer import Clip
from . import shape
from .features import features
from .glossary import with_terms
from .transducer import Emitted, Transducer

# The spread of each mel bin can't be told from less.
SHORTEST_MS = 1000


class ParakeetRecognizer:
    backend: Backend = "CPU"
    is_as_new = True

    def __init__(self, model_path: str, threads: int) -> None:
        path = Path(model_path)
        self._encoder, self._transducer = open_graph(path, shape.ENCODER, threads), Transducer(path)
        self._filters = np.load(BytesIO(read_member(path, shape.FILTERS)))

    def transcribe(self, batch: Sequence[Clip]) -> list[tuple[int, list[EngineSegment]]]:
        return [(0, self._segments(clip)) for clip in batch]

    def detect_language(self, samples: np.ndarray) -> dict[str, float]:
        raise RuntimeError("Parakeet does not say which language it hears")

    def encode(self, samples: np.ndarray) -> np.ndarray:
        samples = np.pad(samples, (0, max(0, SHORTEST_MS * SAMPLES_PER_MS - len(samples))))
        [[frames]] = self._encoder.run(None, {"features": features(samples, self._filters)[None, None]})
        return frames

    def _segments(self, clip: Clip) -> list[EngineSegment]:
        frames, audio_ms = self.encode(clip.samples), len(clip.samples) // SAMPLES_PER_MS
        emitted = self._transducer.decode(frames)
        if prompt := clip.decoding.prompt.strip().removesuffix("."):
            emitted = with_terms(emitted, prompt.split(", "), frames, self._transducer)
        texts = _in_todays_spelling([self._transducer.spellings[each.token] for each in emitted])
        tokens = [_token(each, text, audio_ms) for each, text in zip(emitted, texts, strict=True)]
        return [EngineSegment(start_ms=0, end_ms=audio_ms, tokens=tokens)] if tokens else []


def _in_todays_spelling(texts: list[str]) -> list[str]:
    """The model learned "to morrow" from old books, and a deadline that is spelt so would be missed."""
    return [
        text.lstrip() if re.match(r"(?i) to morrow\b", "".join(texts[index - 1 : index + 4])) else text
        for index, text in enumerate(texts)
    ]


def _token(emitted: Emitted, text: str, audio_ms: int) -> Token:
    """The last frame may reach past the audio."""
    return Token(
        hex=text.encode().hex(),
        probability=round(emitted.probability, 4),
        start_ms=min(emitted.frames.start * shape.FRAME_MS, audio_ms),
        end_ms=min(emitted.frames.stop * shape.FRAME_MS, audio_ms),
    )
