"""Fit the weights in stages/archive/asking/weigh.py to the example questions, and print them.

Example: python training/fit_ask.py -o archive meetings/ami-train/ES200?a.json
The further transcripts answer nothing. They stand for the rest of an archive.
"""

import sqlite3
from datetime import date
from functools import cache

import numpy as np
from questions import QUESTIONS, Asked, archive_for, read_questions
from scipy.optimize import minimize
from scipy.special import logsumexp

from nightscribe.stages.archive.asking.ask import look_for
from nightscribe.stages.archive.asking.weigh import WEIGHTS, Weighed
from nightscribe.stages.archive.catalog import use_catalog
from nightscribe.stages.models.vectors.encoder import load_encoder

PENALTY = 5
Case = tuple[np.ndarray, np.ndarray]
"""The evidence for each segment, and which of them answer."""


def to_case(asked: Asked, meetings: list[Weighed]) -> Case:
    answers = [
        asked.is_answered_by(each.best.meeting["name"], [each.rows[at]["segment_id"]])
        for each in meetings
        for at in each.places
    ]
    return np.vstack([each.evidence for each in meetings]), np.array(answers)


def fit_softmax(cases: list[Case]) -> np.ndarray:
    """Each question chooses among its segments and "no answer", whose score is zero."""
    spread = np.vstack([evidence for evidence, _ in cases]).std(axis=0)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        slope = PENALTY * spread**2 * weights
        cost = slope @ weights / 2
        for evidence, answers in cases:
            scores, wanted = evidence @ weights, answers / max(answers.sum(), 1)
            total = logsumexp([0, *scores])
            cost += total - wanted @ scores
            slope += evidence.T @ (np.exp(scores - total) - wanted)
        return cost, slope

    return minimize(loss, np.zeros(len(spread)), jac=True, method="BFGS").x


def main() -> None:
    questions = read_questions(QUESTIONS / "fit.txt")
    settings = archive_for(questions, __doc__)
    encoder = load_encoder(settings.models_dir, print, "now")
    encoder.tokens = cache(encoder.tokens)  # Most texts come many times.

    def cases(database: sqlite3.Connection) -> list[Case]:
        found = (look_for(each.text, date.today(), database, encoder, settings, lambda _: None) for each in questions)
        return [to_case(each, meetings) for each, (_, meetings) in zip(questions, found, strict=True)]

    weights = fit_softmax(use_catalog(settings.output, settings.home, print, cases))
    for name, weight in zip(WEIGHTS, weights, strict=True):
        print(f'    "{name}": {weight:.2f},')


if __name__ == "__main__":
    main()
