"""Fit the weights in stages/archive/asking to the example questions, and print them.

Example: python training/fit_ask.py -o archive --series series-archive meetings/ami-train/ES200?a.json
The further transcripts answer nothing. They stand for the rest of an archive. bench/series.py makes the other archive.
"""

import sqlite3
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from pathlib import Path

import numpy as np
from questions import QUESTIONS, Asked, archive_for, arguments_for, read_questions, read_series_questions
from scipy.optimize import minimize
from scipy.special import expit, logsumexp

from nightscribe.schemas.settings import Settings
from nightscribe.stages.archive.asking import rank, weigh
from nightscribe.stages.archive.asking.ask import Search, look_for
from nightscribe.stages.archive.asking.passages import Passage, candidates
from nightscribe.stages.archive.catalog import meetings_of, use_catalog
from nightscribe.stages.archive.tables import rows_in
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.models.vectors.encoder import load_encoder
from nightscribe.stages.models.vectors.reranker import load_reranker

SERIES_QUESTIONS = Path(__file__).parents[1] / "bench/questions/tuning.json"
PENALTY = 2
Case = tuple[np.ndarray, np.ndarray]
"""The evidence for each window or passage, and which of them answer."""
Archive = tuple[Settings, list[Asked]]


def fit_choice(cases: Sequence[Case], names: Sequence[str]) -> np.ndarray:
    """Each question should choose any of its answers. Only being an item may count against one."""
    cases = [case for case in cases if case[1].any()]
    spread = np.vstack([evidence for evidence, _ in cases]).std(axis=0)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        slope = PENALTY * spread**2 * weights
        cost = slope @ weights / 2
        for evidence, answers in cases:
            scores = evidence @ weights
            total, right = logsumexp(scores), logsumexp(scores[answers])
            cost += total - right
            slope += evidence.T @ np.exp(scores - total) - evidence[answers].T @ np.exp(scores[answers] - right)
        return cost, slope

    bounds = [(None if name == "item" else 0, None) for name in names]
    return minimize(loss, np.zeros(len(spread)), jac=True, bounds=bounds).x


def fit_logistic(evidence: np.ndarray, has_answer: np.ndarray) -> np.ndarray:
    """Questions with and without an answer count alike, as groups."""
    shares = np.where(has_answer, 1 / has_answer.mean(), 1 / (1 - has_answer.mean())) / 2

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds, slope = evidence @ weights, PENALTY * evidence.std(axis=0) ** 2 * weights
        cost = shares @ np.logaddexp(0, np.where(has_answer, -odds, odds)) + slope @ weights / 2
        return cost, slope + evidence.T @ (shares * (expit(odds) - has_answer))

    return minimize(loss, np.zeros(evidence.shape[1]), jac=True, method="BFGS").x


def searches(archive: Archive, database: sqlite3.Connection) -> list[tuple[Asked, Search]]:
    settings, questions = archive
    encoder, meetings = load_encoder(settings.models_dir, print, "now"), meetings_of(database)
    found = (
        (each, look_for(each.text, date.today(), meetings, database, encoder, settings, str)) for each in questions
    )
    return [(asked, search) for asked, search in found if search]


def window_cases(archive: Archive, database: sqlite3.Connection) -> list[Case]:
    ids, cases = (
        {each["id"]: [row["segment_id"] for row in rows_in(each, database)] for each in meetings_of(database)},
        [],
    )
    for asked, search in searches(archive, database):
        windows, answers = search.windows, np.zeros(len(search.windows.firsts), bool)
        for index, meeting in enumerate(search.meetings):
            for at in np.flatnonzero(windows.meetings == index) if meeting["name"] in asked.evidence else []:
                first = windows.firsts[at]
                answers[at] = asked.is_answered_by(
                    meeting["name"], ids[meeting["id"]][first : first + windows.counts[at]]
                )
        cases.append((windows.evidence, answers))
    return cases


def weighed(archive: Archive, database: sqlite3.Connection) -> list[tuple[Asked, Search, list[Passage], np.ndarray]]:
    folder, found = archive[0].models_dir, []
    reranker, pieces = load_reranker(folder, print, "now"), load_encoder(folder, print, "now").pieces
    for asked, search in searches(archive, database):
        passages, question = candidates(search.windows, search.meetings, database), search.question
        rerank = partial(reranker.scores, question.text, pieces=pieces)
        found.append((asked, search, passages, weigh.evidence_for(passages, question, search.matches, rerank)))
    return found


def take(fitted: np.ndarray, weights: dict[str, float], name: str) -> None:
    """Each step is fitted with the new weights of the one before."""
    weights.update(zip(weights, map(float, fitted.round(2)), strict=True))
    print(name, "=", weights)


def main() -> None:
    arguments, questions = arguments_for(__doc__), read_questions(QUESTIONS / "fit.txt")
    archives = [(archive_for(questions, arguments), questions)]
    archives += [(load_settings(output=arguments.series), read_series_questions(SERIES_QUESTIONS))]

    def from_all(job: Callable[[Archive, sqlite3.Connection], list]) -> list:
        return [each for own in archives for each in use_catalog(own[0].output, own[0].home, print, partial(job, own))]

    take(fit_choice(from_all(window_cases), list(rank.WEIGHTS)), rank.WEIGHTS, "rank.WEIGHTS")
    found = from_all(weighed)
    cases = [
        (evidence, np.array([asked.is_answered_by(each.meeting["name"], each.ids) for each in passages]))
        for asked, _, passages, evidence in found
    ]
    take(fit_choice(cases, list(weigh.WEIGHTS)), weigh.WEIGHTS, "weigh.WEIGHTS")
    signs = [
        weigh.evidence_of_an_answer(passages, evidence, search.question, search.matches)
        for _, search, passages, evidence in found
    ]
    has_answer = np.array([bool(asked.evidence) for asked, *_ in found])
    take(fit_logistic(np.array(signs), has_answer), weigh.ANSWER_WEIGHTS, "weigh.ANSWER_WEIGHTS")


if __name__ == "__main__":
    main()
