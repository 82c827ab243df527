"""Bring the voices of all tracks to the number that the user gave, by the changes that fit the vectors best."""

from collections.abc import Iterator

import numpy as np

from .cluster import Pieces, sums_by

HALVING_ROUNDS = 10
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
        costs = _scatter_between(pieces, labels)
        np.fill_diagonal(costs, np.inf)
        kept, gone = sorted(np.unravel_index(costs.argmin(), costs.shape))
        yield -float(costs.min()), np.where(labels == gone, kept, labels - (labels > gone))


def _splits(pieces: Pieces, labels: np.ndarray) -> Iterator[Change]:
    for voice in range(labels.max() + 1):
        if (halved := _halved(pieces, labels, voice)).max() > labels.max():
            yield float(_scatter_between(pieces, halved)[voice, -1]), halved


def _halved(pieces: Pieces, labels: np.ndarray, voice: int) -> np.ndarray:
    """Starting along the direction in which its pieces differ most. The same labels if there is none."""
    members = np.flatnonzero((labels == voice) & (pieces.weights > 0))
    if len(members) < 2:
        return labels
    vectors, weights = pieces.vectors[members], pieces.weights[members]
    centred = vectors - np.average(vectors, axis=0, weights=weights)
    moves = centred @ np.linalg.eigh(centred.T * weights @ centred)[1][:, -1] > 0
    for _ in range(HALVING_ROUNDS):
        if moves.all() or not moves.any():
            return labels
        first, second = (np.average(vectors[each], axis=0, weights=weights[each]) for each in (~moves, moves))
        moves = (vectors - (first + second) / 2) @ (second - first) > 0
    halved = labels.copy()
    halved[members[moves]] = labels.max() + 1
    return halved


def _scatter_between(pieces: Pieces, labels: np.ndarray) -> np.ndarray:
    """Ward's measure, for each pair of labels."""
    sums = sums_by(labels, pieces.weights)
    sizes = np.maximum(sums.sum(axis=1), 1)
    means = sums @ pieces.vectors / sizes[:, None]
    return ((means[:, None] - means) ** 2).sum(axis=2) * np.outer(sizes, sizes) / np.add.outer(sizes, sizes)
