"""What splitting, word times and duplicate marking cost or gain.

Example: python bench/accuracy.py recordings words no-speech overlap
It uses the model that the settings name.
"""

import csv
import json
import subprocess
from collections import Counter
from collections.abc import Callable
from difflib import SequenceMatcher
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from statistics import fmean, median

import jiwer
from harness import print_header, print_row, run_checks, transcribe
from scoring import count_errors, read_reference, spoken_text, units
from speakers import score

from nightscribe.stages.audio.decode import ffmpeg_program
from nightscribe.stages.text.words import word_key

NAMES = ["Maarika", "Ademesoye", "Steve", "Telewest", "Duguid", "Okonkwo", "Melissa", "Ebenezer", "Kestrel", "Adam"]


def words(speech: Path, scratch: Path) -> None:
    """Against the corpus's own time for each word of en-meeting."""
    result = transcribe(speech / "en-meeting.flac", scratch, "--language", "en")
    with (speech / "en-meeting.words.tsv").open() as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        said = [(float(row["start"]) * 1000, float(row["end"]) * 1000, word_key(row["word"])) for row in rows]
    pieces = [piece for chunk in result.run["chunks"] for piece in chunk["attempts"][0]["pieces"]]
    reached = [
        any(piece["start_ms"] <= (start + end) / 2 < piece["end_ms"] for piece in pieces) for start, end, _ in said
    ]
    heard = [
        word
        for segment in result.transcript["segments"]
        if segment["duplicate_of"] is None
        for word in segment["words"]
    ]
    matcher = SequenceMatcher(
        None, [key for *_, key in said], [word_key(word["text"]) for word in heard], autojunk=False
    )
    pairs = [(said[a + step], heard[b + step]) for a, b, size in matcher.get_matching_blocks() for step in range(size)]
    late_ms = [word["start_ms"] - start for (start, _, _), word in pairs]
    print_header("words", "reach the engine", "recognised", "start within 0.5 s", "median lateness")
    within = fmean(abs(late) <= 500 for late in late_ms)
    print_row([len(said), f"{fmean(reached):.2%}", len(pairs), f"{within:.1%}", f"{median(late_ms):.0f} ms"])


def doubts(speech: Path, scratch: Path) -> None:
    """How well the mark "may be misheard" finds the words that are."""
    print_header(
        "recording", "words", "marked", "of those wrong", "misheard", "of those marked", "in a marked sentence"
    )
    for name in ("en-read-31m", "en-four-voices", "en-meeting"):
        reference = read_reference(speech / f"{name}.ref.json")
        transcript = transcribe(reference.audio, scratch / name, "--language", "en").transcript
        heard = [
            (unit, "low_confidence" in word["flags"], "low_confidence" in segment["flags"])
            for segment in transcript["segments"]
            if segment["duplicate_of"] is None
            for word in segment["words"]
            for unit in units(word["text"], "en")
        ]
        said = [unit for word in reference.text.split() for unit in units(word, "en")]
        [parts] = jiwer.process_words(" ".join(said), " ".join(unit for unit, *_ in heard)).alignments
        wrong = [
            (part.type, *heard[at][1:])
            for part in parts
            if part.type != "equal"
            for at in range(part.hyp_start_idx, part.hyp_end_idx)
        ]
        misheard = [marks for kind, *marks in wrong if kind == "substitute"]
        counts = [sum(is_marked for _, is_marked, _ in own) for own in (heard, wrong)]
        print_row([name, len(heard), *counts, len(misheard), *map(sum, zip(*misheard, strict=True))])


def no_speech(speech: Path, scratch: Path) -> None:
    print_header("file", "status", "segments")
    for path in sorted(path for path in (speech / "no-speech").iterdir() if path.suffix != ".txt"):
        transcript = transcribe(path, scratch / path.stem).transcript
        print_row([path.name, transcript["status"], len(transcript["segments"])])


