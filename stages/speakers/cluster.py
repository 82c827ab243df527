"""Decide how many voices the pieces of a track hold, and which piece is whose."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform

from .listen import Hearing
from .networks import unit, without_line

# A vector of this much sound is half chance. Vectors are scaled for that, so that two of one person's give about 1.
HALF_SURE_MS = 1400
# A piece weighs as much as its length beyond this. One under the second length only joins a voice.
WEIGHTLESS_MS, SHORTEST_CLUSTERED_MS = 200, 700
# Linkage takes the square of this in time and memory, so a long recording is taken block by block.
BLOCK_PIECES = 1000
SURELY_SAME, SAME_LOCAL_VOICE_BONUS = 1.2, 0.3
# Groups are one person if their pieces are this alike, as a share of how alike each group's own pieces are.
SAME = 0.66
# Until a group has this weight, its own likeness is mostly taken to be the usual one.
PRIOR_MS, USUAL_OWN, LEAST_OWN = 1300, 1.1, 0.6
# A group must differ by up to this much more while it is small.
SMALL_MS, SMALL_DISCOUNT = 3500, 0.14
# On a telephone, two groups under this likeness and weight stay apart if the segmenter mostly parts them.
VETO_BELOW, VETO_UNTIL_MS, FEWEST_APART, APART_SHARE = 0.85, 20_000, 2, 0.6
# Laughs and odd phrases form groups too: of short pieces, or slight and a little like a larger one.
# Such a group is a voice only if the segmenter mostly hears it as one of its own.
GRUNT_MS, SLIGHT_MS, RESEMBLING, OWN_TALK_SHARE = 950, 5500, 0.34, 0.6
# The weight that makes a voice. The longer a recording is, the more odd sounds it holds.
LEAST_VOICE_MS, LEAST_VOICE_SHARE, ALWAYS_A_VOICE_MS = 1100, 0.003, 8000
LOCAL_VOICE_WEIGHT = 0.15
SURE_MARGIN = 0.1
# A piece this long that is this unlike its voice may be somebody who says too little to count.
STRANGER_MS, STRANGER_BELOW = 1500, 0.4
NOBODY = -1


def sums_by(labels: np.ndarray, weights: np.ndarray) -> csr_array:
    """Times a value for each piece, it gives the weighted sum for each label."""
    known = np.flatnonzero(labels != NOBODY)
    return csr_array((weights[known], (labels[known], known)), (labels.max() + 1, len(labels)))


@dataclass(frozen=True)
class Pieces:
    """As arrays. Labels give each piece the number of its voice."""

    vectors: np.ndarray
    heard_ms: np.ndarray
    windows: np.ndarray
    local_voices: np.ndarray
    """Numbered across windows."""
    is_phone: bool

    @classmethod
    def of(cls, hearing: Hearing) -> "Pieces | None":
        """None if no piece has a vector."""
        pieces = hearing.pieces
        if (known := next((piece.vector for piece in pieces if piece.vector is not None), None)) is None:
            return None
        heard_ms = np.array([piece.heard_ms for piece in pieces], np.float32)
        vectors = np.stack([0 * known if piece.vector is None else piece.vector for piece in pieces])
        vectors /= _sureness(heard_ms)[:, None]
        keys = np.array([(piece.window, piece.local_voice) for piece in pieces])
        return cls(
            vectors, heard_ms, keys[:, 0], np.unique(keys, axis=0, return_inverse=True)[1].ravel(), hearing.is_phone
        )

    @cached_property
    def weights(self) -> np.ndarray:
        return np.maximum(self.heard_ms - WEIGHTLESS_MS, self.heard_ms > 0)

    def voices(self, labels: np.ndarray) -> np.ndarray:
        """The vector of each."""
        return unit(sums_by(labels, self.weights) @ self.vectors)

    def nearest(self, labels: np.ndarray) -> np.ndarray:
        """Every piece goes to the voice that it is most like."""
        return np.unique(self._scores(labels).argmax(axis=1), return_inverse=True)[1]

    def are_sure(self, labels: np.ndarray) -> np.ndarray:
        scores, own = self._scores(labels), (np.arange(len(labels)), labels)
        lead, scores[own] = scores[own], -np.inf
        likeness = np.einsum("ij,ij->i", self.vectors, self.voices(labels)[labels])
        is_stranger = (self.heard_ms >= STRANGER_MS) & (likeness < STRANGER_BELOW)
        return (lead - scores.max(axis=1) >= SURE_MARGIN) & ~is_stranger

    def _scores(self, labels: np.ndarray) -> np.ndarray:
        """By piece and voice. A piece leans towards the rest of its local voice."""
        own, local = self.vectors @ self.voices(labels).T, sums_by(self.local_voices, self.weights)
        leaning = local @ own / np.maximum(local.sum(axis=1), 1)[:, None]
        return _sureness(self.heard_ms)[:, None] * own + LOCAL_VOICE_WEIGHT * leaning[self.local_voices]


def _sureness(heard_ms: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(heard_ms, 1) / (heard_ms + HALF_SURE_MS))


def find_labels(pieces: Pieces, least_ms: float = LEAST_VOICE_MS) -> np.ndarray:
    labels = np.full(len(pieces.weights), NOBODY)
    clustered = np.flatnonzero(pieces.heard_ms >= min(SHORTEST_CLUSTERED_MS, pieces.heard_ms.max()))
    least_ms = max(least_ms, min(LEAST_VOICE_SHARE * float(pieces.weights.sum()), ALWAYS_A_VOICE_MS))
    for block in np.array_split(clustered, math.ceil(len(clustered) / BLOCK_PIECES)):
        labels[block] = labels.max() + 1 + _surely_same(pieces, block)
        labels = _only_voices(pieces, _joined(pieces, labels), least_ms)
    # Once each piece is with its nearest voice, two that are one person are easier to see.
    labels[clustered] = pieces.nearest(labels)[clustered]
    labels = _only_voices(pieces, _joined(pieces, labels), least_ms)
    return pieces.nearest(pieces.nearest(labels))


def _surely_same(pieces: Pieces, block: np.ndarray) -> np.ndarray:
    if len(block) == 1:
        return np.zeros(1, int)
    vectors, local = pieces.vectors[block], pieces.local_voices[block]
    likeness = vectors @ vectors.T + SAME_LOCAL_VOICE_BONUS * np.equal.outer(local, local)
    top = max(float(likeness.max()), SURELY_SAME)
    return fcluster(linkage(squareform(top - likeness, checks=False), "average"), top - SURELY_SAME, "distance") - 1


def _joined(pieces: Pieces, labels: np.ndarray) -> np.ndarray:
    """The most alike first. No fixed likeness would do, since some voices vary far more than others."""
    weights = sums_by(labels, pieces.weights.astype(float))
    sums, sizes, squares = weights @ pieces.vectors, weights.sum(axis=1), weights.power(2).sum(axis=1)
    products, selves = sums @ sums.T, weights.power(2) @ np.einsum("ij,ij->i", pieces.vectors, pieces.vectors)
    groups, is_barred = np.arange(len(sizes)), np.eye(len(sizes), dtype=bool)
    while True:
        pairs = np.ix_(groups, groups)
        own = (products.diagonal() - selves + USUAL_OWN * PRIOR_MS**2) / (sizes**2 - squares + PRIOR_MS**2)
        scale = (sizes * np.sqrt(own.clip(LEAST_OWN)))[groups]
        likeness = without_line(products[pairs] / np.outer(scale, scale), pieces.is_phone)
        needed = SAME - SMALL_DISCOUNT * SMALL_MS / (sizes[groups] + SMALL_MS)
        likeness[is_barred[pairs] | (likeness < np.minimum.outer(needed, needed))] = -np.inf
        if likeness.max() == -np.inf:
            return labels
        kept, gone = groups[list(np.unravel_index(likeness.argmax(), likeness.shape))]
        is_open = pieces.is_phone and likeness.max() < VETO_BELOW and min(sizes[kept], sizes[gone]) < VETO_UNTIL_MS
        if is_open and _are_told_apart(pieces, labels == kept, labels == gone):
            is_barred[kept, gone] = is_barred[gone, kept] = True
            continue
        for table in (products, products.T, sizes, squares, selves):
            table[kept] += table[gone]
        is_barred[kept] = is_barred[:, kept] = np.arange(len(sizes)) == kept
        groups, labels = groups[groups != gone], np.where(labels == gone, kept, labels)


def _are_told_apart(pieces: Pieces, first: np.ndarray, second: np.ndarray) -> bool:
    def by_window(is_member: np.ndarray) -> dict[int, int]:
        """The local voice of its longest piece."""
        order = np.flatnonzero(is_member)[pieces.heard_ms[is_member].argsort()]
        return dict(zip(pieces.windows[order].tolist(), pieces.local_voices[order].tolist(), strict=True))

    ours, theirs = by_window(first), by_window(second)
    are_apart = [ours[window] != theirs[window] for window in ours.keys() & theirs.keys()]
    return sum(are_apart) >= max(FEWEST_APART, APART_SHARE * len(are_apart))


def _only_voices(pieces: Pieces, labels: np.ndarray, least_ms: float) -> np.ndarray:
    """The other groups' pieces are nobody's for now."""
    weights, ones = sums_by(labels, pieces.weights), sums_by(labels, np.ones(len(labels)))
    by_local_voice = weights @ sums_by(pieces.local_voices, np.ones(len(labels))).T
    leads = (
        by_local_voice[labels, pieces.local_voices] >= by_local_voice.max(axis=0).toarray().ravel()[pieces.local_voices]
    )
    sizes = weights.sum(axis=1)
    voices = pieces.voices(labels)
    resembles_another = (voices @ voices[sizes >= SLIGHT_MS].T).max(axis=1, initial=0) >= RESEMBLING
    is_slight = (ones @ pieces.heard_ms < GRUNT_MS * ones.sum(axis=1)) | ((sizes < SLIGHT_MS) & resembles_another)
    is_talk = ~is_slight | (weights @ leads >= OWN_TALK_SHARE * sizes)
    is_voice = ((sizes >= least_ms) & is_talk) | (sizes == sizes.max())
    return np.where((labels != NOBODY) & is_voice[labels], (np.cumsum(is_voice) - 1)[labels], NOBODY)
