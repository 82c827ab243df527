"""Make the same changes in the minutes as corrections made in the transcript. No model is asked."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from ...schemas.summary import Cited, Item, Summary
from ...schemas.transcript import CACHED_SEGMENTS, Segment, Transcript, number_in_label
from ..text.chinese import folded
from ..text.fillers import without_fillers
from ..text.grammar import PROMISE
from ..text.terms import plain, terms
from ..text.words import LETTER, ends_sentence, is_unspaced, join_texts

MOST_FILLERS = 4
TOKEN = re.compile(rf"\s*(?:{LETTER}+|\S)")
Pair = tuple[Segment, Segment]
"""A segment before and after."""


def carried(summary: Summary, before: Transcript, after: Transcript) -> tuple[Summary, list[int | None]]:
    """Returns the minutes of before as they are for after, and the ids of the items that the user should check.

    An item whose words were all removed is left with no text.
    """
    pairs = {old.id: (old, new) for old, new in zip(before.segments, after.segments, strict=True)}
    names, to_check = _new_names(list(pairs.values())), []
    gone = _gone(list(pairs.values()), " ".join(filter(None, [summary.title, *(each.owner for each in summary.items)])))
    actions = {each.id for each in summary.actions}

    def cited_by(line: Cited) -> list[Pair]:
        return [pairs[number] for number in sorted(line.segment_ids) if number in pairs]

    def carry(item: Item) -> Item:
        cited = cited_by(item)
        # Nobody says "Speaker 2", but May is also a month.
        said = folded(join_texts(old.text for old, _ in cited))
        swaps = {old: new for old, new in names.items() if not _is_in(old, said)}
        swaps |= _gone(cited, f"{item.text} {item.owner} {item.original}")

        def reworded(line: Cited) -> str:
            if cited_by(line) and not any(new.text for _, new in cited_by(line)):
                return ""
            return _merged(line.text, cited_by(line)) if item.is_quotation else _swapped(line.text, swaps)

        text, due = reworded(item), item.due and _merged(item.due, cited, may_grow=False)
        is_corrected = any(old.text != new.text for old, new in cited)
        holds_old_name = any(old.speaker != new.speaker and _is_in(old.speaker, folded(text)) for old, new in cited)
        is_due_unsure = item.due and not (due and due == _merged(item.due, cited))
        if is_due_unsure or (not item.is_quotation and (is_corrected or holds_old_name)):
            to_check.append(item.id)
        if not re.search(r"\w", text):
            return item.model_copy(update={"text": "", "owner": None, "due": None, "original": None, "replaces": []})
        changes = {
            "text": text,
            "replaces": [old.model_copy(update={"text": reworded(old)}) for old in item.replaces],
            "original": item.original and _swapped(item.original, swaps),
            "due": due or None,
            "owner": _owner(item, item.id in actions, pairs, names | gone | swaps),
        }
        return item.model_copy(update=changes)

    title = summary.title and _swapped(summary.title, gone)
    return summary.with_items(carry).model_copy(update={"title": title or None}).with_doubts(after), to_check


def vanished(text: str, before: Transcript, after: Transcript) -> bool:
    """Whether the text has a word that corrections have taken out of the transcript altogether."""
    changed = (old for old, new in zip(before.segments, after.segments, strict=True) if old.text != new.text)
    corrected = set(terms(text)).intersection(term for old in changed for term in terms(old.text))
    return bool(corrected and corrected.difference(*(terms(new.text) for new in after.segments)))


def _new_names(pairs: Sequence[Pair]) -> dict[str, str]:
    """Maps the name of each speaker who was renamed to the new one."""
    became = defaultdict(set)
    for old, new in pairs:
        became[old.speaker].add(new.speaker)
    return {old: new for old, [new, *more] in became.items() if old and new and new != old and not more}


def _owner(item: Item, is_action: bool, pairs: dict[int, Pair], swaps: dict[str, str]) -> str | None:
    """A promise is its speaker's. One who is named in the passage stays the owner, whoever says it."""
    cited = [pairs[number] for number in item.segment_ids if number in pairs]
    if not item.owner:
        promising = (
            new.speaker for old, new in cited if old.speaker != new.speaker and PROMISE.search(plain(new.text))
        )
        return next(promising, None) if is_action else None
    own = [new.speaker for old, new in cited if old.speaker == item.owner]
    if is_action and item.is_quotation and cited and not own and _names_a_promiser(*cited[0], item.owner):
        return cited[0][1].speaker
    if own and not any(_pattern(item.owner).search(folded(old.text)) for old, _ in cited):
        return own[0]
    return _swapped(item.owner, swaps) or None


def _names_a_promiser(old: Segment, new: Segment, owner: str) -> bool:
    """Until one who promises has a name, the owner is a guess: whatever the line before seems to call them."""
    was_named, is_named = (bool(each.speaker) and not number_in_label(each.speaker) for each in (old, new))
    return is_named and not was_named and bool(PROMISE.search(plain(new.text))) and not _is_in(owner, folded(old.text))


def _tokens(text: str) -> list[str]:
    """Cuts a text into words and marks. Each word keeps the space before it, and so the first gets one."""
    return TOKEN.findall(text if is_unspaced(text[:1]) else f" {text}")


