"""The learned weights. training/README.md says how they are made, and credits the meetings that they come from."""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path

import numpy as np

from .network import Network

SHIPPED = Path(__file__).with_name("learned.npz")


@dataclass(frozen=True)
class Learned:
    networks: list[Network]
    centre: np.ndarray
    spread: np.ndarray
    # Each of these is a logistic regression: three for links.py, then two for tagging.py.
    context: np.ndarray
    sameness: np.ndarray
    reversal: np.ndarray
    owner: np.ndarray
    due: np.ndarray

    def scaled(self, manner: np.ndarray) -> np.ndarray:
        return (manner - self.centre) / self.spread

    def save(self, path: Path) -> None:
        arrays = {each.name: getattr(self, each.name) for each in fields(self)[1:]}
        arrays |= dict(zip(Network._fields, map(np.stack, zip(*self.networks, strict=True)), strict=True))
        np.savez_compressed(path, allow_pickle=False, **{name: values.astype("f2") for name, values in arrays.items()})


@cache
def load_learned(path: Path) -> Learned:
    with np.load(path) as stored:
        arrays = {name: stored[name].astype(np.float32) for name in stored}
    networks = zip(*(arrays.pop(name) for name in Network._fields), strict=True)
    return Learned([Network(*parts) for parts in networks], **arrays)
