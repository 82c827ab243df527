"""The built-in summarizer. It only quotes, so it needs no language model and can't invent."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from ....schemas.summary import Cited, Item, Possible, Summary
from ...text.words import ends_sentence, is_unspaced, join_texts
from ..check.lines import Line, segment_ids
from ..pick.network import ROLES
from ..pick.picks import Pick
from .draft import Draft, Topic
from .titles import title_by_phrases

MOST_CITATIONS = 8
# With fewer, the overview says it all.
FEWEST_TOPICS = 3


def quoted_minutes(draft: Draft) -> Summary:
    topics = [topic_item(topic, draft) for topic in draft.topics if topic.point is not None]
    return Summary(
        backend="builtin",
        picked_by="vectors" if draft.picker else "phrases",
        title=title_by_phrases(draft),
        overview=[quotation(draft.lines, [index]) for index in draft.points],
        topics=topics if len(topics) >= FEWEST_TOPICS else [],
        possible=[_possible(pick, draft) for pick in draft.picks if not pick.is_sure],
    ).model_copy(update=by_kind(draft, lambda pick: pick_item(pick, draft)))


def by_kind(draft: Draft, make: Callable[[Pick], Item]) -> dict[str, list[Item]]:
    return {kind: [make(pick) for pick in draft.picks if pick.kind == kind and pick.is_sure] for kind in ROLES}


def pick_item(pick: Pick, draft: Draft) -> Item:
    item = quotation(draft.lines, pick.quoted)
    earlier = [pick_item(each, draft) for each in pick.replaces]
    return item.model_copy(
        update={
            "segment_ids": segment_ids(draft.lines[index] for index in pick.cited)[:MOST_CITATIONS],
            "owner": pick.owner,
            "due": pick.due,
            "replaces": [old for each in earlier for old in (*each.replaces, _cited(each))],
        }
    )


def topic_item(topic: Topic, draft: Draft) -> Item:
    item = quotation(draft.lines, [] if topic.point is None else [topic.point])
    return item.model_copy(update={"start_ms": draft.lines[topic.stretch.start].start_ms})


def quotation(lines: Sequence[Line], indexes: Sequence[int]) -> Item:
    """An ellipsis stands where more than a short reply was left out."""
    parts = [_sentence(lines[index]) for index in indexes[:1]]
    for before, index in pairwise(indexes):
        if sum(bool(line.terms) for line in lines[before + 1 : index]) > 1:
            parts.append("…")
        parts.append(_sentence(lines[index]))
    return Item(text=join_texts(parts), segment_ids=segment_ids(lines[index] for index in indexes), is_quotation=True)


def _possible(pick: Pick, draft: Draft) -> Possible:
    changed_at = None if pick.doubted_at is None else draft.lines[pick.doubted_at].segment_ids[0]
    return Possible(**dict(pick_item(pick, draft)), section=pick.kind, changed_at=changed_at)


def _sentence(line: Line) -> str:
    text = (line.tidy or line.fluent or line.text).strip(",，、;； ")
    if text.count('"') % 2 or (text.startswith('"') and text.endswith('"')):  # Whisper sets some turns in quotes.
        text = text.replace('"', "") or text
    return text if ends_sentence(text) or text.endswith(".") else text + ("。" if is_unspaced(text[-1:]) else ".")


def _cited(item: Item) -> Cited:
    return Cited(text=item.text, segment_ids=item.segment_ids)
