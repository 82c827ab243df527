"""Bring the voices of all tracks to the number that the user gave, by the changes that fit the vectors best."""

from collections.abc import Iterator

import numpy as np

from .cluster import Pieces, sums_by

SPLIT_ROUNDS = 10
Change = tuple[float, np.ndarray]
"""How much less the vectors scatter around their voices after it, and the new labels."""


def with_count(tracks: dict[int, tuple[Pieces, np.ndarray]], count: int) -> dict[int, tuple[Pieces, np.ndarray]]:
    """Each track keeps a voice, and no voice is made from nothing, so the count may be missed."""
    tracks = dict(tracks)
    while surplus := sum(int(labels.max()) + 1 for _, labels in tracks.values()) - count:
        changes = _joins if surplus > 0 else _splits
        options = ((gain, track, labels) for track in tracks for gain, labels in changes(*tracks[track]))
        if not (best := max(options, key=lambda option: option[0], default=None)):
            break
        tracks[best[1]] = (tracks[best[1]][0], best[2])
    for track, (pieces, labels) in tracks.items():
        if (settled := pieces.nearest(labels)).max() == labels.max():
            tracks[track] = (pieces, settled)
    return tracks


def _joins(pieces: Pieces, labels: np.ndarray) -> Iterator[Change]:
    if labels.max():
        costs = _scatter_between(pieces.vectors, pieces.weights, labels)
        np.fill_diagonal(costs, np.inf)
        kept, gone = sorted(np.unravel_index(costs.argmin(), costs.shape))
        yield -float(costs.min()), np.where(labels == gone, kept, labels - (labels > gone))


def _splits(pieces: Pieces, labels: np.ndarray) -> Iterator[Change]:
    """Each voice in two, starting along the direction in which its pieces differ most."""
    for voice in range(labels.max() + 1):
        members = np.flatnonzero((labels == voice) & (pieces.weights > 0))
        if len(members) < 2:
            continue
        vectors, weights = pieces.vectors[members], pieces.weights[members]
        centred = vectors - np.average(vectors, axis=0, weights=weights)
        halves = centred @ np.linalg.eigh(centred.T * weights @ centred)[1][:, -1] > 0
        for _ in range(SPLIT_ROUNDS):
            if halves.any() and not halves.all():
                first, second = (np.average(vectors[each], axis=0, weights=weights[each]) for each in (~halves, halves))
                halves = (vectors - (first + second) / 2) @ (second - first) > 0
        if halves.any() and not halves.all():
            divided = labels.copy()
            divided[members[halves]] = labels.max() + 1
            yield float(_scatter_between(vectors, weights, halves.astype(int))[0, 1]), divided


def _scatter_between(vectors: np.ndarray, weights: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Ward's measure, for each pair of labels."""
    sums = sums_by(labels, weights)
    sizes = np.maximum(sums.sum(axis=1), 1)
    means = sums @ vectors / sizes[:, None]
    return ((means[:, None] - means) ** 2).sum(axis=2) * np.outer(sizes, sizes) / np.add.outer(sizes, sizes)
