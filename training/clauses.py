"""Learn where Chinese clauses end from punctuated meetings, and rewrite stages/merge/clauses.npz.

Example: python training/clauses.py MEETINGS
"""

import re
import sys
from pathlib import Path

import numpy as np
from scipy import optimize, sparse, special

from nightscribe.stages.merge.clauses import WEIGHT_COUNT, WEIGHTS, features
from nightscribe.stages.text.words import WORD

sys.path.append(str(BENCH := Path(__file__).parents[1] / "bench"))
from meetings import Meeting, read_meetings

SETS = ("alimeeting", "vcsum", "taiwan")
SET_ASIDE = (BENCH / "set_aside.txt").read_text().split()
# Whisper leaves these out.
FILLERS = re.compile("[嗯呃][，。]?")
SHRINKING, STEP = 1.0, 0.05


def examples(meetings: list[Meeting]) -> tuple[sparse.csr_array, np.ndarray]:
    text = FILLERS.sub("", "".join(segment["text"] for meeting in meetings for segment in meeting.segments))
    words = WORD.findall(text)
    places = features(words)
    rows = np.arange(len(words)).repeat(places.shape[1])
    matrix = sparse.csr_array((np.ones(places.size), (rows, places.ravel())), shape=(len(words), WEIGHT_COUNT))
    return matrix, np.array([bool(re.search("[，。？！；]", word)) for word in words])


def fitted(matrix: sparse.csr_array, ends: np.ndarray) -> np.ndarray:
    def cost(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = matrix @ weights
        loss = np.logaddexp(0, odds).sum() - odds[ends].sum() + SHRINKING * weights @ weights
        return loss, matrix.T @ (special.expit(odds) - ends) + 2 * SHRINKING * weights

    return optimize.minimize(cost, np.zeros(WEIGHT_COUNT), jac=True, method="L-BFGS-B", options={"maxiter": 200}).x


def main() -> None:
    meetings = [meeting for name in SETS for meeting in read_meetings(Path(sys.argv[1], name))]
    steps = np.rint(fitted(*examples([each for each in meetings if each.name not in SET_ASIDE])) / STEP)
    np.savez_compressed(WEIGHTS, steps=steps.clip(-127, 127).astype(np.int8), step=np.float32(STEP))
    matrix, ends = examples([each for each in meetings if each.name in SET_ASIDE])
    for least in (-2, -1, 0, 1, 2):
        marked = matrix @ (steps * STEP) >= least
        print(f"Log-odds from {least}: {ends[marked].mean():.0%} are ends, and {marked[ends].mean():.0%} of all ends.")


if __name__ == "__main__":
    main()
