"""The built-in summarizer. It only quotes, so it needs no language model and can't invent."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ....schemas.summary import Cited, Item, Possible, Summary, Topic
from ...text.words import ends_sentence, is_unspaced, join_texts
from ..check.lines import Line, segment_ids
from ..pick.draft import Draft, telling_statements, with_few_possible
from ..pick.network import ROLES
from ..pick.picks import Pick
from .titles import KeyWords

MOST_CITATIONS = 8
CUT = "…"
# What a speaker says while looking for the next sentence.
TRAILING = re.compile(
    r"(?i)(?:,? (?:and|but|so|or|then|well|yeah|you know|I mean))+[.,]?$|[，。](?:然后|就是|那个|所以|对)[，。]?$"
)


def quoted_minutes(draft: Draft) -> Summary:
    lines, picks, key_words = draft.lines, with_few_possible(draft.picks), KeyWords(draft)
    overview, notes = telling_statements(draft, picks)
    topics = []
    for stretch, own in zip(draft.topics, notes, strict=True):
        if own and len(draft.topics) > 1:
            heading = key_words.heading(stretch, [index for statement in own for index in statement.indexes])
            topics.append(topic(heading, stretch, [quotation(lines, each.indexes) for each in own], lines))
    shown = [index for statement in overview for index in statement.indexes]
    summary = Summary(
        backend="builtin",
        picked_by="vectors" if draft.picker else "phrases",
        title=key_words.title([*shown, *(index for pick in picks if pick.is_sure for index in pick.quoted)]),
        overview=[quotation(lines, statement.indexes) for statement in overview],
        topics=topics,
    )
    return summary.model_copy(update=lists_of([(pick, pick_item(pick, lines)) for pick in picks], lines))


def lists_of(items: list[tuple[Pick, Item]], lines: Sequence[Line]) -> dict[str, list[Item]]:
    """Puts each item into its pick's list, or under Possibly."""
    lists: dict[str, list[Item]] = {name: [] for name in (*ROLES, "possible")}
    for pick, item in items:
        if pick.is_sure:
            lists[pick.kind].append(item)
        else:
            changed_at = None if pick.doubted_at is None else lines[pick.doubted_at].segment_ids[0]
            lists["possible"].append(Possible(**dict(item), section=pick.kind, changed_at=changed_at))
    return lists


def pick_item(pick: Pick, lines: Sequence[Line]) -> Item:
    item = quotation([pick.clause], [0]) if pick.clause else quotation(lines, pick.quoted)
    earlier = [pick_item(each, lines) for each in pick.replaces]
    return item.model_copy(
        update={
            "segment_ids": segment_ids(lines[index] for index in pick.cited)[:MOST_CITATIONS],
            "owner": pick.owner,
            "due": pick.due,
            "replaces": [old for each in earlier for old in (*each.replaces, _cited(each))],
        }
    )


def topic(heading: Cited, stretch: range, notes: list[Item], lines: Sequence[Line]) -> Topic:
    first = lines[stretch.start]
    cited = list(dict.fromkeys([first.segment_ids[0], *heading.segment_ids]))
    return Topic(text=heading.text, segment_ids=cited, start_ms=first.start_ms, notes=notes)


def quotation(lines: Sequence[Line], indexes: Sequence[int]) -> Item:
    """An ellipsis stands where a sentence is cut, and where more than a short reply was left out."""
    first = lines[indexes[0]]
    parts = [CUT + (first.fluent or first.text) if first.is_continuation else first.tidy or first.fluent or first.text]
    for before, index in pairwise(indexes):
        line, left_out = lines[index], [each for each in lines[before + 1 : index] if each.terms]
        if lines[before].is_unfinished and line.speaker == lines[before].speaker and not left_out:
            parts[-1] = join_texts([re.sub("。$", "，", parts[-1].removesuffix(".")), line.fluent])
            continue
        parts[-1] = _ended(parts[-1], lines[before])
        if len(left_out) > 1 and not parts[-1].endswith(CUT):
            parts.append(CUT)
        parts.append(line.tidy or line.fluent or line.text)
    parts[-1] = _ended(parts[-1], lines[indexes[-1]])
    return Item(text=join_texts(parts), segment_ids=segment_ids(lines[index] for index in indexes), is_quotation=True)


def _ended(text: str, last: Line) -> str:
    text = (TRAILING.sub("", text) or text).strip(",，、;； ")
    if text.count('"') % 2 or (text.startswith('"') and text.endswith('"')):  # Whisper sets some turns in quotes.
        text = text.replace('"', "") or text
    if last.is_unfinished:
        return text.rstrip(".。") + CUT
    if ends_sentence(text) or text.endswith("."):
        return text
    return text + ("。" if is_unspaced(text[-1:]) else ".")


def _cited(item: Item) -> Cited:
    return Cited(text=item.text, segment_ids=item.segment_ids)
