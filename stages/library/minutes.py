"""Write minutes for a transcript on disk: a result's, or one from another program."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from ...schemas.errors import NightscribeError
from ...schemas.run import SummaryReport
from ...schemas.settings import Settings
from ...schemas.summary import Summary
from ...schemas.transcript import Transcript
from ..export.publish import publish_minutes
from ..store.files import sha256
from ..store.locks import take_machine
from ..store.records import read_record, refuse_newer
from ..store.results import SUMMARY, ResultFolder
from ..summarize.summarize import summarize
from ..text.printing import Say, clock
from .read import read_transcript

MOST_GAPS_NAMED = 3


def write_minutes(path: Path, folder: ResultFolder, name: str, settings: Settings, say: Say) -> Summary:
    data = path.read_bytes()
    is_json = path.suffix.lower() == ".json" or (data.lstrip().startswith(b"{") and b'"segments"' in data)
    transcript = read_record(path, Transcript) if is_json else read_transcript(path, settings.language, say)
    if len({segment.id for segment in transcript.segments}) < len(transcript.segments):
        raise NightscribeError(f"{path} uses a segment id twice. Give each segment its own.")
    refuse_newer(folder.path / SUMMARY, Summary)
    summary = summarize(transcript, settings, say).model_copy(update={"transcript_sha256": sha256(data)})
    publish_minutes(folder, summary, transcript, name)
    return summary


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


def standing(transcript: Transcript, report: SummaryReport) -> dict[str, Any]:
    """What the ledger says of a delivered result. Built-in minutes in place of a model's leave it complete."""
    gaps = transcript.gaps
    problems = [f"Gap {clock(gap.start_ms)}–{clock(gap.end_ms)}: {gap.reason}." for gap in gaps[:MOST_GAPS_NAMED]]
    problems += [f"{len(gaps) - MOST_GAPS_NAMED} more gaps."] if len(gaps) > MOST_GAPS_NAMED else []
    problems += [f"The minutes failed ({report.error})."] if report.error else []
    status = "partial" if problems else "complete"
    if report.fallback_reason:
        problems.append(f"The minutes are the built-in ones ({report.fallback_reason}) `nightscribe retry` asks again.")
    needs_only_minutes = bool(report.error or report.fallback_reason) and not gaps
    return {"status": status, "reason": " ".join(problems) or None, "needs_only_minutes": needs_only_minutes}
