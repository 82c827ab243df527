"""Write a result's files, and bring the ledger and the digests up to date with them."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ...schemas.errors import NightscribeError
from ...schemas.log import Log
from ...schemas.message import Message, sentences
from ...schemas.run import Run
from ...schemas.state import Entry
from ...schemas.transcript import REASONS, Gap, Transcript
from ..archive.digest import refresh_digests
from ..export.files import minutes_files, text_files
from ..export.pages.report import to_report
from ..replay.replay import History, Result
from ..store.files import sha256
from ..store.ledger import Ledger, ledger_of
from ..store.records import to_json
from ..store.results import (
    AUDIO,
    COMMITTED,
    LOG,
    MINUTES,
    OLDER_EDITS,
    ON_DEMAND,
    ORIGINAL,
    REPORT,
    RUN,
    SUMMARY,
    TRANSCRIPT,
    UNEDITED,
    Files,
    ResultFolder,
)
from ..system.cures import explain, explain_bug
from ..text.printing import clock, printable

MOST_GAPS_NAMED = 3
CUT_SHORT = Message("A change to its result may have been cut short. `nightscribe retry` brings it up to date.")


def publish(
    result: Result, folder: ResultFolder, entry: Entry | None, home: Path, more_files: Files | None = None
) -> list[str]:
    """Call it while holding the entry's claim. It returns what the user should be told."""
    files, notes = _files(result, folder, home, more_files or {})
    if entry is None:
        return notes + folder.replace(files)
    ledger = ledger_of(folder.path)
    entry = entry.model_copy(update={"folder": printable(folder.path.relative_to(ledger.output))})
    with _announced(ledger, entry, folder):
        notes += folder.replace(files)
    ledger.put(entry.model_copy(update=_standing(result.edition.transcript, result.run)))
    try:
        return notes + refresh_digests(ledger, entry.sha256)
    except (NightscribeError, OSError) as error:
        return [*notes, Message("A digest was not updated: {}", explain(error))]


def publish_transcript(history: History, folder: ResultFolder) -> list[str]:
    """Writes a first run's transcript ahead of its minutes. Without run.json a folder counts as unfinished."""
    return folder.replace(_transcript_files(history, to_json(history.edition.transcript)))


def _transcript_files(history: History, transcript_json: bytes) -> Files:
    return {
        TRANSCRIPT: transcript_json,
        ORIGINAL: to_json(history.heard) if history.corrections else None,
        **text_files(history.edition.transcript),
    }


def _files(result: Result, folder: ResultFolder, home: Path, more_files: Files) -> tuple[Files, list[str]]:
    transcript, summary, run = result.edition.transcript, result.edition.summary, result.run
    transcript_json = to_json(transcript)
    files: dict[str, bytes | Path | None] = dict.fromkeys([SUMMARY, MINUTES, UNEDITED, REPORT, OLDER_EDITS])
    files[LOG] = to_json(Log(corrections=result.log)) if result.log else None
    files |= _transcript_files(result, transcript_json)
    if summary and result.written:
        fitting = {"transcript_sha256": "" if result.written.is_outdated else sha256(transcript_json)}
        files |= minutes_files(summary.model_copy(update=fitting), transcript)
        files[UNEDITED] = to_json(result.written.model_copy(update=fitting)) if result.log else None
    outdated = [name for name in ON_DEMAND if name in folder.written().sha256]
    notes: list[str] = [
        Message("{} was removed, since the meeting has changed. Make it again.", name)
        for name in filter(folder.has, outdated)
    ]
    audio = AUDIO if more_files.get(AUDIO, folder.has(AUDIO)) else None
    try:
        files[REPORT] = to_report(transcript, summary, run, result.heard, audio)
    except Exception as error:  # Like the minutes, the report must not cost the transcript.
        notes.append(Message("There is no report. {}", explain_bug(error, home)))
        run = run.model_copy(update={"notes": [*run.notes, notes[-1]]})
    return {**files, **dict.fromkeys(outdated), **more_files, RUN: to_json(run)}, notes


@contextmanager
def _announced(ledger: Ledger, entry: Entry, folder: ResultFolder) -> Iterator[None]:
    """The folder and the ledger can't change in one step. So the ledger first says that it may be out of date."""
    before, written = ledger.get(entry.sha256), folder.written()
    if before and before.folder:
        key = before.settings_key if before.settings_key == entry.settings_key else None
        ledger.put(before.model_copy(update={"needs_only_minutes": True, "reason": CUT_SHORT, "settings_key": key}))
    try:
        yield
    except BaseException:
        with suppress(OSError):
            if before and folder.written() == written and not folder.has(COMMITTED):
                ledger.put(before)
        raise


def _why(gap: Gap) -> str:
    """An engine's own error has no other wording."""
    return Message(gap.reason) if gap.reason in REASONS.values() else gap.reason


def _standing(transcript: Transcript, run: Run) -> dict[str, Any]:
    """What the ledger says of a delivered result. Built-in minutes in place of a model's leave it complete."""
    gaps, report = transcript.gaps, run.summary
    problems = [
        Message("Gap {}–{}: {}.", clock(gap.start_ms), clock(gap.end_ms), _why(gap)) for gap in gaps[:MOST_GAPS_NAMED]
    ]
    if len(gaps) > MOST_GAPS_NAMED:
        problems.append(Message("{} more gaps.", len(gaps) - MOST_GAPS_NAMED))
    if report.error:
        problems.append(Message("The minutes failed ({}).", report.error))
    status = "partial" if problems else "complete"
    if report.fallback_reason:
        problems.append(
            Message("The minutes are the built-in ones ({}) `nightscribe retry` asks again.", report.fallback_reason)
        )
    return {
        "status": status,
        "reason": sentences(problems) or None,
        "settings": run.settings,
        "needs_only_minutes": bool(report.error or report.fallback_reason) and not gaps,
        "lacks_voices": bool(run.voices and run.voices.error),
    }
