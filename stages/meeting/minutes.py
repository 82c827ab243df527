"""Minutes for a transcript: a result's, or one from another program."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ...schemas.model import WRITER_SIZE
from ...schemas.run import SummaryReport
from ...schemas.settings import Settings
from ...schemas.summary import Summary
from ..export.edition import Edition
from ..importing.read import read_transcript
from ..minutes.summarize import summarize
from ..models.chat.servers import with_chosen_summarizer
from ..store.files import sha256
from ..store.home import make_private
from ..store.locks import take_machine
from ..text.printing import Say

ADVISED = "advised-of-writer"


def make_minutes(edition: Edition, settings: Settings, say: Say) -> Summary:
    make_private(settings.home)  # A model's replies are kept there.
    summary = summarize(edition.transcript, settings, say)
    if summary.picked_by == "phrases":
        say(f"The minutes miss most items, since there is no sentence encoder: {summary.notes[0]}")
    elif settings.summarizer == "auto" and summary.items and summary.backend == "builtin":
        _advise_once(settings.home, say)
    return summary.model_copy(update={"transcript_sha256": edition.sha256})


def _advise_once(home: Path, say: Say) -> None:
    with suppress(OSError):
        (home / ADVISED).touch(exist_ok=False)
        say(
            "These minutes quote the meeting. For minutes in full sentences, `nightscribe models fetch writer` gets a "
            f"language model ({WRITER_SIZE})."
        )


def read_edition(path: Path, settings: Settings, say: Say) -> Edition:
    """A transcript as it is on the disk, with any edits."""
    return Edition(read_transcript(path, settings.language, say), sha256(path.read_bytes()))


@contextmanager
def own_memory(settings: Settings) -> Iterator[None]:
    """For minutes outside a run: a GGUF model and a run's workers may not fit in memory together."""
    with ExitStack() as held:
        if with_chosen_summarizer(settings).summarizer == "gguf":
            held.callback(take_machine(settings.home, True, lambda: None).release)
        yield


def report_on(summary: Summary) -> SummaryReport:
    return SummaryReport(
        backend=summary.backend,
        model=summary.model,
        fallback_reason=summary.fallback_reason,
        unverified=len(summary.unverified),
    )
