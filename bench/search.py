"""Time `nightscribe search` and `ask`, whole process, over many hour-long meetings made from real transcripts.

Example: python bench/search.py meetings/ami meetings/vcsum --result results/any-meeting-1a2b3c4d
Each meeting is an hour of one folder's sentences, from a random start. --result gives a run.json to copy.
Vectors take seconds a meeting, so they are made and timed for --distinct meetings, and the others repeat those.
"""

import argparse
import random
import shutil
import sqlite3
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

from harness import NIGHTSCRIBE, Measured, measure, print_header, print_row
from meetings import read_meetings

from nightscribe.schemas.run import Run
from nightscribe.schemas.transcript import Segment, Transcript
from nightscribe.stages.archive.vectors import _place
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.store.records import read_record, to_json
from nightscribe.stages.text.terms import length_in_words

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
    ["人工智能发展"],
]
QUESTIONS = [
    "What did we decide about the speech recognition?",
    "How much may the remote control cost?",
    "人工智能对就业有什么影响？",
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
    parser.add_argument("--distinct", type=int, default=40)
    arguments, chance = parser.parse_args(), random.Random(0)
    run = read_record(arguments.result / "run.json", Run)
    sets = [
        ([sentence for meeting in meetings for sentence in meeting.segments], meetings[0].language)
        for meetings in map(read_meetings, arguments.folders)
    ]
    hours = [to_json(an_hour(*sets[number % len(sets)], chance)) for number in range(arguments.distinct)]
    with tempfile.TemporaryDirectory() as scratch:
        output, home = Path(scratch, "output"), Path(scratch, "home")

        def add(numbers: range) -> None:
            for number in numbers:
                (folder := output / f"meeting-{number}").mkdir(parents=True)
                day = (datetime(2023, 1, 1) + timedelta(number)).isoformat()
                source = run.source.model_copy(
                    update={"path": folder.name, "sha256": f"{number:064}", "recorded_at": day}
                )
                (folder / "run.json").write_bytes(to_json(run.model_copy(update={"source": source})))
                (folder / "transcript.json").write_bytes(hours[number % len(hours)])

        def timed(*command: str) -> Measured:
            environment = {"NIGHTSCRIBE_HOME": str(home), "NIGHTSCRIBE_SUMMARIZER": "builtin"}
            measured = measure([*NIGHTSCRIBE, *command, "-o", output], environment)
            if measured.code:
                raise SystemExit(f"nightscribe {command[0]} exited with {measured.code}")
            return measured

        add(range(len(hours)))
        words_seconds = timed("search", "first").seconds
        print(f"Making the vectors: {timed('ask', 'first').seconds / len(hours):.1f} s a meeting")
        add(range(len(hours), arguments.meetings))
        words_seconds += timed("search", "first").seconds
        [cache] = home.glob("search/*.sqlite")
        (database := sqlite3.connect(cache)).row_factory = sqlite3.Row
        settings = load_settings(output=output, home=home)
        places = {int(row["folder"][8:]): _place(row, settings) for row in database.execute("SELECT * FROM meetings")}
        for number in range(len(hours), arguments.meetings):
            shutil.copy(places[number % len(hours)], places[number])
        print(f"Indexing the words: {words_seconds:.0f} s, {cache.stat().st_size // 10**6} MB")
        print(f"The vectors: {sum(path.stat().st_size for path in places.values()) // 10**6} MB")
        print_header("command", f"seconds, range of {REPEATS}", "peak MB")
        for command in [*(["search", *query] for query in QUERIES), *(["ask", question] for question in QUESTIONS)]:
            laps = [timed(*command) for _ in range(REPEATS)]
            times = [lap.seconds for lap in laps]
            # Memory is sampled once a second, which misses a search.
            peak = max(lap.peak_megabytes for lap in laps) if command[0] == "ask" else ""
            print_row([" ".join(command), f"{min(times):.2f}–{max(times):.2f}", peak])


if __name__ == "__main__":
    main()
