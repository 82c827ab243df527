"""How well voices are told apart and remembered, and what that costs. The settings name the voice model.

Example: python bench/speakers.py recordings real spliced hour remembering cost
"""

import json
import os
import random
import resource
import shutil
import subprocess
import time
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np
from conversations import converse, make_conversation, readers, voices_in
from harness import NIGHTSCRIBE, print_header, print_row, run_checks, transcribe
from scipy.optimize import linear_sum_assignment

from nightscribe.schemas.chunk import SAMPLE_RATE
from nightscribe.stages.audio.decode import decode
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.speakers.find import find_voices
from nightscribe.stages.speakers.networks import load_networks
from nightscribe.stages.split.split import find_all_speech

REAL = ("en-four-voices", "en-meeting-short", "en-meeting", "en-phone-stereo", "zh-read-8m", "en-read-31m")
# The thresholds were chosen on seeds under 500.
SEEDS = range(500, 520)
LEAST_SECONDS_TO_ENROL = 20
FLAGS = ("--channels", "mix")
# A turn that began more turns ago than this has ended.
MOST_OPEN_TURNS = 20


def who_said(transcript: dict, turns: list[dict]) -> Counter[tuple[str | None, str, bool]]:
    """Words by label, true speaker and whether the label is marked uncertain. Overlapping talk is left out."""
    turns, counts = sorted(turns, key=lambda turn: turn["start"]), Counter()
    starts = [turn["start"] for turn in turns]
    for segment in (each for each in transcript["segments"] if each["duplicate_of"] is None):
        for word in segment["words"]:
            at = (word["start_ms"] + word["end_ms"]) / 2000
            near = turns[max(0, bisect_right(starts, at) - MOST_OPEN_TURNS) : bisect_right(starts, at) + 1]
            if len({turn["speaker"] for turn in near if turn["start"] <= at < turn["end"]}) < 2:
                turn = min(near, key=lambda turn, at=at: max(turn["start"] - at, at - turn["end"]))
                counts[segment["speaker"], turn["speaker"], "uncertain_speaker" in segment["flags"]] += 1
    return counts


def paired(counts: Counter[tuple[str | None, str, bool]]) -> dict[str | None, str]:
    """Each label stands for at most one speaker, and each speaker has at most one label."""
    labels, speakers = (list({key[place] for key in counts}) for place in (0, 1))
    table = [[counts[label, who, False] + counts[label, who, True] for who in speakers] for label in labels]
    return {labels[row]: speakers[column] for row, column in zip(*linear_sum_assignment(table, True), strict=True)}


def score(transcript: dict, turns: list[dict]) -> Counter[str]:
    counts, found = who_said(transcript, turns), Counter()
    pairs = paired(counts)
    for (label, who, is_marked), words in counts.items():
        is_wrong = pairs.get(label) != who
        found.update(words=words, wrong=words * is_wrong, marked=words * is_marked, caught=words * is_wrong * is_marked)
    found.update(voices=len(transcript["speakers"]), people=len({turn["speaker"] for turn in turns}))
    return found + Counter(counted=found["voices"] == found["people"])


def _table(references: list[Path], scratch: Path) -> Counter[str]:
    print_header("recording", "voices", "people", "words", "wrong %", "marked uncertain %", "wrong and unmarked %")
    total = Counter()
    for path in references:
        reference = json.loads(path.read_bytes())
        audio = path.with_name(reference["audio"])
        result = transcribe(audio, scratch / audio.stem, *FLAGS, "--language", reference["language"])
        if error := result.run["voices"]["error"]:
            raise SystemExit(error)
        total += (counts := score(result.transcript, reference["turns"]))
        _print(audio.stem, counts)
    return total


def _print(name: str, counts: Counter[str]) -> None:
    shares = (counts["wrong"], counts["marked"], counts["wrong"] - counts["caught"])
    print_row(
        [
            name,
            counts["voices"],
            counts["people"],
            counts["words"],
            *(f"{100 * each / counts['words']:.1f}" for each in shares),
        ]
    )


def real(speech: Path, scratch: Path) -> None:
    _table([speech / f"{name}.ref.json" for name in REAL], scratch)


def spliced(speech: Path, scratch: Path) -> None:
    total = _table([make_conversation(speech, seed, scratch) for seed in SEEDS], scratch)
    _print(f"all; {total['counted']} of {len(SEEDS)} counted right", total)


