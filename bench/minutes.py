"""Score the minutes of whichever summarizer the settings name, against references.

Meetings with a reference summary are given with no speakers.

Example: NIGHTSCRIBE_SUMMARIZER=ollama NIGHTSCRIBE_SUMMARIZER_MODEL=qwen3:8b python bench/minutes.py meetings/ami
meetings.py gives the format of a folder's files.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from itertools import cycle
from pathlib import Path
from statistics import fmean

from harness import NIGHTSCRIBE, Measured, measure, print_header, print_row
from meetings import Meeting, count_exactly, count_picks, precision_recall_f1, read_meetings, rouge

from nightscribe.schemas.settings import Settings
from nightscribe.schemas.transcript import Transcript
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.minutes.pick.learned import SHIPPED
from nightscribe.stages.minutes.summarize import summarize
from nightscribe.stages.store.records import to_json


def score_items(meetings: list[Meeting], settings: Settings, left_out: Path | None) -> None:
    """Each language apart, then all."""
    counts: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for meeting in meetings:
        weights = left_out / f"{meeting.name}.npz" if left_out else SHIPPED
        summary = summarize(meeting.transcript(with_speakers=True), settings, weights=weights)
        void = {at for item in meeting.reference["reversed"] for at in item["evidence"]}
        for own in (counts[meeting.language[:2]], counts["~all"]):
            for name in ("actions", "decisions"):
                own[name].update(count_exactly(getattr(summary, name), meeting.reference[name]))
            is_standing = any(each.segment_ids[0] in void for each in summary.decisions)
            own["all"].update(standing=int(is_standing), meetings=1)
    print_header(
        "language",
        "actions P / R / F1",
        "decisions P / R / F1",
        "name their subject",
        "owners right",
        "reversed, yet standing",
    )
    for language, own in sorted(counts.items()):
        both = own["actions"] + own["decisions"] + own["all"]
        scores = [" / ".join(f"{v:.0f}" for v in precision_recall_f1(own[name])) for name in ("actions", "decisions")]
        shares = (("subjects", "right"), ("owners", "owned"), ("standing", "meetings"))
        print_row([language.strip("~"), *scores, *(f"{both[part]} of {both[whole]}" for part, whole in shares)])


def score(label: str, meetings: list[Meeting], settings: Settings, with_punctuation: bool) -> None:
    summaries = [summarize(meeting.transcript(with_punctuation=with_punctuation), settings) for meeting in meetings]
    rouges = [rouge(summary, meeting) for summary, meeting in zip(summaries, meetings, strict=True)]
    lists = []
    for name in ("actions", "decisions"):
        pairs = zip(summaries, meetings, strict=True)
        counts = sum(
            (count_picks(getattr(summary, name), each.reference.get(name, [])) for summary, each in pairs), Counter()
        )
        scores = " / ".join(f"{value:.1f}" for value in precision_recall_f1(counts))
        lists.append(f"{counts['picked']} picked" + (f": {scores}" if counts["wanted"] else ""))
    failures = [
        sum(len(summary.unverified) for summary in summaries),
        sum(bool(each.fallback_reason) for each in summaries),
    ]
    print_row([label, " / ".join(f"{fmean(column):.1f}" for column in zip(*rouges, strict=True)), *lists, *failures])


def timed(meetings: list[Meeting], hours: float) -> Measured:
    """The whole command, on the meetings back to back."""
    segments, offset, length_ms = [], 0, hours * 3_600_000
    for transcript in cycle(meeting.transcript() for meeting in meetings):
        for segment in transcript.segments:
            times = {"start_ms": offset + segment.start_ms, "end_ms": offset + segment.end_ms}
            if times["start_ms"] < length_ms:
                segments.append(segment.model_copy(update={"id": len(segments), **times}))
        if (offset := offset + transcript.segments[-1].end_ms) >= length_ms:
            break
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "transcript.json")
        path.write_bytes(to_json(Transcript(language=meetings[0].language, segments=segments)))
        measured = measure([*NIGHTSCRIBE, "summarize", path], {"NIGHTSCRIBE_HOME": str(Path(folder, "home"))})
    if measured.code:
        raise SystemExit(f"nightscribe summarize exited with {measured.code}")
    return measured


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--hours", nargs="+", type=float, default=[], help="instead, time meetings of these lengths")
    parser.add_argument("--left-out", type=Path, help="the weights from training/train.py --leave-out")
    parser.add_argument("--language", default="", help="only meetings in this language")
    arguments, settings = parser.parse_args(), load_settings()
    for folder in arguments.folders:
        meetings = [each for each in read_meetings(folder) if each.language.startswith(arguments.language)]
        if arguments.hours:
            print_header(folder.name, "seconds", "CPU seconds", "MB")
            for hours in arguments.hours:
                took = timed(meetings, hours)
                print_row([f"{hours:g} h", f"{took.seconds:.1f}", f"{took.cpu_seconds:.1f}", took.peak_megabytes])
        elif "summary" in meetings[0].reference:
            print_header(
                "meetings", "ROUGE-1 / 2", "actions P / R / F1", "decisions P / R / F1", "unverified", "fallbacks"
            )
            score(folder.name, meetings, settings, with_punctuation=True)
            if meetings[0].language == "zh":
                score(f"{folder.name}, no punctuation", meetings, settings, with_punctuation=False)
        else:
            score_items(meetings, settings, arguments.left_out)


if __name__ == "__main__":
    main()
