"""Error rates: words after Whisper's normaliser; for Chinese, Simplified characters without punctuation."""

import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

import jiwer
import opencc
from whisper_normalizer.basic import BasicTextNormalizer
from whisper_normalizer.english import EnglishTextNormalizer

from nightscribe.stages.audio.decode import decode
from nightscribe.stages.text.decoding import read_unicode


@dataclass(frozen=True)
class Reference:
    audio: Path
    language: str
    seconds: float
    text: str


@dataclass(frozen=True)
class Errors:
    substituted: int
    deleted: int
    inserted: int
    length: int

    @property
    def count(self) -> int:
        return self.substituted + self.deleted + self.inserted

    @property
    def percent(self) -> float:
        return 100 * self.count / self.length


def read_reference(path: Path, language: str | None = None) -> Reference:
    """A NAME.ref.json holds audio (a file beside it), language, seconds, and turns that each have a text.

    Any other path is a recording, with its words in NAME.txt.
    """
    if path.suffix != ".json":
        if not (language and path.is_file() and path.with_suffix(".txt").is_file()):
            raise SystemExit(f"Give --language, the recording {path} and its words in {path.with_suffix('.txt')}.")
        with tempfile.TemporaryDirectory() as folder:
            seconds = decode(path, Path(folder), max_hours=24).duration_ms / 1000
        return Reference(path, language, seconds, read_unicode(path.with_suffix(".txt"), "reference"))
    content = json.loads(path.read_text("utf-8"))
    text = " ".join(turn["text"] for turn in content["turns"])
    return Reference(path.with_name(content["audio"]), content["language"], content["seconds"], text)


def units(text: str, language: str) -> list[str]:
    if language == "zh":
        return re.findall(r"[^\W_]", opencc.OpenCC("t2s").convert(text).lower())
    return (EnglishTextNormalizer() if language == "en" else BasicTextNormalizer())(text).split()


def count_errors(reference: str, heard: str, language: str) -> Errors:
    expected = units(reference, language)
    result = jiwer.process_words(" ".join(expected), " ".join(units(heard, language)))
    return Errors(result.substitutions, result.deletions, result.insertions, len(expected))


def spoken_text(transcript: dict, with_duplicates: bool = False) -> str:
    segments = transcript["segments"]
    return " ".join(segment["text"] for segment in segments if with_duplicates or segment["duplicate_of"] is None)
