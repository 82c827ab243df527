"""Read the example questions, and import the meetings that they are about. README.md gives their format."""

import argparse
import tempfile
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
    meeting: str | None
    """None if no meeting answers it."""
    text: str
    evidence: set[int]
    """Ids of segments."""

    def is_answered_by(self, meeting: str, segment_ids: list[int]) -> bool:
        return meeting == f"{self.meeting}.json" and not self.evidence.isdisjoint(segment_ids)


def read_questions(path: Path) -> list[Asked]:
    found = []
    for line in path.read_text("utf-8").splitlines():
        name, text, numbers = line.split(" | ")
        if name == "-":
            found.append(Asked(None, text, set()))
        else:
            first = (FOLDER / f"{name}.txt").read_text("utf-8").splitlines().index("---") + 2
            found.append(Asked(name, text, {int(number) - first for number in numbers.split()}))
    return found


def archive_for(questions: list[Asked], usage: str | None) -> Settings:
    """Imports their meetings, and the further transcripts that the command line names."""
    parser = argparse.ArgumentParser(description=usage, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("transcripts", nargs="*", type=Path)
    parser.add_argument("-o", dest="output", type=Path, required=True)
    arguments = parser.parse_args()
    settings = load_settings(output=arguments.output)
    _import_examples(questions, settings)
    for path in arguments.transcripts:
        import_transcript(path, settings, lambda _: None)
    return settings


def _import_examples(questions: list[Asked], settings: Settings) -> None:
    """The picker knows these meetings by heart, so each gets its minutes from the one network that never saw it."""
    learned, names = load_learned(SHIPPED), [path.stem for path in sorted(FOLDER.glob("*.txt"))]
    with tempfile.TemporaryDirectory() as folder:
        for name in sorted({each.meeting for each in questions if each.meeting}):
            path = Path(folder, f"{name}.json")
            path.write_text(from_example(read_example(FOLDER / f"{name}.txt")).transcript.model_dump_json(), "utf-8")
            unseen = replace(learned, networks=[learned.networks[names.index(name) % len(learned.networks)]])
            with patch("nightscribe.stages.minutes.summarize.load_learned", return_value=unseen):
                import_transcript(path, settings, lambda _: None)
