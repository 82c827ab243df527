"""Meetings with reference summaries, and scores for minutes.

A meeting is a JSON file with `language`, `segments` (`speaker`, `text`, optionally `start` and `end` in seconds) and
`reference`: `summary`, and optionally `decisions` and `actions`, each with `text` and `evidence` (segment indexes).
With no summary it has `reversed` too, and an item has `subject` (words that show what it is about) and `owner`.
"""

import json
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import snowballstemmer

from nightscribe.schemas.summary import Item, Summary
from nightscribe.schemas.transcript import Segment, Transcript

MOST_WORDS, MOST_CHARACTERS = 250, 400
MOST_PICKS, CITATIONS_COUNTED, NEAR_SEGMENTS = 10, 3, 2
UNTIMED_SEGMENT_SECONDS = 8


@dataclass(frozen=True)
class Meeting:
    name: str
    language: str
    segments: list[dict]
    reference: dict

    def transcript(self, with_speakers: bool = False, with_punctuation: bool = True) -> Transcript:
        segments = [
            Segment(
                id=index,
                start_ms=round(1000 * each.get("start", index * UNTIMED_SEGMENT_SECONDS)),
                end_ms=round(1000 * each.get("end", (index + 1) * UNTIMED_SEGMENT_SECONDS)),
                text=each["text"] if with_punctuation else re.sub(r"[^\w\s]", "", each["text"]),
                speaker=str(each["speaker"]) if with_speakers else None,
            )
            for index, each in enumerate(self.segments)
        ]
        return Transcript(language=self.language, segments=segments)


def read_meetings(folder: Path) -> list[Meeting]:
    found = {path.stem: json.loads(path.read_bytes()) for path in sorted(folder.glob("*.json"))}
    if not found:
        raise SystemExit(f"{folder} holds no meetings. bench/meetings.py gives their format.")
    return [Meeting(name, each["language"], each["segments"], each["reference"]) for name, each in found.items()]


def rouge(summary: Summary, meeting: Meeting) -> tuple[float, float]:
    """ROUGE-1 and -2 F1 of the start of the minutes: Porter stems with stop words, or Chinese characters."""
    text = " ".join(item.text for item in [*summary.overview, *summary.topics, *summary.actions, *summary.decisions])
    ours = _units(text, meeting.language)[: MOST_CHARACTERS if meeting.language == "zh" else MOST_WORDS]
    theirs = _units(meeting.reference["summary"], meeting.language)

    def f1(size: int) -> float:
        first, second = (
            Counter(tuple(units[at : at + size]) for at in range(len(units) - size + 1)) for units in (ours, theirs)
        )
        return 200 * (first & second).total() / (first.total() + second.total())

    return f1(1), f1(2)


def count_picks(picks: list[Item], wanted: list[dict]) -> Counter[str]:
    def hits(pick: Item, item: dict) -> bool:
        return any(
            abs(cited - at) <= NEAR_SEGMENTS
            for cited in pick.segment_ids[:CITATIONS_COUNTED]
            for at in item["evidence"]
        )

    picks = picks[:MOST_PICKS]
    return Counter(
        picked=len(picks),
        right=sum(any(hits(pick, item) for item in wanted) for pick in picks),
        wanted=len(wanted),
        found=sum(any(hits(pick, item) for pick in picks) for item in wanted),
    )


def precision_recall_f1(counts: Counter[str]) -> tuple[float, float, float]:
    precision, recall = (
        100 * counts["right"] / max(counts["picked"], 1),
        100 * counts["found"] / max(counts["wanted"], 1),
    )
    return precision, recall, 2 * precision * recall / (precision + recall or 1)


def _units(text: str, language: str) -> list[str]:
    if language == "zh":
        return re.findall(r"[^\W_]", text.lower())
    return [_porter(word) for word in re.findall(r"[a-z0-9]+", text.lower())]


@cache
def _porter(word: str) -> str:
    return snowballstemmer.stemmer("porter").stemWord(word) if len(word) > 3 else word


def count_exactly(picks: list[Item], wanted: list[dict]) -> Counter[str]:
    """For references with subjects. A pick must be within one segment, and each item counts once."""
    counts, left = Counter(picked=len(picks), wanted=len(wanted)), list(wanted)
    for pick in picks:
        distances = [
            min(abs(cited - at) for cited in pick.segment_ids[:CITATIONS_COUNTED] for at in item["evidence"])
            for item in left
        ]
        if min(distances, default=2) <= 1:
            item = left.pop(distances.index(min(distances)))
            counts.update(right=1, found=1, subjects=any(word.lower() in pick.text.lower() for word in item["subject"]))
            counts.update({"owned": 1, "owners": pick.owner == item["owner"]} if item.get("owner") else {})
    return counts
