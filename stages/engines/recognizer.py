"""An engine's part in the worker process."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from ...schemas.attempt import Decoding, EngineSegment
from ...schemas.model import Backend


class Clip(NamedTuple):
    samples: np.ndarray
    language: str
    decoding: Decoding
    encoder_threads: int = 0
    """Where it is more than the worker's own, the engine may use that many. The text is the same."""


class Recognizer(Protocol):
    backend: Backend
    is_as_new: bool
    """False once it might give other text than a fresh worker would."""

    def transcribe(self, batch: Sequence[Clip]) -> list[tuple[int, list[EngineSegment]]]:
        """Returns each clip's return code and segments, exactly as the engine gave them."""
        ...

    def detect_language(self, samples: np.ndarray) -> dict[str, float]: ...
