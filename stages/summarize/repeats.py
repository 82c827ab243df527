"""Merge items that say the same, and let a later decision replace the one that it changes."""

from collections.abc import Sequence
from functools import lru_cache

from ...schemas.summary import Cited, Item
from ..grounding.facts import dates, numbers, without_facts
from ..grounding.negation import is_negative
from ..grounding.terms import overlap, plain, stems, terms
from . import cues

# Shares of the subject's words that two items have in common.
SAME_WORDS, SAME_SUBJECT, SAME_SUBJECT_IF_REVERSED = 0.8, 0.66, 0.3
MOST_CITATIONS = 8
FRAME = stems(
    """decided agreed decision group team settled instead approved buy order hire hold start move new
    购买 采用 决定 同意 会议 一致 改到 改成 改为"""
)


@lru_cache(maxsize=4096)
def subject(text: str) -> set[str]:
    return set(terms(without_facts(text))) - FRAME


def without_repeats(items: Sequence[Item], later_wins: bool = False) -> list[Item]:
    """items are in the order they were said."""
    kept: list[Item] = []
    for item in items:
        closeness = [overlap(subject(item.text), subject(other.text)) for other in kept]
        near = [index for index in sorted(range(len(kept)), key=lambda at: (-closeness[at], -at)) if closeness[index]]
        twin = next((at for at in near if closeness[at] >= SAME_WORDS and _agree(kept[at], item)), None)
        if twin is not None:
            cited = list(dict.fromkeys(kept[twin].segment_ids + item.segment_ids))[:MOST_CITATIONS]
            kept[twin] = kept[twin].model_copy(update={"segment_ids": cited})
        elif later_wins and near and _changes(item, kept[near[0]], closeness[near[0]]):
            kept.append(replacing(item, kept.pop(near[0])))
        else:
            kept.append(item)
    return kept


def replacing(later: Item, earlier: Item) -> Item:
    return later.model_copy(
        update={
            "replaces": [*later.replaces, *earlier.replaces, Cited(text=earlier.text, segment_ids=earlier.segment_ids)]
        }
    )


def _facts(item: Item) -> tuple[object, ...]:
    return numbers(item.text, "en"), dates(item.text), is_negative(item.text)


def _agree(first: Item, second: Item) -> bool:
    is_same_subject = subject(first.text) <= subject(second.text) or subject(second.text) <= subject(first.text)
    return (
        is_same_subject and _facts(first) == _facts(second) and (first.owner, first.due) == (second.owner, second.due)
    )


def _changes(later: Item, earlier: Item, closeness: float) -> bool:
    """Two decisions that differ in both a word and a fact ("two red chairs", "six red desks") are about two things."""
    if cues.REVERSAL.search(plain(later.text)):
        return closeness >= SAME_SUBJECT_IF_REVERSED
    return (
        closeness >= SAME_SUBJECT and subject(later.text) <= subject(earlier.text) and _facts(later) != _facts(earlier)
    )
