"""Carry minutes over to a corrected transcript. That takes no model, and no other line changes under the reviewer."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from ...schemas.summary import Cited, Item, Summary
from ...schemas.transcript import Segment, Transcript
from ..minutes.pick.spans import PROMISE
from ..minutes.summarize import with_doubts
from ..text.chinese import folded
from ..text.fillers import without_fillers
from ..text.terms import plain, terms
from ..text.words import ends_sentence, is_unspaced, join_texts
from .transcript import LETTER

MOST_NAMED, MOST_FILLERS = 3, 4
TOKEN = re.compile(rf"\s*(?:{LETTER}+|\S)")
Pair = tuple[Segment, Segment]
"""A segment before and after."""


def carried(summary: Summary, before: Transcript, after: Transcript) -> tuple[Summary, list[str]]:
    """It goes by what differs between the two, so it also takes a correction back. It also returns what to tell."""
    pairs = {old.id: (old, new) for old, new in zip(before.segments, after.segments, strict=True)}
    names, to_check = _new_names(list(pairs.values())), []
    gone = _gone(list(pairs.values()), " ".join(filter(None, [summary.title, *(each.owner for each in summary.items)])))

    def cited_by(line: Cited) -> list[Pair]:
        return [pairs[number] for number in sorted(line.segment_ids) if number in pairs]

    def carry(item: Item) -> Item:
        cited = cited_by(item)
        # Nobody says "Speaker 2", but May is also a month.
        said = folded(join_texts(old.text for old, _ in cited))
        swaps = {old: new for old, new in names.items() if not _is_in(old, said)}
        swaps |= _gone(cited, f"{item.text} {item.owner} {item.original}")

        def reworded(line: Cited) -> str:
            return _merged(line.text, cited_by(line)) if item.is_quotation else _swapped(line.text, swaps)

        text, due = reworded(item), item.due and _merged(item.due, cited, may_grow=False)
        is_corrected = any(old.text != new.text for old, new in cited)
        holds_old_name = any(old.speaker != new.speaker and _is_in(old.speaker, folded(text)) for old, new in cited)
        is_due_unsure = item.due and not (due and due == _merged(item.due, cited))
        if not text or is_due_unsure or (not item.is_quotation and (is_corrected or holds_old_name)):
            to_check.append(text or item.text)
        changes = {
            "text": text or item.text,
            "replaces": [old.model_copy(update={"text": reworded(old) or old.text}) for old in item.replaces],
            "original": item.original and _swapped(item.original, swaps),
            "due": due or None,
            "owner": _owner(item, item in summary.actions, pairs, names | gone | swaps),
        }
        return item.model_copy(update=changes)

    # Once words were cut from the title, no undo could tell where they stood.
    title = summary.title and _swapped(summary.title, {old: new for old, new in gone.items() if new})
    summary = with_doubts(summary.with_items(carry).model_copy(update={"title": title}), after)
    notes = [f"Check this line of the minutes against the change: {text}" for text in to_check[:MOST_NAMED]]
    notes += [f"{len(to_check) - MOST_NAMED} more lines rest on changed words."] * (len(to_check) > MOST_NAMED)
    if removed := [old for old, new in gone.items() if not new and _is_in(old, folded(title or ""))]:
        notes.append(f"The title still holds “{removed[0]}”.")
    return summary, notes


def _new_names(pairs: Sequence[Pair]) -> dict[str, str]:
    """Of those who no longer speak under their old one."""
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
    if own and not any(_pattern(item.owner).search(folded(old.text)) for old, _ in cited):
        return own[0]
    return _swapped(item.owner, swaps) or None


def _differences(old: Segment, new: Segment) -> Iterator[tuple[list[str], int, int, list[str]]]:
    """The old tokens, a stretch of them, and the tokens that take its place."""
    if old.text != new.text:
        before, after = (TOKEN.findall(" " * (not is_unspaced(text[:1])) + text) for text in (old.text, new.text))
        for kind, start, stop, *place in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
            if kind != "equal":
                yield before, start, stop, after[slice(*place)]


def _merged(quotation: str, cited: Sequence[Pair], may_grow: bool = True) -> str:
    """A quotation is its passage less fillers, so each of its words has a place there, and changes with that place."""
    if all(old.text == new.text for old, new in cited):
        return quotation

    def keys(text: str) -> list[str]:
        return [token.strip().casefold() for token in TOKEN.findall(folded(text))]

    said = [(old.id, at, key) for old, _ in cited for at, key in enumerate(keys(old.text))]
    alike = SequenceMatcher(None, [key for *_, key in said], keys(quotation), autojunk=False).get_matching_blocks()
    places = {said[block.a + step][:2]: block.b + step for block in alike for step in range(block.size)}
    tokens = TOKEN.findall(" " * (not is_unspaced(quotation[:1])) + quotation)
    for old, new in cited:
        for before, start, stop, added in _differences(old, new):
            if own := [places[old.id, at] for at in range(start, stop) if (old.id, at) in places]:
                tokens[own[0] : own[-1] + 1] = ["".join(added), *[""] * (own[-1] - own[0])]
            elif without_fillers(words := "".join(added), old.language):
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
    return "".join(tokens).strip()


def _sentence_around(tokens: list[str], start: int, stop: int) -> tuple[list[int], list[int]]:
    """The nearest places before and after a stretch, within its sentence."""
    ends = [at + 1 for at, token in enumerate(tokens[:-1]) if ends_sentence(token)]
    first, last = max([0, *(at for at in ends if at <= start)]), min([len(tokens), *(at for at in ends if at > stop)])
    return list(reversed(range(first, start)))[:MOST_FILLERS], list(range(stop, last))[:MOST_FILLERS]


def _gone(pairs: Sequence[Pair], text: str) -> dict[str, str]:
    """Words of the text that these segments no longer hold, each with what stands in its place."""
    swaps, comparable = {}, folded(text).lower()
    for old, new in pairs:
        for before, start, stop, added in _differences(old, new):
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
        starts, ends = (bool(re.match(LETTER, edge)) for edge in (each[0], each[-1]))
        # 15 is not in 15.99 or 3:15.
        ahead = rf"(?<!{LETTER})" * starts + r"(?<!\d[.,:])" * each[0].isdigit()
        return ahead + re.escape(folded(each)) + rf"(?!{LETTER})" * ends + r"(?![.,:]\d)" * each[-1].isdigit()

    return re.compile("|".join(map(whole, words)))


def _swapped(text: str, swaps: dict[str, str]) -> str:
    """All at once, so that two names can change places. Words may also start a sentence."""
    capitals = {old[0].upper() + old[1:]: new[:1].upper() + new[1:] for old, new in swaps.items()}
    comparable = folded(text)
    present = {folded(old): new for old, new in (capitals | swaps).items() if folded(old) in comparable}
    for found in reversed(list(_pattern(*sorted(present, key=len, reverse=True)).finditer(comparable)) * bool(present)):
        text = text[: found.start()] + present[found[0]] + text[found.end() :]
    return " ".join(text.split())
