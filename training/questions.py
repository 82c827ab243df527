"""Read the example questions, and import the meetings that they are about. README.md gives their format."""

import argparse
import json
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from unittest.mock import patch

from corpus import from_example
from labelled import FOLDER, read_example

from nightscribe.schemas.settings import Settings
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.importing.meeting import import_transcript
from nightscribe.stages.minutes.pick.learned import SHIPPED, load_learned

QUESTIONS = Path(__file__).with_name("questions")


@dataclass(frozen=True)
class Asked:
    text: str
    evidence: dict[str, set[int]]
    """The ids of the segments that answer it, by their file's name. Empty if no meeting does."""

    def is_answered_by(self, meeting: str, segment_ids: Iterable[int]) -> bool:
        return not self.evidence.get(meeting, set()).isdisjoint(segment_ids)


def read_questions(path: Path) -> list[Asked]:
    found = []
    for line in path.read_text("utf-8").splitlines():
        name, text, numbers = line.split(" | ")
        if name == "-":
            found.append(Asked(text, {}))
        else:
            first = (FOLDER / f"{name}.txt").read_text("utf-8").splitlines().index("---") + 2
            found.append(Asked(text, {f"{name}.json": {int(number) - first for number in numbers.split()}}))
    return found


def read_series_questions(path: Path) -> list[Asked]:
    return [
        Asked(each["question"], {f"{place['meeting']}.json": set(place["segments"]) for place in each["answers"]})
        for each in json.loads(path.read_bytes())
    ]


def arguments_for(usage: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=usage, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("transcripts", nargs="*", type=Path)
    parser.add_argument("-o", dest="output", type=Path, required=True)
    parser.add_argument("--series", type=Path, help="for fitting: the archive of the real series")
    return parser.parse_args()


def archive_for(questions: list[Asked], arguments: argparse.Namespace) -> Settings:
    """Imports their meetings, and the further transcripts that the command line names."""
    settings = load_settings(output=arguments.output)
    _import_examples(questions, settings)
    for path in arguments.transcripts:
        import_transcript(path, settings, lambda _: None)
    return settings


def _import_examples(questions: list[Asked], settings: Settings) -> None:
    """The picker knows these meetings by heart, so each gets its minutes from the one network that never saw it."""
    learned, names = load_learned(SHIPPED), [path.stem for path in sorted(FOLDER.glob("*.txt"))]
    with tempfile.TemporaryDirectory() as folder:
        for name in sorted({name.removesuffix(".json") for each in questions for name in each.evidence}):
            path = Path(folder, f"{name}.json")
            path.write_text(from_example(read_example(FOLDER / f"{name}.txt")).transcript.model_dump_json(), "utf-8")
            unseen = replace(learned, networks=[learned.networks[names.index(name) % len(learned.networks)]])
            with patch("nightscribe.stages.minutes.summarize.load_learned", return_value=unseen):
                import_transcript(path, settings, lambda _: None)