@lru_cache(CACHED_SEGMENTS)
def _differences(old: str, new: str) -> list[tuple[list[str], int, int, list[str]]]:
    """For each stretch that changed: the old tokens, its start and stop, and the tokens that take its place."""
    if old == new:
        return []
    before, after = _tokens(old), _tokens(new)
    steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return [(before, start, stop, after[first:last]) for kind, start, stop, first, last in steps if kind != "equal"]


def _merged(quotation: str, cited: Sequence[Pair], may_grow: bool = True) -> str:
    """Corrects a quotation. It is its passage less fillers, so each of its words changes with its place there."""
    if all(old.text == new.text for old, new in cited):
        return quotation

    def keys(text: str) -> list[str]:
        return [token.strip().casefold() for token in TOKEN.findall(folded(text))]

    said = [(old.id, at, key) for old, _ in cited for at, key in enumerate(keys(old.text))]
    alike = SequenceMatcher(None, [key for *_, key in said], keys(quotation), autojunk=False).get_matching_blocks()
    places = {said[block.a + step][:2]: block.b + step for block in alike for step in range(block.size)}
    tokens = _tokens(quotation)
    for old, new in cited:
        for before, start, stop, added in _differences(old.text, new.text):
            if own := [places[old.id, at] for at in range(start, stop) if (old.id, at) in places]:
                tokens[own[0] : own[-1] + 1] = ["".join(added), *[""] * (own[-1] - own[0])]
            elif not _is_filler(words := "".join(added), old.language):
                sides = _sentence_around(before, start, stop)
                ahead, behind = (next((at for at in side if (old.id, at) in places), None) for side in sides)
                if ahead is not None and behind is not None:  # Only fillers were left out between them.
                    tokens[places[old.id, ahead]] += words
                elif may_grow and ahead is not None:
                    if not without_fillers("".join(before[ahead + 1 : stop]), old.language):
                        tokens[places[old.id, ahead]] += words
                elif (
                    may_grow and behind is not None and not without_fillers("".join(before[start:behind]), old.language)
                ):
                    tokens[places[old.id, behind]] = words + tokens[places[old.id, behind]]
    return _without_stray_marks("".join(tokens), cited[0][0].language)


def _without_stray_marks(quotation: str, language: str | None) -> str:
    """A quotation closes each sentence with a mark of its own, which stays behind when the sentence is removed."""
    text = re.sub(r"^[\s,.，。]+(?!\d)|[,，](?=[.。])|(?<=[.。!?！？] )\. ", "", quotation).strip()
    return text if re.search(r"\w", without_fillers(text, language)) else ""


def _is_filler(words: str, language: str | None) -> bool:
    """A sign such as % is none."""
    return not words or (bool(re.search(r"\w", words)) and not without_fillers(words, language))


def _sentence_around(tokens: list[str], start: int, stop: int) -> tuple[list[int], list[int]]:
    """The nearest places before and after a stretch, within its sentence."""
    ends = [at + 1 for at, token in enumerate(tokens[:-1]) if ends_sentence(token)]
    first, last = max([0, *(at for at in ends if at <= start)]), min([len(tokens), *(at for at in ends if at > stop)])
    return list(reversed(range(first, start)))[:MOST_FILLERS], list(range(stop, last))[:MOST_FILLERS]


def _gone(pairs: Sequence[Pair], text: str) -> dict[str, str]:
    """Words of the text that these segments no longer hold, each with what stands in its place."""
    swaps, comparable = {}, folded(text).lower()
    for old, new in pairs:
        for before, start, stop, added in _differences(old.text, new.text):
            # One Chinese character, or a word such as "to", is known only by its neighbours.
            for left, right in ((1, 1), (1, 0), (0, 1), (0, 0)):
                ahead, behind = before[max(0, start - left) : start], before[stop : stop + right]
                words = "".join([*ahead, *before[start:stop], *behind]).strip()
                if len(words) > 1 and folded(words).lower() in comparable and (terms(words) or re.search(r"\d", words)):
                    swaps[words] = "".join([*ahead, *added, *behind]).strip()
    left = folded(join_texts(new.text for _, new in pairs)) if swaps else ""
    return {old: new for old, new in swaps.items() if not _is_in(old, left)}


def _is_in(words: str | None, text: str) -> bool:
    return bool(words and folded(words) in text and _pattern(words).search(text))


def _pattern(*words: str) -> re.Pattern[str]:
    def whole(each: str) -> str:
        # 15 is not in 15.99 or 3:15.
        ahead = r"(?<!\d[.,:])" if each[0].isdigit() else ""
        behind = r"(?![.,:]\d)" if each[-1].isdigit() else ""
        ahead += rf"(?<!{LETTER})" if re.match(LETTER, each[0]) else ""
        behind += rf"(?!{LETTER})" if re.match(LETTER, each[-1]) else ""
        return ahead + re.escape(folded(each)) + behind

    return re.compile("|".join(map(whole, words)))


def _swapped(text: str, swaps: dict[str, str]) -> str:
    """Replaces words all at once, so that two names can change places. They may also start a sentence."""
    capitals = {old[0].upper() + old[1:]: new[:1].upper() + new[1:] for old, new in swaps.items()}
    comparable = folded(text)
    present = {folded(old): new for old, new in (capitals | swaps).items() if folded(old) in comparable}
    if not present:
        return text
    for found in reversed(list(_pattern(*sorted(present, key=len, reverse=True)).finditer(comparable))):
        text = text[: found.start()] + present[found[0]] + text[found.end() :]
    return " ".join(text.split())
