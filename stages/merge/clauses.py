"""Where a Chinese clause may end, judged by the characters around. The weights come from training/clauses.py."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from zlib import crc32

import numpy as np

from ..text.chinese import HAN, folded

WEIGHTS = Path(__file__).with_name("clauses.npz")
WEIGHT_COUNT = 2**18
REACH = 3
# The runs of words that count, by where they start and stop. The place in question lies at 0.
RUNS = ((0, 0), (-1, 0), (-2, 0), (-3, 0), (0, 1), (0, 2), (0, 3), (-1, 1), (-2, 1), (-1, 2), (-2, -1), (1, 2), (1, 3))


def ending_odds(texts: Sequence[str]) -> np.ndarray:
    """For each word, the log-odds that a clause ends with it."""
    return _weights()[features(texts)].sum(axis=1)


def features(texts: Sequence[str]) -> np.ndarray:
    """For each word, the places of its weights."""
    units = "_" * REACH + "".join(map(_unit, texts)) + "_" * REACH
    places = range(REACH + 1, REACH + 1 + len(texts))
    keys = [[f"{start},{stop}:{units[at + start : at + stop]}" for start, stop in RUNS] for at in places]
    return np.array([[crc32(key.encode()) % WEIGHT_COUNT for key in own] for own in keys]).reshape(-1, len(RUNS))


def _unit(text: str) -> str:
    """A character stands for itself. All numbers are alike, and so are all other words."""
    if found := re.search(f"[{HAN}]", text):
        return folded(found[0])
    return "0" if re.search(r"\d", text) else "A"


@cache
def _weights() -> np.ndarray:
    with np.load(WEIGHTS) as stored:
        return stored["steps"] * stored["step"]
