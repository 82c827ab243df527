"""The languages of this user's latest meetings."""

from contextlib import suppress
from pathlib import Path

from ...schemas.errors import NightscribeError
from ...schemas.transcript import Transcript
from .ledger import Ledger
from .records import read_record
from .results import TRANSCRIPT

LATEST = 10
# The language of a shorter one may itself have been a guess.
FEWEST_WORDS = 50


def usual_languages(output: Path) -> set[str]:
    found = set()
    for folder in [entry.folder for entry in Ledger(output).entries(skip_newer=True) if entry.folder][-LATEST:]:
        with suppress(NightscribeError, OSError):
            transcript = read_record(output / folder / TRANSCRIPT, Transcript)
            if transcript.language and sum(len(segment.words) for segment in transcript.segments) >= FEWEST_WORDS:
                found.add(transcript.language)
    return found
