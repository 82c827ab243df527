"""Write minutes for a transcript on disk: a result's, or one from another program."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..schemas.errors import NightscribeError, UnavailableError
from ..schemas.run import Run, SummaryReport
from ..schemas.settings import Settings
from ..schemas.state import Entry
from ..schemas.summary import Summary
from ..schemas.transcript import Transcript
from .export.publish import TRANSCRIPT, publish_minutes
from .store.files import read_if_sound, read_record, sha256, to_json
from .store.ledger import Ledger
from .store.locks import take_machine, try_acquire
from .store.results import RUN, ResultFolder
from .summarize.read import read_transcript
from .summarize.summarize import summarize
from .text import clock

CLAIM_SECONDS = 2
MOST_GAPS_NAMED = 3

Say = Callable[[str], None]


def write_minutes(path: Path, folder: ResultFolder, name: str, settings: Settings, say: Say) -> Summary:
    data = path.read_bytes()
    is_json = path.suffix.lower() == ".json" or (data.lstrip().startswith(b"{") and b'"segments"' in data)
    transcript = read_record(path, Transcript) if is_json else read_transcript(path, settings.language, say)
    if len({segment.id for segment in transcript.segments}) < len(transcript.segments):
        raise NightscribeError(f"{path} uses a segment id twice. Give each segment its own.")
    summary = summarize(transcript, settings, say).model_copy(update={"transcript_sha256": sha256(data)})
    publish_minutes(folder, summary, transcript, name)
    return summary


def redo_minutes(path: Path, folder: ResultFolder, settings: Settings, say: Say) -> Summary:
    """Outside a run. In a delivered result's own folder, run.json and the ledger learn of it too."""
    run = read_if_sound(path.with_name(RUN), Run) if path.name == TRANSCRIPT else None
    name = Path(run.source.path).name if run else path.parent.name if path.name == TRANSCRIPT else path.stem
    is_own = run and folder.path.resolve() == path.parent.resolve()
    if not is_own and (folder.path / RUN).exists():
        raise NightscribeError(
            f"{folder.path} holds the minutes of its own {TRANSCRIPT}. Choose another folder with -o."
        )
    ledger = Ledger(path.parent.resolve().parent)
    entry = ledger.get(run.source.sha256) if run and is_own else None
    with ExitStack() as held:
        if settings.summarizer == "gguf":  # Its model and a run's workers may not fit in memory together.
            held.callback(take_machine(settings.home, True, lambda: None).release)
        if entry and entry.folder == path.parent.resolve().name:
            if not try_acquire(claim := ledger.claim(entry.sha256), CLAIM_SECONDS):
                raise UnavailableError(f"A run is working on {folder.path}. Try again when it has finished.")
            held.callback(claim.release)
        else:
            entry = None
        summary = write_minutes(path, folder, name, settings, say)
        if run and is_own:
            folder.write({RUN: to_json(run.model_copy(update={"summary": report_on(summary)}))})
        if entry:
            ledger.update(entry.sha256, **standing(read_record(path, Transcript), report_on(summary)))
    return summary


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


def transcript_of(ledger: Ledger, entry: Entry) -> Path:
    return ledger.output / (entry.folder or "") / TRANSCRIPT
