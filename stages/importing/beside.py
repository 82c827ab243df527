"""A transcript beside its recording makes no meeting of its own, whichever comes first. It names that one's voices."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from ...schemas.errors import NightscribeError, Reason
from ...schemas.settings import Settings
from ...schemas.state import Outcome
from ..export.people import people
from ..meeting.apply import apply
from ..meeting.changes.change import Change, Context
from ..meeting.find import meeting_at
from ..replay.reading import read_result
from ..replay.replay import History, Result
from ..store.companions import recordings_beside
from ..store.identity import Fingerprints, hash_file
from ..store.ledger import Ledger
from ..store.locks import try_acquire
from ..store.retiring import retire
from ..store.whereabouts import find_results
from ..system.cures import explain
from ..text.printing import Say, printable
from .naming import naming
from .reading.read import read_file

BELONGS = "It belongs to the meeting of the recording beside it."
AnyHistory = TypeVar("AnyHistory", bound=History)


class TakeNames(Change):
    transcript: Path

    def applied(self, result: Result, context: Context) -> Result:
        return with_names_from(self.transcript, result, context.done.append)


def with_names_from(path: Path, history: AnyHistory, say: Say) -> AnyHistory:
    """The names go into the log, so `correct --undo` takes them back. A file that is of no use costs nothing."""
    ours, name = history.edition.transcript, printable(path.name)
    try:
        theirs = read_file(path, ours.language, lambda _: None).transcript
    except (NightscribeError, OSError) as error:
        say(f"{name} gave no names: {printable(explain(error))}")
        return history
    steps = naming(ours, theirs) if people(theirs) else []
    if steps is None:
        say(f"{name} gave no names, since its words are not those of this recording.")
    if not steps:
        return history
    named, before = replace(history, log=[*history.log, *steps]), {person.name for person in people(ours)}
    new = [person.name for person in people(named.edition.transcript) if person.name not in before]
    say(f"{name} gave the names {', '.join(new)}." if new else f"{name} gave more passages their speakers.")
    return named


def join_recording(path: Path, settings: Settings, say: Say) -> Outcome:
    """Takes a transcript in the inbox. A recording that is not yet delivered will read it by itself."""
    ledger, facts = Ledger(settings.output), {"source": printable(path), "reason": Reason.PROCESSED}
    entries = [ledger.get(Fingerprints(settings.home).of(each).sha256) for each in recordings_beside(path)]
    folders, told = find_results(ledger.output, filter(None, entries)), []
    for meeting_id, folder in folders.items():
        told += apply(meeting_at(folder), TakeNames(transcript=path), settings, say).done
        _enter(path, meeting_id, ledger, say)
    if not folders:
        return Outcome(**facts, status="waiting", message=f"{BELONGS} It waits for that.", skipped=True)
    return Outcome(**facts, status="complete", message=" ".join([BELONGS, *told]), folder=next(iter(folders.values())))


def enter_transcripts(paths: list[Path], meeting_id: str, ledger: Ledger, say: Say) -> None:
    """Tells the ledger that a delivered recording has had the transcripts beside it."""
    for path in paths:
        with suppress(NightscribeError, OSError):
            _enter(path, meeting_id, ledger, say)


def _enter(path: Path, meeting_id: str, ledger: Ledger, say: Say) -> None:
    """A meeting that was made of it before the recording came is put away, unless the user has changed it."""
    fingerprint = hash_file(path)
    if not (entry := ledger.get(fingerprint.sha256)):
        facts = {"source_uri": path.as_uri(), "size": fingerprint.signature.size, "replaced_by": meeting_id}
        ledger.update(fingerprint.sha256, status="superseded", reason=BELONGS, **facts)
    elif folder := find_results(ledger.output, [entry]).get(entry.sha256):
        if read_result(folder).log or not try_acquire(claim := ledger.claim(entry.sha256)):
            say(f"{folder.name} is the same meeting, and stays since you changed it. `nightscribe forget` removes it.")
            return
        try:
            retire(ledger, entry, meeting_id, BELONGS)
        finally:
            claim.release()
