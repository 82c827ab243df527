"""Apply the user's corrections to a transcript."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from ...schemas.base import span
from ...schemas.log import Attribution, Check, Correction, Erasure, Place, Renaming, Replacement
from ...schemas.message import Message
from ...schemas.transcript import CACHED_SEGMENTS, CORRECTED, Segment, Transcript, Word
from ..text.chinese import folded
from ..text.printing import clock
from ..text.words import LETTER, WORD, ends_sentence, timed_evenly
from .checking import checked
from .naming import attributed, renamed, with_matched_names, without_matched_names

REMOVED = Message("(removed for good)")


def corrected(transcript: Transcript, corrections: Sequence[Correction]) -> tuple[Transcript, list[int]]:
    """Returns the corrected transcript, and how many spoken segments each correction changed."""
    transcript, counts = without_matched_names(transcript), []
    for correction in corrections:
        if isinstance(correction, Erasure):  # It has changed the original itself.
            count = 0
        elif isinstance(correction, Renaming):
            transcript, count = renamed(correction, transcript)
        elif isinstance(correction, Check):
            transcript, count = checked(correction, transcript)
        else:
            transcript, count = _applied(correction, transcript)
        counts.append(count)
    return with_matched_names(transcript), counts


def corrected_text(text: str, corrections: Sequence[Correction]) -> str:
    """Corrects a text that has no place in the recording, such as a title or an owner that the user typed."""
    for each in corrections:
        if isinstance(each, Renaming):
            text = each.names.get(text, text)
        elif isinstance(each, Replacement) and not each.places:
            text = replaced(each, Segment(id=0, start_ms=0, end_ms=0, text=text)).text
    return text


def describe(correction: Correction) -> str:
    if isinstance(correction, Renaming):
        return ", ".join(f"{old} → {new}" for old, new in correction.names.items())
    places = [*(correction.places or []), *(correction.doubts if isinstance(correction, Check) else [])]
    times = [time for place in places for time in (place.start_ms, place.end_ms)]
    where = f"{clock(min(times))}–{clock(max(times))}" if times else Message("throughout")
    if isinstance(correction, Attribution):
        return Message("{} speaks {}", correction.speaker, where)
    if isinstance(correction, Check):
        return Message("checked {}", where)
    old = REMOVED if isinstance(correction, Erasure) else Message("“{}”", correction.old)
    return Message("{} → “{}” {}", old, correction.new, where)


def _applied(correction: Replacement | Attribution, transcript: Transcript) -> tuple[Transcript, int]:
    start_ms = min((place.start_ms for place in correction.places or []), default=0)
    end_ms = max((place.end_ms for place in correction.places or []), default=math.inf)
    exact = {(place.track, place.start_ms, place.end_ms) for place in correction.places or [] if place.alone}
    is_exact = exact and exact <= {(each.track, each.start_ms, each.end_ms) for each in transcript.segments}

    def apply(segment: Segment) -> Segment:
        if segment.end_ms < start_ms or segment.start_ms > end_ms:
            return segment
        if is_exact and (segment.track, segment.start_ms, segment.end_ms) not in exact:
            return segment
        if isinstance(correction, Replacement):
            return replaced(correction, segment)
        is_meant = _is_in(correction.places, segment, segment.track)
        return attributed(correction, segment, transcript) if is_meant else segment

    segments = list(map(apply, transcript.segments))
    pairs = zip(transcript.segments, segments, strict=True)
    count = sum(old is not new and old != new and new.duplicate_of is None for old, new in pairs)
    return transcript.model_copy(update={"segments": segments}), count


def _is_in(places: Sequence[Place] | None, item: Segment | Word, track: int) -> bool:
    return places is None or any(place.holds(item, track) for place in places)


@lru_cache(maxsize=1024)
def word_pattern(words: str) -> re.Pattern[str]:
    """Matches these words in folded text: whole, in any case and in either Chinese script."""
    pattern = r"\s+".join(map(re.escape, folded(words).split()))
    # "Don" is not in "don't", though "Ann" is in "Ann's".
    if re.match(LETTER, words):
        pattern = rf"(?<!{LETTER})(?<!{LETTER}['’]){pattern}"
    if re.search(f"{LETTER}$", words):
        pattern += rf"(?!{LETTER}|['’]t\b)"
    return re.compile(pattern, re.IGNORECASE)


def replaced(change: Replacement, segment: Segment) -> Segment:
    return _rewritten(change, segment) if word_pattern(change.old).search(folded(segment.text)) else segment


@lru_cache(CACHED_SEGMENTS)
def _rewritten(change: Replacement, segment: Segment) -> Segment:
    words = list(segment.words)
    if not segment.has_word_times:
        words = [Word(start_ms=segment.start_ms, end_ms=segment.end_ms, text=segment.text, flags=segment.flags)]
    text, ends = "".join(word.text for word in words), list(accumulate(len(word.text) for word in words))
    # Correcting "Ann" to "Ann Lee" leaves an "Ann Lee" that was heard right alone.
    right = [found.span() for found in re.finditer(re.escape(change.new), text)] if change.new else []
    edits: list[tuple[int, int, list[re.Match[str]]]] = []
    for found in word_pattern(change.old).finditer(folded(text)):
        first, last = (sum(end <= at for end in ends) for at in (found.start(), found.end() - 1))
        is_right = any(start <= found.start() and found.end() <= end for start, end in right)
        if not is_right and _is_in(change.places, words[first], segment.track):
            first, _, earlier = edits.pop() if edits and edits[-1][1] >= first else (first, last, [])
            edits.append((first, last, [*earlier, found]))
    if not edits:
        return segment
    for first, last, matches in reversed(edits):
        bounds = [ends[first - 1] if first else 0, *(at for found in matches for at in found.span()), ends[last]]
        parts = [text[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=True)]
        new = _joined(parts, _in_its_case(change, text, matches[0].start()))
        if not change.new and not re.search(r"\w", new):
            # What is left is a mark. It moves up to the word before, unless that has one, or there is none.
            new = new.strip() if first and words[first - 1].text[-1].isalnum() else ""
        time = span(words[first].start_ms, max(word.end_ms for word in words[first : last + 1]))
        words[first : last + 1] = timed_evenly(WORD.findall(new), time, [CORRECTED])
    flags = sorted({CORRECTED, *(flag for word in words for flag in word.flags)})
    text = "".join(word.text for word in words).strip()
    return segment.model_copy(update={"text": text, "words": words if segment.words else [], "flags": flags})


def _in_its_case(change: Replacement, text: str, at: int) -> str:
    """A word that is corrected throughout keeps the capital of each sentence that it starts."""
    is_plain = change.old[:1].islower() and change.new.partition(" ")[0].islower()
    starts_sentence = text[at].isupper() and (not text[:at].strip() or ends_sentence(text[:at].rstrip()))
    return change.new[0].upper() + change.new[1:] if is_plain and starts_sentence and not change.places else change.new


def _joined(parts: list[str], new: str) -> str:
    """Puts the new words between the parts. Where they are none, no stray space is left in their place."""
    joined = parts[0]
    for part in parts[1:]:
        is_stray = not new and joined.strip() and re.match(r"[\s,.!?;:]|$", part)
        joined = (joined.rstrip() if is_stray else joined) + new + part
    return joined
