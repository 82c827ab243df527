"""Time the minutes of whichever summarizer the settings name. reading.py says how good they are.

Example: python bench/minutes.py meetings/icsi --hours 1 5
meetings.py gives the format of a folder's files.
"""

import argparse
import tempfile
from itertools import cycle
from pathlib import Path

from harness import NIGHTSCRIBE, Measured, measure, print_header, print_row
from meetings import Meeting, read_meetings

from nightscribe.schemas.transcript import Transcript
from nightscribe.stages.store.records import to_json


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
    parser.add_argument("--hours", nargs="+", type=float, default=[1])
    arguments = parser.parse_args()
    for folder in arguments.folders:
        print_header(folder.name, "seconds", "CPU seconds", "MB")
        for hours in arguments.hours:
            took = timed(read_meetings(folder), hours)
            print_row([f"{hours:g} h", f"{took.seconds:.1f}", f"{took.cpu_seconds:.1f}", took.peak_megabytes])


if __name__ == "__main__":
    main()
