"""Speakers whose names stand before their words, as in "Ann: Good morning."."""

import re
from collections import Counter

from ...schemas.transcript import Segment
from ..text.terms import STOP_WORDS, length_in_words

# A display name may be anything, a phone number too.
PREFIX = re.compile(r"(?:>> ?|- )?(?:\[([^\[\]\n]{1,80})\]:?|([^:：\n]{1,80}?)(?: \(\?\))?(?::\s|：))\s*(?=\S)")
NOT_SPEAKERS = {
    *("action", "action item", "decision", "agreed", "todo", "note", "agenda", "date", "subject", "question"),
    *("music", "applause", "laughter", "inaudible", "决定", "決定"),
}
LONGEST_NAME_WORDS = 7
# Where this share of the segments has a label, the program that wrote them gives each one its own.
ALWAYS_LABELLED_SHARE = 0.8


def is_name(label: str) -> bool:
    """Whether a label is a name, and not the start of a sentence. Small words such as "van der" may be in it."""
    has_grammar = any(word in STOP_WORDS for word in label.split()[1:]) or re.search(
        r"[!?<>。，！？的是了]|\w{4}\.$", label
    )
    return not has_grammar and length_in_words(label) <= LONGEST_NAME_WORDS and label.lower() not in NOT_SPEAKERS


def with_speakers(segments: list[Segment], are_cues: bool) -> list[Segment]:
    """A sentence may hold a colon too, so a label must recur, or most segments must have one."""
    if any(segment.speaker for segment in segments):
        return segments
    found = [PREFIX.match(segment.text) for segment in segments]
    labels = [(match[1] or match[2]).strip() if match else "" for match in found]
    labels = ["" if label.lower() in NOT_SPEAKERS else label for label in labels]
    counts = Counter(filter(None, labels))
    names = {label for label in counts if is_name(label)}
    share = sum(counts[name] for name in names) / max(1, len(segments))
    is_usual = share > 1 / 2 or sum(counts[name] > 1 for name in names) > 1
    is_always = are_cues and is_usual and counts.total() >= ALWAYS_LABELLED_SHARE * len(segments)
    named, speaker = [], None
    for segment, label, match in zip(segments, labels, found, strict=True):
        if match and label and (is_always or counts[label] > 1 or (is_usual and label in names)):
            speaker, segment = label, segment.model_copy(update={"text": segment.text[match.end() :]})
        elif label or is_always:  # It may be someone whose label we can't read.
            speaker = None
        named.append(segment.model_copy(update={"speaker": speaker}))
    return named
