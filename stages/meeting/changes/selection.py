"""Words that the user has selected in the page, and the replacements that change exactly those."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from pydantic import BaseModel, ConfigDict, Field

from ....schemas.errors import UsageError
from ....schemas.log import Replacement
from ....schemas.transcript import Segment, Transcript
from ...replay.corrections import replaced
from ...text.words import LETTER, WIDE_MARKS, join_texts
from .passages import PASSAGE_GONE, places_of, with_ids

TOKEN = re.compile(rf"\s*(?:{LETTER}+(?:['’]{LETTER}+)*|\S)")
CLOSING_MARKS = re.compile(f"[,.!?;:{WIDE_MARKS}]+")


class Selected(BaseModel):
    """The part of a selection that lies in one segment, counted in characters."""

    model_config = ConfigDict(frozen=True, extra="forbid")
    id: int
    start: int = Field(ge=0)
    stop: int = Field(ge=0)


def selected_segments(selection: Sequence[Selected], transcript: Transcript) -> list[Segment]:
    segments = with_ids(transcript, [part.id for part in selection])
    if not all(each.text[part.start : part.stop].strip() for part, each in zip(selection, segments, strict=True)):
        raise UsageError(PASSAGE_GONE)
    return segments


def selected_texts(selection: Sequence[Selected], transcript: Transcript) -> list[str]:
    segments = selected_segments(selection, transcript)
    return [each.text[part.start : part.stop] for part, each in zip(selection, segments, strict=True)]


def replacements_of(selection: Sequence[Selected], new: str, transcript: Transcript) -> list[Replacement]:
    """One for each segment that changes."""
    segments, last = selected_segments(selection, transcript), selection[-1]
    if new and (marks := CLOSING_MARKS.match(segments[-1].text, last.stop)):  # They follow the last new word.
        selection, new = [*selection[:-1], last.model_copy(update={"stop": marks.end()})], new + marks[0]
    shares = _shared(selected_texts(selection, transcript), new)
    return [
        _exactly(segment, wanted, transcript)
        for part, segment, share in zip(selection, segments, shares, strict=True)
        if (wanted := _with_words(segment.text, part, share)) != segment.text
    ]


def bare_words(selection: Sequence[Selected], new: str, transcript: Transcript) -> tuple[str, str]:
    """The selected and the new words without the marks at the selection's edges, which other places don't have."""
    old = join_texts(selected_texts(selection, transcript))
    found = re.fullmatch(r"(\W*)(\w(?:.*\w)?)(\W*)", old, re.DOTALL)
    return (found[2], new.removeprefix(found[1]).removesuffix(found[3])) if found else (old, new)


def _shared(parts: list[str], new: str) -> list[str]:
    """Shares the new text among the segments. A word stays with its segment, and so with its speaker and time."""
    old = [(index, token.strip()) for index, part in enumerate(parts) for token in TOKEN.findall(part)]
    tokens, shares = TOKEN.findall(new), [""] * len(parts)
    matcher = SequenceMatcher(None, [word.lower() for _, word in old], [t.strip().lower() for t in tokens], False)
    at = 0
    for kind, start, stop, first, last in matcher.get_opcodes():
        for step, token in enumerate(tokens[first:last]):
            if kind != "insert" and not CLOSING_MARKS.match(token):
                at = start + step * (stop - start) // (last - first)
            shares[old[at][0]] += token
    return [share.strip() for share in shares]


def _with_words(text: str, part: Selected, words: str) -> str:
    """Removed words leave no double space, and no mark that has lost its sentence."""
    before, after = text[: part.start], text[part.stop :]
    if not words and re.match(r"[\s,.!?;:]|$", after):
        before = before.rstrip()
    if not words and not re.search(r"\w", before) and (marks := CLOSING_MARKS.match(after)):
        after = after[marks.end() :]
    return (before + words + after).strip()


def _exactly(segment: Segment, wanted: str, transcript: Transcript) -> Replacement:
    """Takes neighbours along until nothing else changes. Unlike a position, words fit again in a new run."""
    old, new = TOKEN.findall(segment.text), TOKEN.findall(wanted)
    ahead = _in_common(old, new)
    behind = _in_common(old[ahead:][::-1], new[ahead:][::-1])
    places = places_of([segment], transcript)
    while True:
        words = ["".join(tokens[ahead : len(tokens) - behind]).strip() for tokens in (old, new)]
        change = Replacement(old=words[0], new=words[1], places=places)
        # One character is no word. A removal for good would replace it inside other words.
        is_a_word = len(re.findall(r"\w", change.old)) > 1
        if not (ahead or behind) or (is_a_word and replaced(change, segment).text == wanted):
            return change
        ahead, behind = max(0, ahead - 1), max(0, behind - 1)


def _in_common(first: list[str], second: list[str]) -> int:
    """How many tokens they start with alike."""
    differing = (at for at, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differing, min(len(first), len(second)))
