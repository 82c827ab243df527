"""Fit the network and the logistic regressions. It knows nothing of meetings."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from nightscribe.stages.minutes.pick.network import REACH, Network

NARROW, HIDDEN = 32, 64
STEPS, RATE, DECAY, DROPOUT = 3200, 0.004, 0.9, 0.7
# Without these the network is sure of itself even where it is wrong.
MOST_MIXED, SMOOTHING = 0.5, 0.004
STRETCHES, STRETCH_LINES = 8, 64


@dataclass(frozen=True)
class Rows:
    """One meeting, with a row for each line."""

    manner: np.ndarray
    evidence: np.ndarray
    wanted: np.ndarray
    weights: np.ndarray
    share: float
    """How often it is drawn."""


def fit_network(meetings: list[Rows], seed: int) -> Network:
    """AdamW on stretches of meetings, with dropout on the vectors."""
    chance, first = np.random.default_rng(seed), meetings[0]
    width, roles = (NARROW + first.evidence.shape[1]) * (2 * REACH + 1), first.wanted.shape[1]
    shapes = [(first.manner.shape[1], NARROW), (width, HIDDEN), (HIDDEN, roles), (width, roles)]
    network = Network(*((chance.normal(size=shape) * 0.3 / shape[0] ** 0.5).astype("f") for shape in shapes))
    moments = [(np.zeros_like(weights), np.zeros_like(weights)) for weights in network]
    shares = np.array([meeting.share for meeting in meetings])
    kept = (chance.random((4 * STRETCHES * STRETCH_LINES, shapes[0][0])) > DROPOUT).astype("f") / (1 - DROPOUT)
    for step in range(1, STEPS + 1):
        drawn = chance.choice(len(meetings), STRETCHES, p=shares / shares.sum())
        manner, *rest = map(np.vstack, zip(*(_stretch(meetings[index], chance) for index in drawn), strict=True))
        manner *= kept[chance.integers(len(kept) - len(manner)) :][: len(manner)]
        manner, *rest = _mixed(manner, *rest, chance=chance)
        rate = RATE * min(step / 30, 1 - step / STEPS)
        for weights, slope, (mean, square) in zip(network, _slopes(network, manner, *rest), moments, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            weights -= rate * (mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-6) + DECAY * weights)
    return network


def _mixed(*parts: np.ndarray, chance: np.random.Generator) -> list[np.ndarray]:
    """Each line with a share of a line from elsewhere, and so with a share of its labels."""
    manner, evidence, wanted, weights = parts
    shift, share = chance.integers(len(manner) // 8, len(manner) * 7 // 8), np.float32(chance.uniform(0, MOST_MIXED))
    manner, evidence, weighted, weights = (
        (1 - share) * part + share * np.roll(part, shift, axis=0)
        for part in (manner, evidence, wanted * weights, weights)
    )
    return [manner, evidence, (weighted / np.maximum(weights, 1e-6)).clip(SMOOTHING, 1 - 10 * SMOOTHING), weights]


def joined(meetings: list[Rows]) -> Rows:
    """Short ones as one, so that they are drawn together."""
    parts = zip(*(_apart(each, slice(None)) for each in meetings), strict=True)
    manner, evidence, wanted, weights = map(np.vstack, parts)
    return Rows(manner.astype(np.float16), evidence, wanted, weights, len(manner) / 2)


def _stretch(meeting: Rows, chance: np.random.Generator) -> list[np.ndarray]:
    last = max(0, len(meeting.manner) - STRETCH_LINES)
    start = int(np.clip(chance.integers(-STRETCH_LINES // 2, last + STRETCH_LINES // 2), 0, last))
    return _apart(meeting, slice(start, start + STRETCH_LINES))


def _apart(meeting: Rows, lines: slice) -> list[np.ndarray]:
    """With empty rows after them, so that no line sees another meeting."""
    parts = (meeting.manner, meeting.evidence, meeting.wanted, meeting.weights)
    return [np.pad(part[lines], ((0, REACH), (0, 0))).astype("f") for part in parts]


def _slopes(
    network: Network, manner: np.ndarray, evidence: np.ndarray, wanted: np.ndarray, weights: np.ndarray
) -> Network:
    window, hidden, odds = network.layers(manner, evidence)
    error = (expit(odds) - wanted) * weights / len(manner)
    at_hidden = error @ network.from_hidden.T * (hidden > 0)
    at_window = (at_hidden @ network.hidden.T + error @ network.from_window.T).reshape(len(manner), 2 * REACH + 1, -1)
    at_rows = np.zeros((len(manner) + 2 * REACH, NARROW), "f")
    for shift in range(2 * REACH + 1):
        at_rows[shift : shift + len(manner)] += at_window[:, shift, :NARROW]
    return Network(manner.T @ at_rows[REACH:-REACH], window.T @ at_hidden, hidden.T @ error, window.T @ error)


def fit_logistic(cases: list[tuple[np.ndarray, bool]], penalty: float = 0.3) -> np.ndarray:
    rows, wanted = (np.array(part, "f") for part in zip(*cases, strict=True))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = rows @ weights.astype("f")
        cost = (np.logaddexp(0, odds) - wanted * odds).sum(dtype=float) + penalty / 2 * weights @ weights
        return cost, rows.T @ (expit(odds) - wanted) + penalty * weights

    return minimize(loss, np.zeros(rows.shape[1]), jac=True, method="L-BFGS-B", options={"maxiter": 200}).x
