"""Whole-process speed, memory and errors, side by side with whisper.cpp and faster-whisper.

Example: python bench/speed.py my-meeting.m4a --language en --contestants fw-fastest tuned
The reference for my-meeting.m4a is my-meeting.txt. A NAME.ref.json (see scoring.py) works too.
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from contestants import OURS, PEERS, Arena, Lap
from harness import print_header, print_row
from scoring import Reference, read_reference

EVERYWHERE = ("cpp-default", "cpp-fastest", "fw-fastest", "plain", "tuned")
YARDSTICKS = ("cpp-default", "fw-fastest")
# Beyond this, start-up is too small a share for a running service to matter.
SHORT_SECONDS = 900
MOST_VOID_ROUNDS = 2

Laps = dict[tuple[Reference, str], list[Lap]]


def line_up(references: list[Reference], chosen: list[str] | None) -> list[tuple[Reference, str]]:
    """Unless some are chosen, the main contestants get every recording and the others only the shortest."""
    shortest = min(references, key=lambda reference: reference.seconds)

    def takes_part(reference: Reference, name: str) -> bool:
        return (
            name in (*EVERYWHERE, "tuned-voices")
            or reference == shortest
            or (name == "tuned-service" and reference.seconds < SHORT_SECONDS)
        )

    names = chosen or [*PEERS, *OURS]
    return [(reference, name) for reference in references for name in names if chosen or takes_part(reference, name)]


def race(arena: Arena, order: list[tuple[Reference, str]], rounds: int) -> Laps:
    laps: Laps = defaultdict(list)
    done = void = 0
    while done < rounds:
        this_round = {}
        for reference, name in order[:: -1 if done % 2 else 1]:
            lap = this_round[reference, name] = arena.run(name, reference)
            print(
                f"{reference.audio.stem}, {name}: {lap.measured.seconds:.1f} s, {lap.errors_percent:.2f}%",
                flush=True,
            )
            if lap.measured.slept:
                break
        else:
            done += 1
            for entry in order:
                laps[entry].append(this_round[entry])
            continue
        void += 1
        print("The machine slept, so this round is void.")
        if void > MOST_VOID_ROUNDS:
            raise SystemExit("Keep the machine awake, and run it again.")
    return laps


def mean_seconds(laps: list[Lap]) -> float:
    return fmean(lap.measured.seconds for lap in laps)


def print_table(laps: Laps) -> None:
    figures = ("wall s (range)", "RTF", "CPU s", "peak MB", "errors %", *(f"vs {name}" for name in YARDSTICKS))
    print_header("recording", "contestant", *figures, "bytes and times", "workers busy")
    for (reference, name), own in laps.items():
        seconds, walls = mean_seconds(own), [lap.measured.seconds for lap in own]
        faults = {
            "broken texts": max(lap.invalid_texts for lap in own),
            "times outside": max(lap.times_outside for lap in own),
        }
        print_row(
            [
                reference.audio.stem,
                name,
                f"{seconds:.1f} ({min(walls):.1f}–{max(walls):.1f})",
                f"{seconds / reference.seconds:.3f}",
                f"{fmean(lap.measured.cpu_seconds for lap in own):.0f}",
                max(lap.measured.peak_megabytes for lap in own),
                f"{max(lap.errors_percent for lap in own):.2f}",
                *(
                    f"{mean_seconds(laps[reference, peer]) / seconds:.2f}x" if (reference, peer) in laps else ""
                    for peer in YARDSTICKS
                ),
                ", ".join(f"{count} {what}" for what, count in faults.items() if count) or "valid",
                f"{fmean(lap.busy_share or 0 for lap in own):.1%}" if name in OURS else "",
            ]
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("recordings", nargs="+", type=Path)
    parser.add_argument("--language", help="Whisper's code, for recordings with a .txt reference")
    parser.add_argument("--contestants", nargs="+", choices=[*PEERS, *OURS])
    parser.add_argument("--model", default="auto", help="with auto, the peers run small")
    parser.add_argument("--rounds", type=int, choices=range(1, 10), default=2, metavar="N")
    arguments = parser.parse_args()
    order = line_up([read_reference(path, arguments.language) for path in arguments.recordings], arguments.contestants)
    with tempfile.TemporaryDirectory() as scratch:
        laps = race(Arena(arguments.model, {name for _, name in order}, Path(scratch)), order, arguments.rounds)
    print_table(laps)


if __name__ == "__main__":
    main()
