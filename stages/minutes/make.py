"""Write the minutes of a transcript, and tell the user how to get better ones."""

from contextlib import suppress
from pathlib import Path

from ...schemas.model import WRITER_SIZE
from ...schemas.settings import Settings
from ...schemas.summary import Summary
from ...schemas.transcript import Transcript
from ..store.home import make_private
from ..text.printing import Say
from .summarize import summarize

ADVISED = "advised-of-writer"


def make_minutes(transcript: Transcript, settings: Settings, say: Say) -> Summary:
    make_private(settings.home)  # A model's replies are kept there.
    summary = summarize(transcript, settings, say)
    if summary.picked_by == "phrases":
        say(f"The minutes miss most items, since there is no sentence encoder: {summary.notes[0]}")
    elif settings.summarizer == "auto" and summary.items and summary.backend == "builtin":
        _advise_once(settings.home, say)
    return summary


def _advise_once(home: Path, say: Say) -> None:
    with suppress(OSError):
        (home / ADVISED).touch(exist_ok=False)
        say(
            "These minutes quote the meeting. For minutes in full sentences, `nightscribe models fetch writer` gets a "
            f"language model ({WRITER_SIZE})."
        )
