"""Silent loss: the share of words said that lie in a deleted run of four or more, with no doubt or gap over it.

Example: python bench/silent_loss.py recordings/en-meeting.ref.json --mixes recordings 100 112
"""

import argparse
import json
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import jiwer
from harness import print_header, print_row, transcribe
from mixes import make_mix
from scoring import spoken_text, units

SHORTEST_RUN = 4
# A word's time is its share of its turn, which is about this exact.
SLACK_SECONDS = 1


@dataclass(frozen=True)
class Said:
    text: str
    seconds: float
    speaker: str
    is_overlapped: bool


def words_said(reference: dict) -> list[Said]:
    said, turns = [], sorted(reference["turns"], key=lambda turn: turn["start"])
    for turn in turns:
        words = units(turn["text"], reference["language"])
        for index, word in enumerate(words):
            at = turn["start"] + (turn["end"] - turn["start"]) * (index + 0.5) / len(words)
            is_overlapped = any(other is not turn and other["start"] < at < other["end"] for other in turns)
            said.append(Said(word, at, turn.get("speaker", ""), is_overlapped))
    return said


def score(reference: dict, transcript: dict) -> tuple[Counter[str], list[list[Said]]]:
    """Counts, and the runs that were lost in silence."""
    said, heard = words_said(reference), units(spoken_text(transcript), reference["language"])
    marked = [(each["start_ms"] / 1000, each["end_ms"] / 1000) for each in transcript["doubts"] + transcript["gaps"]]
    counts, lost = Counter(words=len(said), alone=sum(not word.is_overlapped for word in said)), []
    counts.update(f"{word.speaker} words" for word in said)
    counts.update(doubt_ms=round(1000 * sum(end - start for start, end in marked)), ms=transcript["duration_ms"])
    for part in jiwer.process_words(" ".join(word.text for word in said), " ".join(heard)).alignments[0]:
        words = said[part.ref_start_idx : part.ref_end_idx]
        if part.type != "equal":
            errors = len(words) or part.hyp_end_idx - part.hyp_start_idx
            counts["errors"] += errors
            counts.update(f"{word.speaker} errors" for word in words or [said[part.ref_start_idx - 1]] * errors)
        if part.type == "delete" and len(words) >= SHORTEST_RUN:
            unmarked = [
                word
                for word in words
                if not any(start - SLACK_SECONDS <= word.seconds <= end + SLACK_SECONDS for start, end in marked)
            ]
            counts.update(lost=len(unmarked), lost_alone=sum(not word.is_overlapped for word in unmarked))
            lost += [unmarked] if unmarked else []
    return counts, lost


def row(name: str, counts: Counter[str]) -> list[object]:
    def share(part: str, whole: str, digits: int = 1) -> str:
        return f"{100 * counts[part] / counts[whole]:.{digits}f}" if counts[whole] else ""

    return [
        *(name, counts["words"], share("errors", "words")),
        *(share(f"{speaker} errors", f"{speaker} words") for speaker in ("loud", "quiet")),
        *(share("lost", "words", 2), share("lost_alone", "alone", 2), share("doubt_ms", "ms")),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("references", type=Path, nargs="*")
    parser.add_argument("--mixes", nargs=3, metavar=("RECORDINGS", "FIRST_SEED", "STOP_SEED"))
    parser.add_argument("--model", default="auto")
    arguments, total = parser.parse_args(), Counter()
    print_header("recording", "words", "errors %", "loud", "quiet", "silent loss %", "outside overlap", "in doubt %")
    with tempfile.TemporaryDirectory() as folder:
        speech, *seeds = arguments.mixes or ["", 0, 0]
        mixes = [make_mix(Path(speech), seed, Path(folder)) for seed in range(*map(int, seeds))]
        for path in arguments.references + mixes:
            reference = json.loads(path.read_bytes())
            audio, flags = path.with_name(reference["audio"]), ["--language", reference["language"]]
            result = transcribe(audio, Path(folder, audio.stem), "--model", arguments.model, *flags)
            counts = score(reference, result.transcript)[0]
            total += counts if path in mixes else Counter()
            print_row(row(audio.stem, counts))
    if mixes:
        print_row(row("all mixes", total))


if __name__ == "__main__":
    main()
