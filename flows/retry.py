"""Redo what the ledger lists as unfinished, each with the settings of its first run."""

from collections.abc import Callable
from pathlib import Path

from ..schemas.errors import NightscribeError, Reason
from ..schemas.message import Message
from ..schemas.settings import Settings
from ..schemas.state import Entry, Outcome
from ..stages.config.shaping import with_shaping
from ..stages.inbox.status import lacking, locate, new_copy, unfinished
from ..stages.meeting.apply import apply
from ..stages.meeting.changes.change import Change
from ..stages.meeting.changes.remaking import Mend, Recount
from ..stages.meeting.find import meeting_at
from ..stages.run.progress import Progress
from ..stages.run.workbench import Workbench
from ..stages.speakers.networks import load_networks
from ..stages.store.ledger import Ledger
from ..stages.store.paths import path_from_uri
from ..stages.store.results import LOG, ORIGINAL, RUN, TRANSCRIPT
from ..stages.store.whereabouts import find_results
from ..stages.system.cures import explain
from ..stages.text.printing import printable
from .server.launch import process

# All other files of a result follow from these.
SOURCES = {TRANSCRIPT, RUN, ORIGINAL, LOG}


def retry(settings: Settings, model: str | None, progress: Progress, connect: Callable[[], bool]) -> None:
    ledger = Ledger(settings.output)
    entries = unfinished(ledger)
    is_wanted = settings.speakers != "off" and any(entry.lacks_voices for entry in ledger.entries())
    adds_voices = is_wanted and _can_hear_voices(settings, progress)
    if not (entries or adds_voices):
        progress.say(f"Nothing {'else ' if is_wanted else ''}to retry in {settings.output}.")
    for entry, folder in entries:
        outcome = retry_one(settings, entry, folder, model, progress, connect)
        if outcome.reason is Reason.GONE:
            progress.say(outcome.message)
        else:
            progress.finish(outcome)
    if adds_voices:
        _add_voices(ledger, settings, progress)


def retry_one(
    settings: Settings,
    entry: Entry,
    folder: Path | None,
    model: str | None,
    progress: Progress,
    connect: Callable[[], bool],
) -> Outcome:
    ledger, source = Ledger(settings.output), printable(path_from_uri(entry.source_uri))
    names = lacking(folder) if folder else []
    needs_no_audio = (entry.needs_only_minutes or entry.status == "complete") and SOURCES.isdisjoint(names)
    try:
        if folder and needs_no_audio:
            return _changed(source, folder, Mend(), settings, progress)
        if path := locate(entry, settings) or new_copy(entry, settings):
            # With those settings, its checkpoints still fit.
            earlier = with_shaping(settings, entry.settings | ({"model": model} if model else {}))
            with Workbench(earlier, progress) as workbench:
                outcome = process(workbench, path, connect, joined=list(map(path_from_uri, entry.part_uris)))
            _forget_if_replaced(entry, ledger, settings)
            return outcome
        if entry.folder:
            gone = Message("{} is gone or was replaced, so its result stays partial.", source)
        else:
            ledger.forget(entry.sha256)
            gone = Message("{} is gone or was replaced, and was taken off the list. If it comes back, run it.", source)
        return Outcome(source=source, status="failed", reason=Reason.GONE, message=gone)
    except (NightscribeError, OSError) as error:
        return _failed(source, error)


def _failed(source: str, error: NightscribeError | OSError) -> Outcome:
    failure = explain(error)
    return Outcome(source=source, status="failed", reason=failure.reason, message=printable(failure))


def _can_hear_voices(settings: Settings, progress: Progress) -> bool:
    try:
        load_networks(settings, progress.say, "now")
        return True
    except (NightscribeError, OSError) as error:
        progress.say(f"Voices still can't be told apart: {explain(error)}")
        return False


def _add_voices(ledger: Ledger, settings: Settings, progress: Progress) -> None:
    from ..stages.meeting.voices import NoAudioError  # Imports scipy.

    entries = [entry for entry in ledger.entries() if entry.lacks_voices and not ledger.is_running(entry)]
    folders = find_results(ledger.output, entries)
    for entry in (entry for entry in entries if entry.sha256 in folders):
        source, folder = printable(path_from_uri(entry.source_uri)), folders[entry.sha256]
        try:
            progress.finish(_changed(source, folder, Recount(count=None), settings, progress))
        except NoAudioError as error:
            with ledger.claim(entry.sha256):
                ledger.put((ledger.get(entry.sha256) or entry).model_copy(update={"lacks_voices": False}))
            progress.say(f"{printable(error)} `nightscribe speakers MEETING --count auto` then adds them.")
        except (NightscribeError, OSError) as error:
            progress.finish(_failed(source, error))


def _changed(source: str, folder: Path, change: Change, settings: Settings, progress: Progress) -> Outcome:
    applied = apply(meeting_at(folder), change, settings, progress.say)
    status, message = applied.result.edition.transcript.status, " ".join(applied.done)
    return Outcome(source=source, status=status, reason=Reason.PROCESSED, message=message, folder=folder)


def _forget_if_replaced(entry: Entry, ledger: Ledger, settings: Settings) -> None:
    now = ledger.get(entry.sha256)
    if now and now.status != "superseded" and not now.folder and not locate(now, settings):
        ledger.forget(entry.sha256)