def overlap(speech: Path, scratch: Path) -> None:
    reference = read_reference(speech / "en-read-31m.ref.json")
    flags = ("--language", "en", "--chunk-seconds", 60, "--overlap-seconds", 1)
    transcript = transcribe(reference.audio, scratch, *flags).transcript
    print_header("60 s chunks, 1 s overlap", "inserted", "deleted", "errors %")
    for label, with_duplicates in (("no marking", True), ("marking", False)):
        errors = count_errors(reference.text, spoken_text(transcript, with_duplicates), "en")
        print_row([label, errors.inserted, errors.deleted, f"{errors.percent:.2f}"])


def two_languages(speech: Path, scratch: Path) -> None:
    """German followed by French in one file, with no language given, against the two apart."""
    references = [read_reference(speech / f"{name}-read.ref.json") for name in ("de", "fr")]
    inputs = [part for reference in references for part in ("-i", reference.audio)]
    joined = [ffmpeg_program(), "-v", "error", *inputs, "-filter_complex", "concat=n=2:v=0:a=1", scratch / "both.flac"]
    subprocess.run(joined, check=True)
    apart = [transcribe(item.audio, scratch / item.language, "--language", item.language) for item in references]
    together = transcribe(scratch / "both.flac", scratch / "both")
    print_header("de-read, fr-read", "errors %", "languages")
    for label, runs in (("apart", apart), ("in one file", [together])):
        heard = " ".join(spoken_text(run.transcript) for run in runs)
        errors = count_errors(" ".join(item.text for item in references), heard, "de")
        chunks = [chunk for run in runs for chunk in run.run["chunks"]]
        changes = [
            f"{name} from {next(group)['start_ms'] / 1000:.1f} s"
            for name, group in groupby(chunks, itemgetter("language"))
        ]
        print_row([label, f"{errors.percent:.1f}", ", ".join(changes)])


def glossary(speech: Path, scratch: Path) -> None:
    """With the names that occur in the recording, and two that do not."""
    reference, path = read_reference(speech / "en-meeting.ref.json"), scratch / "glossary.txt"
    path.write_text("\n".join(NAMES))
    said = Counter(units(reference.text, "en"))
    print_header("en-meeting", "names said", "spelt right", "not said", "errors %")
    for label, flags in (("no glossary", []), ("glossary", ["--glossary", path])):
        text = spoken_text(transcribe(reference.audio, scratch / label, "--language", "en", *flags).transcript)
        heard = Counter(units(text, "en"))
        counts = [(said[name.lower()], heard[name.lower()]) for name in NAMES]
        right, extra = sum(map(min, counts)), sum(max(0, written - spoken) for spoken, written in counts)
        errors = count_errors(reference.text, text, "en")
        print_row([label, sum(spoken for spoken, _ in counts), right, extra, f"{errors.percent:.1f}"])


def speakers(speech: Path, scratch: Path) -> None:
    """A call with one speaker a channel, and again with each voice leaking into the other channel."""
    reference = read_reference(path := speech / "en-phone-stereo.ref.json")
    print_header("en-phone-stereo", "speakers", "words on the right one", "errors %")
    for label, leak in (("as it is", 0), ("leaking at -26 dB", 0.05), ("leaking at -16 dB", 0.16)):
        mixing = ["-af", f"pan=stereo|c0=c0+{leak}*c1|c1=c1+{leak}*c0", scratch / f"{leak}.wav"]
        subprocess.run([ffmpeg_program(), "-v", "error", "-i", reference.audio, *mixing], check=True)
        transcript = transcribe(mixing[-1] if leak else reference.audio, scratch / label).transcript
        counts = score(transcript, json.loads(path.read_bytes())["turns"])
        right, total = counts["words"] - counts["wrong"], counts["words"]
        errors = count_errors(reference.text, spoken_text(transcript), "en")
        count = len({segment["speaker"] for segment in transcript["segments"]})
        print_row([label, count, f"{right} of {total}", f"{errors.percent:.1f}"])


CHECKS: dict[str, Callable[[Path, Path], None]] = {
    "words": words,
    "doubts": doubts,
    "no-speech": no_speech,
    "overlap": overlap,
    "two-languages": two_languages,
    "glossary": glossary,
    "speakers": speakers,
}


if __name__ == "__main__":
    run_checks(CHECKS, __doc__)
