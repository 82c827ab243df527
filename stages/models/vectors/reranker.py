"""The reranker, which reads a question and a passage together, and says how well the one answers the other."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import numpy as np

from ....schemas.model import RERANKER
from ...system.machine import usable_cores
from ...system.onnx import open_model
from ...text.printing import Say
from ...text.terms import plain
from ..helpers import Fetching, get_helper
from .pieces import Pieces

MOST_PASSAGE_PIECES = 200
# XLM-RoBERTa counts places from here.
FIRST_PLACE = 2


class Reranker:
    def __init__(self, path: Path) -> None:
        self._model = open_model(path)

    def scores(self, question: str, passages: Sequence[str], pieces: Pieces) -> list[float]:
        """The log odds that each passage answers. pieces are the encoder's, which has the same ones."""
        asked = pieces.cut(plain(question))[0]

        def score(passage: str) -> float:
            ids = [*asked, asked[-1], *pieces.cut(plain(passage), MOST_PASSAGE_PIECES)[0][1:]]
            given = {"ids": np.array([ids]), "places": FIRST_PLACE + np.arange(len(ids))[None]}
            return self._model.run(None, given)[0].item()

        with ThreadPoolExecutor(usable_cores()) as threads:
            return list(threads.map(score, passages))


def load_reranker(models_dir: Path, say: Say, fetching: Fetching) -> Reranker:
    return _opened(get_helper(RERANKER, models_dir, say, fetching, make=_make))


@lru_cache(maxsize=1)
def _opened(path: Path) -> Reranker:
    return Reranker(path)


def _make(folder: Path, say: Say) -> Path:
    from .convert import make_reranker  # Imports onnx, which nothing else needs.

    return make_reranker(RERANKER, folder, say)
