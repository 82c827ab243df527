"""Minutes for a transcript: a result's, or one from another program."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ...schemas.errors import NightscribeError
from ...schemas.run import SummaryReport
from ...schemas.settings import Settings
from ...schemas.summary import Summary
from ..export.edition import Edition
from ..store.files import sha256
from ..store.home import make_private
from ..store.locks import take_machine
from ..summarize.summarize import summarize
from ..text.printing import Say
from .read import read_transcript


def make_minutes(edition: Edition, settings: Settings, say: Say) -> Summary:
    if settings.summarizer != "builtin":
        make_private(settings.home)  # Its replies are kept there.
    return summarize(edition.transcript, settings, say).model_copy(update={"transcript_sha256": edition.sha256})


def read_edition(path: Path, settings: Settings, say: Say) -> Edition:
    """A transcript as it is on the disk, with any edits."""
    transcript = read_transcript(path, settings.language, say)
    if len({segment.id for segment in transcript.segments}) < len(transcript.segments):
        raise NightscribeError(f"{path} uses a segment id twice. Give each segment its own.")
    return Edition(transcript, sha256(path.read_bytes()))


@contextmanager
def own_memory(settings: Settings) -> Iterator[None]:
    """For minutes outside a run: a GGUF model and a run's workers may not fit in memory together."""
    with ExitStack() as held:
        if settings.summarizer == "gguf":
            held.callback(take_machine(settings.home, True, lambda: None).release)
        yield


def report_on(summary: Summary) -> SummaryReport:
    return SummaryReport(
        backend=summary.backend,
        model=summary.model,
        fallback_reason=summary.fallback_reason,
        unverified=len(summary.unverified),
    )
