"""Redo what the ledger lists as unfinished, each with the settings of its first run."""

from collections.abc import Callable
from pathlib import Path

from ..schemas.errors import NightscribeError, Reason
from ..schemas.settings import Settings
from ..schemas.state import Entry, Outcome
from ..stages.config.shaping import with_shaping
from ..stages.inbox.status import lacking, locate, new_copy, unfinished
from ..stages.meeting.delivered import Delivered
from ..stages.run.again import follow_result
from ..stages.run.progress import Progress
from ..stages.run.workbench import Workbench
from ..stages.speakers.networks import Networks, load_networks
from ..stages.store.ledger import Ledger
from ..stages.store.paths import path_from_uri
from ..stages.store.results import CORRECTIONS, EDITS, ORIGINAL, RUN, TRANSCRIPT
from ..stages.store.whereabouts import find_results
from ..stages.system.cures import explain
from ..stages.text.printing import printable
from .server.launch import process

# All other files of a result follow from these.
SOURCES = {TRANSCRIPT, RUN, ORIGINAL, CORRECTIONS, EDITS}


def retry(settings: Settings, model: str | None, progress: Progress, connect: Callable[[], bool]) -> None:
    ledger = Ledger(settings.output)
    entries = unfinished(ledger)
    is_wanted = settings.speakers != "off" and any(entry.lacks_voices for entry in ledger.entries())
    networks = _networks(settings, progress) if is_wanted else None
    if not (entries or networks):
        progress.say(f"Nothing {'else ' * is_wanted}to retry in {settings.output}.")
    for entry, folder in entries:
        source, names = printable(path_from_uri(entry.source_uri)), lacking(folder) if folder else []
        needs_no_audio = (entry.needs_only_minutes or entry.status == "complete") and SOURCES.isdisjoint(names)
        try:
            if folder and needs_no_audio:
                progress.finish(_write_again(source, folder, bool(names), settings, progress))
            elif path := (same := locate(entry, settings)) or new_copy(entry, settings):
                follow_result(entry, folder if same else None, ledger)
                # With those settings, its checkpoints still fit.
                earlier = with_shaping(settings, entry.settings | ({"model": model} if model else {}))
                with Workbench(earlier, progress) as workbench:
                    progress.finish(process(workbench, path, connect, joined=list(map(path_from_uri, entry.part_uris))))
                _forget_if_replaced(entry, ledger, settings)
            elif entry.folder:
                progress.say(f"{source} is gone or was replaced, so its result stays partial.")
            else:
                ledger.forget(entry.sha256)
                progress.say(f"{source} is gone or was replaced, and was taken off the list. If it comes back, run it.")
        except (NightscribeError, OSError) as error:
            progress.finish(_failed(source, error))
    if networks:
        _add_voices(ledger, networks, settings, progress)


def _failed(source: str, error: NightscribeError | OSError) -> Outcome:
    failure = explain(error)
    return Outcome(source=source, status="failed", reason=failure.reason, message=printable(failure))


def _networks(settings: Settings, progress: Progress) -> Networks | None:
    try:
        return load_networks(settings, progress.say, "now")
    except (NightscribeError, OSError) as error:
        progress.say(f"Voices still can't be told apart: {explain(error)}")
        return None


def _add_voices(ledger: Ledger, networks: Networks, settings: Settings, progress: Progress) -> None:
    from ..stages.meeting.voices import NoAudioError, redo_voices  # Imports scipy.

    entries = [entry for entry in ledger.entries() if entry.lacks_voices and not ledger.is_running(entry)]
    folders = find_results(ledger.output, entries)
    for entry in (entry for entry in entries if entry.sha256 in folders):
        source, folder = printable(path_from_uri(entry.source_uri)), folders[entry.sha256]
        try:
            with Delivered(folder, settings, progress.say) as result:
                asked = result.run().voices
                redo_voices(result, networks, asked and asked.count)
                status = result.published().status
            message = "Its voices were told apart."
            progress.finish(
                Outcome(source=source, status=status, reason=Reason.PROCESSED, message=message, folder=folder)
            )
        except NoAudioError as error:
            with ledger.claim(entry.sha256):
                ledger.put((ledger.get(entry.sha256) or entry).model_copy(update={"lacks_voices": False}))
            progress.say(f"{printable(error)} `nightscribe speakers MEETING --count auto` then adds them.")
        except (NightscribeError, OSError) as error:
            progress.finish(_failed(source, error))


def _write_again(source: str, folder: Path, all_files: bool, settings: Settings, progress: Progress) -> Outcome:
    with Delivered(folder, settings, progress.say) as result:
        if all_files:
            result.correct(result.corrections())
        else:
            result.redo_minutes()
        why, status = result.minutes().fallback_reason, result.published().status
    done = f"The {'files' if all_files else 'minutes'} were written again."
    message = f"The minutes are still the built-in ones ({why})" if why else done
    return Outcome(source=source, status=status, reason=Reason.PROCESSED, message=message, folder=folder)


def _forget_if_replaced(entry: Entry, ledger: Ledger, settings: Settings) -> None:
    now = ledger.get(entry.sha256)
    if now and now.status != "superseded" and not now.folder and not locate(now, settings):
        ledger.forget(entry.sha256)
