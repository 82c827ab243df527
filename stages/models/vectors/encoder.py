"""The sentence encoder."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from ....schemas.model import ENCODER
from ...system.machine import usable_cores
from ...system.onnx import open_model
from ...text.chinese import simplified
from ...text.printing import Say
from ..helpers import Fetching, get_helper
from .pieces import Pieces

# The last layer was trained to keep only what a sentence is about. Whether it asks, promises or agrees shows in these.
MANNER_LAYERS = ("layer4", "layer6", "layer8", "layer10")
MEANING_LAYER, SENSE_LAYER = "layer12", "layer8"


@dataclass(frozen=True)
class Encoded:
    """A row for each text."""

    meaning: np.ndarray
    """Of length 1, so the product of two says how alike they are."""
    manner: np.ndarray


@dataclass(frozen=True)
class Tokens:
    """A row for each piece of one text."""

    spans: list[tuple[int, int]]
    manner: np.ndarray
    meaning: np.ndarray
    """Of the whole text."""

    @property
    def senses(self) -> np.ndarray:
        """Each piece's unit vector, from a layer where it is near its synonyms but still knows its own word."""
        own = np.hsplit(self.manner, len(MANNER_LAYERS))[MANNER_LAYERS.index(SENSE_LAYER)]
        return own / np.linalg.norm(own, axis=1, keepdims=True)


class Encoder:
    def __init__(self, path: Path) -> None:
        self._model = open_model(path)
        self.pieces = Pieces(self._model.get_modelmeta().custom_metadata_map["tokenizer"])

    def encode(self, texts: Sequence[str]) -> Encoded:
        distinct = list(dict.fromkeys(texts))
        with ThreadPoolExecutor(usable_cores()) as threads:
            found = dict(zip(distinct, threads.map(self.pooled, distinct), strict=True))
        return Encoded(*map(np.stack, zip(*(found[text] for text in texts), strict=True)))

    def tokens(self, text: str) -> Tokens:
        spans, states, manner = self._run(text)
        meaning = states.mean(axis=0)
        return Tokens(spans, manner[1:-1], meaning / np.linalg.norm(meaning))

    def pooled(self, text: str) -> tuple[np.ndarray, np.ndarray]:
        _, states, manner = self._run(text)
        meaning = states.mean(axis=0)
        return meaning / np.linalg.norm(meaning), manner.mean(axis=0)

    def _run(self, text: str) -> tuple[list[tuple[int, int]], np.ndarray, np.ndarray]:
        """Encodes one text. Rounding goes by the whole input, so in a batch its vector would depend on the rest."""
        ids, spans = self.pieces.cut(simplified(text.replace("’", "'")))
        given = {"ids": np.array([ids]), "places": np.arange(len(ids))[None]}
        meaning, *manner = (states[0] for states in self._model.run([MEANING_LAYER, *MANNER_LAYERS], given))
        return spans, meaning, np.hstack(manner)


def load_encoder(models_dir: Path, say: Say, fetching: Fetching) -> Encoder:
    return _opened(get_helper(ENCODER, models_dir, say, fetching, make=_make))


@lru_cache(maxsize=1)
def _opened(path: Path) -> Encoder:
    return Encoder(path)


def _make(folder: Path, say: Say) -> Path:
    from .convert import make_encoder  # Imports onnx, which nothing else needs.

    return make_encoder(ENCODER, folder, say)
