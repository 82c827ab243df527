"""Write real meetings in each program's shape, and read them back: how many turns are right, and at what cost.

python bench/importing.py MEETINGS... [--hours 1 10]
"""

import argparse
import json
import tempfile
import time
import tracemalloc
from collections import Counter
from itertools import cycle
from pathlib import Path

from shapes import SHAPES, Meeting, Said, Shape

from nightscribe.stages.importing.reading.read import read_file
from nightscribe.stages.text.terms import length_in_words

WORDS_A_SECOND = 2.5


def timed(segments: list[dict[str, str]], seconds: float | None = None) -> Meeting:
    """With seconds, the segments repeat until they fill them."""
    meeting, now = [], 0
    for each in cycle(segments) if seconds else segments:
        if seconds and now >= seconds:
            break
        if text := " ".join(each["text"].split()):
            meeting.append(Said(now, each["speaker"] or "Nobody Known", text))
            now += 1 + int(length_in_words(text) / WORDS_A_SECOND)
    return meeting


def saved(meeting: Meeting, shape: Shape, folder: Path) -> Path:
    content, path = shape.write(meeting), folder / f"meeting{shape.suffix}"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def report_accuracy(meetings: list[Meeting], folder: Path) -> None:
    for name, shape in SHAPES.items():
        if not shape.has_names:
            continue
        wrong: Counter[tuple[str, str]] = Counter()
        for meeting in meetings:
            segments = read_file(saved(meeting, shape, folder), None, lambda _: None).transcript.segments
            read = Counter(((each.speaker or "").casefold(), each.text) for each in segments)
            wrong += Counter((each.speaker.casefold(), each.text) for each in meeting) - read
        print(f"{name:20} {wrong.total()} of {sum(map(len, meetings))} turns differ", str(list(wrong)[:3])[:200])


def report_cost(meeting: Meeting, hours: float, folder: Path) -> None:
    costs = {}
    for name, shape in SHAPES.items():
        path, start = saved(meeting, shape, folder), time.process_time()
        read_file(path, None, lambda _: None)
        seconds = time.process_time() - start
        tracemalloc.start()
        read_file(path, None, lambda _: None)
        costs[name] = (round(seconds, 2), tracemalloc.get_traced_memory()[1] // 10**6)
        tracemalloc.stop()
    slowest, largest = (max(costs, key=lambda name: costs[name][column]) for column in (0, 1))
    print(
        f"{hours:g} h, {len(meeting)} turns: at most {costs[slowest][0]} CPU s ({slowest}), "
        f"{costs[largest][1]} MB ({largest})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meetings", nargs="+", type=Path, help="JSON files with segments")
    parser.add_argument("--hours", nargs="*", type=float, help="time the reading at these lengths instead")
    arguments = parser.parse_args()
    meetings = [json.loads(path.read_bytes())["segments"] for path in arguments.meetings]
    with tempfile.TemporaryDirectory() as folder:
        if not arguments.hours:
            report_accuracy(list(map(timed, meetings)), Path(folder))
        for hours in arguments.hours or []:
            report_cost(timed(meetings[0], 3600 * hours), hours, Path(folder))


if __name__ == "__main__":
    main()