def hour(speech: Path, scratch: Path) -> None:
    _table([make_conversation(speech, SEEDS.stop + 4, scratch, seconds=3600)], scratch)


def remembering(speech: Path, scratch: Path) -> None:
    """Each voice is enrolled from the first half of what it says, and met in another room with the second half."""
    voices = readers(speech) | voices_in(speech / "zh-read-8m.ref.json") | voices_in(speech / "en-meeting.ref.json")
    voices = {
        f"P{name}": np.array_split(said, 2)
        for name, said in voices.items()
        if len(said) >= LEAST_SECONDS_TO_ENROL * SAMPLE_RATE
    }
    home = scratch / "home"
    environment = {"NIGHTSCRIBE_HOME": str(home)}

    def command(*arguments: object) -> int:
        return subprocess.run(
            [*NIGHTSCRIBE, *map(str, arguments)], env=os.environ | environment, capture_output=True, check=False
        ).returncode

    def meet(
        name: str, said: dict[str, np.ndarray], seed: int, seconds: float, *flags: object
    ) -> tuple[Path, list[dict]]:
        turns = json.loads(converse(said, seed, seconds, scratch / f"{name}.flac").read_bytes())["turns"]
        transcribe(scratch / f"{name}.flac", scratch / name, *FLAGS, *flags, environment=environment)
        return next((scratch / name).glob("*/run.json")).parent, turns

    for seed, (name, (first, _)) in enumerate(list(voices.items()), 200):
        folder, _ = meet(name, {name: first}, seed, min(40, 1.2 * len(first) / SAMPLE_RATE), "--speakers", 1)
        if command("speakers", folder, f"1={name}", "--remember"):
            print(f"{name} says too little to be enrolled.")
            del voices[name]
    shutil.copytree(home / "voices", scratch / "enrolled")
    tallies = {"enrolled": Counter(), "strangers": Counter()}
    for seed in range(300, 300 + len(voices) // 2 + 2):
        present = random.Random(seed).sample(sorted(voices), 4)
        folder, turns = meet(f"meeting-{seed}", {name: voices[name][1] for name in present}, seed, 90)
        _tally(folder, turns, tallies["enrolled"])
        for name in present:
            command("voices", "--forget", name)
        command("speakers", folder, "--count", "auto")
        _tally(folder, turns, tallies["strangers"])
        shutil.copytree(scratch / "enrolled", home / "voices", dirs_exist_ok=True)
    columns = ("met", "named rightly", "named wrongly", "suggested rightly", "suggested wrongly")
    print_header(f"{len(voices)} voices", *columns)
    for name, tally in tallies.items():
        print_row([name, *(tally[column] for column in columns)])


def _tally(folder: Path, turns: list[dict], tally: Counter[str]) -> None:
    transcript = json.loads((folder / "transcript.json").read_bytes())
    counts = who_said(transcript, turns)
    tally["met"] += len({turn["speaker"] for turn in turns})
    for speaker in transcript["speakers"]:
        who = next(who for (label, who, _), _ in counts.most_common() if label == speaker["name"])
        suggested = speaker["suggested_by"] == "voice" and speaker["suggested"]
        for kind, name in (("named", speaker["matched"]), ("suggested", suggested)):
            tally[f"{kind} {'rightly' if name == who else 'wrongly'}"] += bool(name)


def cost(speech: Path, scratch: Path) -> None:
    """The stage alone, with the loading of its models."""
    settings = load_settings()
    print_header("recording", "CPU s a minute", "peak MB so far")
    for name in ("en-meeting.flac", "zh-read-8m.mp3", "en-four-voices.opus", "en-read-31m.m4a"):
        audio = decode(speech / name, scratch / name, settings.max_hours)
        found, started = find_all_speech(audio, "mix"), time.process_time()
        find_voices(found, load_networks(settings, print, "now"), None, settings)
        seconds = (time.process_time() - started) / audio.duration_ms * 60_000
        print_row([name, f"{seconds:.2f}", resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1000])


CHECKS: dict[str, Callable[[Path, Path], None]] = {
    each.__name__: each for each in (real, spliced, hour, remembering, cost)
}


if __name__ == "__main__":
    run_checks(CHECKS, __doc__)
