"""Time `nightscribe search`, whole process, over many hour-long meetings made from real transcripts.

Example: python bench/search.py meetings/ami meetings/vcsum --result results/any-meeting-1a2b3c4d
Each meeting is an hour of one folder's sentences, from a random start. --result gives a run.json to copy.
"""

import argparse
import random
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from harness import NIGHTSCRIBE, measure, print_header, print_row
from meetings import read_meetings

from nightscribe.schemas.run import Run
from nightscribe.schemas.transcript import Segment, Transcript
from nightscribe.stages.grounding.terms import length_in_words
from nightscribe.stages.store.records import read_record, to_json

HOUR_MS, WORD_MS = 3_600_000, 380
REPEATS = 5
QUERIES = [
    ["the"],
    ["budget"],
    ["speech", "recognition"],
    ["的"],
    ["我们"],
    ["數據"],
    ["the", "--speaker", "2"],
    ["zebra"],
]


def an_hour(sentences: list[dict], language: str, chance: random.Random) -> Transcript:
    segments, now, start = [], 0, chance.randrange(len(sentences))
    while now < HOUR_MS:
        text, number = sentences[(start + len(segments)) % len(sentences)]["text"], len(segments)
        end = now + round(WORD_MS * max(1, length_in_words(text)))
        segments.append(Segment(id=number, start_ms=now, end_ms=end, text=text, speaker=f"Speaker {number % 4 + 1}"))
        now = end
    return Transcript(language=language, duration_ms=now, segments=segments)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--result", type=Path, required=True)
    parser.add_argument("--meetings", type=int, default=1000)
    arguments, chance = parser.parse_args(), random.Random(0)
    run = read_record(arguments.result / "run.json", Run)
    sets = [
        ([sentence for meeting in meetings for sentence in meeting.segments], meetings[0].language)
        for meetings in map(read_meetings, arguments.folders)
    ]
    with tempfile.TemporaryDirectory() as scratch:
        output, environment = Path(scratch, "output"), {"NIGHTSCRIBE_HOME": f"{scratch}/home"}
        for number in range(arguments.meetings):
            (folder := output / f"meeting-{number}").mkdir(parents=True)
            day = (datetime(2023, 1, 1) + timedelta(number)).isoformat()
            source = run.source.model_copy(update={"path": folder.name, "recorded_at": day})
            (folder / "run.json").write_bytes(to_json(run.model_copy(update={"source": source})))
            (folder / "transcript.json").write_bytes(to_json(an_hour(*sets[number % len(sets)], chance)))

        def seconds(query: list[str]) -> float:
            measured = measure([*NIGHTSCRIBE, "search", *query, "-o", output], environment)
            if measured.code:
                raise SystemExit(f"nightscribe search exited with {measured.code}")
            return measured.seconds

        first, [cache] = seconds(["first"]), Path(scratch).glob("home/search/*.sqlite")
        print(f"Building the cache: {first:.0f} s, {cache.stat().st_size // 10**6} MB")
        print_header("query", f"seconds, range of {REPEATS}")
        for query in QUERIES:
            times = [seconds(query) for _ in range(REPEATS)]
            print_row([" ".join(query), f"{min(times):.2f}–{max(times):.2f}"])


if __name__ == "__main__":
    main()
