"""The one step by which a result changes, for every command and for the browser."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from ...schemas.edit import Edit, Edits
from ...schemas.errors import NightscribeError
from ...schemas.run import Run
from ...schemas.settings import Settings
from ...schemas.state import Entry
from ...schemas.summary import Summary
from ...schemas.transcript import Transcript
from ..archive.digest import refresh_digests
from ..export.edition import Edition, minutes_files
from ..export.pages.report import to_report
from ..replay.erasing import run_without_erased
from ..store.ledger import Ledger, ledger_of
from ..store.records import to_json
from ..store.results import AUDIO, COMMITTED, EDITS, ON_DEMAND, REPORT, RUN, UNEDITED, Files, ResultFolder
from ..system.cures import explain, explain_bug
from ..text.printing import clock
from .earlier import read_edits
from .finishing import of_recording, with_edits

MOST_GAPS_NAMED = 3
CUT_SHORT = "A change to its result may have been cut short. `nightscribe retry` brings it up to date."


@dataclass(frozen=True)
class Result:
    edition: Edition
    summary: Summary | None
    run: Run
    more_files: Files = field(default_factory=dict)
    edits: list[Edit] | None = None
    """None keeps those that the folder has."""


def publish(result: Result, folder: ResultFolder, entry: Entry | None, settings: Settings) -> list[str]:
    """Call it while holding the entry's claim. It returns what the user should be told."""
    files, notes = _files(result, folder, settings)
    if entry is None:
        return notes + folder.replace(files)
    ledger = ledger_of(folder.path)
    with _announced(ledger, entry, folder):
        notes += folder.replace(files)
    ledger.put(entry.model_copy(update=_standing(result.edition.transcript, result.run)))
    try:
        return notes + refresh_digests(ledger, entry.sha256, folder.path)
    except (NightscribeError, OSError) as error:
        return [*notes, f"A digest was not updated: {explain(error)}"]


def _files(result: Result, folder: ResultFolder, settings: Settings) -> tuple[Files, list[str]]:
    edition, report, notes = result.edition, None, []
    run, edits = run_without_erased(result.run, edition.corrections), result.edits
    edits = read_edits(folder) if edits is None else edits
    summary = unedited = result.summary and of_recording(result.summary, run.source, edition.corrections)
    if unedited and edits:
        summary, notes = with_edits(unedited, edition.transcript, edits, edition.corrections)
    outdated = [name for name in ON_DEMAND if name in folder.written().sha256]
    told = [
        f"{name} was removed, since the meeting has changed. Make it again." for name in outdated if folder.has(name)
    ]
    has_audio = bool(result.more_files.get(AUDIO, folder.has(AUDIO)))
    try:
        report = to_report(edition.transcript, summary, run, edition.original, AUDIO if has_audio else None)
    except Exception as error:  # Like the minutes, the report must not cost the transcript.
        notes.append(f"There is no report. {explain_bug(error, settings.home)}")
    return {
        **edition.files,
        **minutes_files(summary, edition.transcript),
        **dict.fromkeys(outdated),
        EDITS: to_json(Edits(edits=edits)) if edits else None,
        UNEDITED: to_json(unedited) if unedited and edits else None,
        **result.more_files,
        REPORT: report,
        RUN: to_json(run.model_copy(update={"notes": run.notes + notes * (not report)})),
    }, notes + told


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


def _standing(transcript: Transcript, run: Run) -> dict[str, Any]:
    """What the ledger says of a delivered result. Built-in minutes in place of a model's leave it complete."""
    gaps, report = transcript.gaps, run.summary
    problems = [f"Gap {clock(gap.start_ms)}–{clock(gap.end_ms)}: {gap.reason}." for gap in gaps[:MOST_GAPS_NAMED]]
    problems += [f"{len(gaps) - MOST_GAPS_NAMED} more gaps."] if len(gaps) > MOST_GAPS_NAMED else []
    problems += [f"The minutes failed ({report.error})."] if report.error else []
    status = "partial" if problems else "complete"
    if report.fallback_reason:
        problems.append(f"The minutes are the built-in ones ({report.fallback_reason}) `nightscribe retry` asks again.")
    needs_only_minutes = bool(report.error or report.fallback_reason) and not gaps
    reason = " ".join(problems) or None
    return {
        "status": status,
        "reason": reason,
        "settings": run.settings,
        "needs_only_minutes": needs_only_minutes,
        "lacks_voices": bool(run.voices and run.voices.error),
    }
