"""CPU seconds of a one-word `nightscribe correct` in a long meeting, which is made by repeating a real result.

Example: python bench/correcting.py results/any-meeting-1a2b3c4d --hours 1 10
"""

import argparse
import os
import resource
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from harness import print_header, print_row
from report import long_meeting

from nightscribe.schemas.transcript import Transcript
from nightscribe.stages.archive.catalog import refresh_index
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.store.records import read_record

REPEATS = 3


def cpu_seconds(command: list[str | Path], home: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, env=os.environ | {"NIGHTSCRIBE_HOME": str(home)}, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("result", type=Path)
    parser.add_argument("--hours", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--command", default=f"{sys.executable} -m nightscribe.cli", help="To time another release.")
    arguments = parser.parse_args()
    spoken = read_record(arguments.result / "transcript.json", Transcript).spoken
    counts = Counter(text for each in spoken for word in each.words if (text := word.text.strip()).isalpha())
    print_header("hours", "segments", f"CPU seconds of {REPEATS} corrections, one after the other")
    for hours in arguments.hours:
        with tempfile.TemporaryDirectory() as scratch:
            settings = load_settings(output=Path(scratch, "output"), home=Path(scratch, "home"))
            folder = long_meeting(arguments.result, hours, settings)
            refresh_index(settings.output, settings.home, print)
            correct = [*shlex.split(arguments.command), "correct", "-o", settings.output, folder]
            # The commonest words, which change the most lines.
            seconds = [cpu_seconds([*correct, word, "Helm"], settings.home) for word, _ in counts.most_common(REPEATS)]
            segments = len(read_record(folder / "transcript.json", Transcript).segments)
            print_row([str(hours), str(segments), ", ".join(f"{each:.1f}" for each in seconds)])


if __name__ == "__main__":
    main()
