"""Transcripts of meetings, with whatever references they have.

A meeting is a JSON file with `language`, `segments` (`speaker`, `text`, optionally `start` and `end` in seconds) and
`reference`. That may hold a `summary`, `topics` (each with its `first` segment), and `decisions` and `actions`, each
with `text` and `evidence` (segment indexes).
"""

import json
from dataclasses import dataclass
from pathlib import Path

from nightscribe.schemas.transcript import Segment, Transcript
from nightscribe.stages.text.terms import length_in_words

# For a meeting without times. Two Chinese characters count as a word.
WORDS_A_SECOND = 2.5


@dataclass(frozen=True)
class Meeting:
    name: str
    language: str
    segments: list[dict]
    reference: dict

    def transcript(self, with_speakers: bool = False) -> Transcript:
        segments, end = [], 0.0
        for index, each in enumerate(self.segments):
            start = each.get("start", end)
            end = each.get("end", start + max(1, length_in_words(each["text"])) / WORDS_A_SECOND)
            times = {"start_ms": round(1000 * start), "end_ms": round(1000 * end)}
            speaker = str(each["speaker"]) if with_speakers else None
            segments.append(Segment(id=index, text=each["text"], speaker=speaker, **times))
        return Transcript(language=self.language, segments=segments)


def read_meeting(path: Path) -> Meeting:
    found = json.loads(path.read_bytes())
    return Meeting(path.stem, found["language"], found["segments"], found.get("reference", {}))


def read_meetings(folder: Path) -> list[Meeting]:
    if not (found := [read_meeting(path) for path in sorted(folder.glob("*.json"))]):
        raise SystemExit(f"{folder} holds no meetings. bench/meetings.py gives their format.")
    return found
