"""Weigh the passages: which one answers, and does any?"""

from collections.abc import Callable, Sequence

import numpy as np

from ...text.terms import length_in_words
from ...text.words import is_unspaced
from .passages import REACH, Passage, excerpt
from .question import Question
from .rank import USUAL_ROWS, Matches

# training/fit_ask.py prints these. The first are for each passage, and the second for there being an answer at all.
WEIGHTS = {
    "reranker": 0.39,
    "reranker, with what came before": 0.14,
    "window": 0.32,
    "reranker, just before": 0.07,
    "reranker, in the meeting": 0.18,
    "length": 1.4,
    "speaker": 1.67,
    "item": 0.02,
    "decision": 0.56,
    "action, asked who": 0.91,
}
ANSWER_WEIGHTS = {
    "reranker": 0.16,
    "window": 0.22,
    "words never said": -1.25,
    "a name never said": -1.89,
    "lead": 0.61,
    "words": 0.14,
    "meeting's length": -0.75,
    "always": -1.91,
}
# What came before is read only for this many, since it takes a second call.
READ_TWICE = 12
# What a passage just before is worth falls by this much with each row between them.
FADING = 0.15
MOST_WORDS_COUNTED = 8

Rerank = Callable[[list[str]], list[float]]


def evidence_for(passages: Sequence[Passage], question: Question, matches: Matches, rerank: Rerank) -> np.ndarray:
    """A row for each passage, and a column for each weight."""
    alone = [excerpt(each.rows, matches.weights, each.meeting["language"]) for each in passages]
    scores = np.array(rerank(alone))
    in_context = scores.copy()
    likeliest = np.argsort(-scores - [each.window_score for each in passages])[:READ_TWICE]
    texts = {
        at: excerpt([*passages[at].before, *passages[at].rows], matches.weights, passages[at].meeting["language"])
        for at in likeliest
    }
    texts = {at: text for at, text in texts.items() if text != alone[at]}
    in_context[list(texts)] = np.maximum(rerank(list(texts.values())), scores[list(texts)])
    meetings, firsts = np.array([(each.meeting["id"], each.first) for each in passages]).T
    is_same_meeting, rows_back = meetings[:, None] == meetings, firsts[:, None] - firsts
    is_just_before = is_same_meeting & (rows_back >= 0) & (rows_back <= REACH)
    columns = {
        "reranker": scores,
        "reranker, with what came before": in_context,
        "window": [each.window_score for each in passages],
        "reranker, just before": np.where(is_just_before, in_context - FADING * rows_back, -np.inf).max(axis=1),
        "reranker, in the meeting": np.where(is_same_meeting, in_context, -np.inf).max(axis=1),
        "length": [np.log(5 + min(sum(length_in_words(row["text"]) for row in each.rows), 200)) for each in passages],
        "speaker": [any(row["speaker"] in question.people for row in each.rows) for each in passages],
        "item": [bool(each.items) for each in passages],
        "decision": [bool(each.texts("decisions")) for each in passages],
        "action, asked who": [bool(each.texts("actions")) and "actions" in question.sections for each in passages],
    }
    return np.column_stack([columns[name] for name in WEIGHTS])


def scores_of(evidence: np.ndarray) -> np.ndarray:
    return evidence @ np.array([*WEIGHTS.values()])


def evidence_of_an_answer(
    passages: Sequence[Passage], evidence: np.ndarray, question: Question, matches: Matches
) -> np.ndarray:
    """A question in another script shares no words with its answer, so there their absence says nothing."""
    scores = scores_of(evidence)
    best = passages[int(scores.argmax())]
    is_across = is_unspaced(question.text) != is_unspaced(" ".join(row["text"] for row in best.rows))
    unsaid = [] if is_across else [word for word, rows in matches.rows.items() if not len(rows)]
    columns = {
        "reranker": evidence[:, 1].max(),
        "window": best.window_score,
        "words never said": sum(matches.weights[word] for word in unsaid),
        "a name never said": any(word in question.names for word in unsaid),
        "lead": scores.max() - np.median(scores),
        "words": min(len(question.words), MOST_WORDS_COUNTED),
        "meeting's length": np.log(max(best.meeting["rows"], USUAL_ROWS / 3)),
        "always": 1,
    }
    return np.array([columns[name] for name in ANSWER_WEIGHTS], float)


def odds_of_an_answer(evidence: np.ndarray) -> float:
    """As their logarithm."""
    return float(evidence @ np.array([*ANSWER_WEIGHTS.values()]))
