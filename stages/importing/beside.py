"""Files beside a recording belong to its meeting, whichever comes first: a transcript, notes, a calendar's event."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TypeVar

from ...schemas.errors import BadRecordingError, NightscribeError, Reason
from ...schemas.log import Edit
from ...schemas.message import Message, sentences
from ...schemas.settings import Settings
from ...schemas.state import Outcome
from ..export.people import people
from ..meeting.apply import apply
from ..meeting.changes.change import Change, Context
from ..meeting.changes.notes import with_notes
from ..meeting.find import meeting_at
from ..replay.reading import read_result
from ..replay.replay import History, Result, as_one_change
from ..store.companions import is_calendar, is_named_as_notes, recordings_beside
from ..store.identity import Fingerprints, hash_file
from ..store.ledger import Ledger
from ..store.locks import try_acquire
from ..store.retiring import retire
from ..store.source import describe_source
from ..store.whereabouts import find_results, source_of
from ..system.cures import explain
from ..text.printing import Say, printable
from .calendars import with_event
from .naming import naming
from .reading.read import read_file, text_of

BELONGS = Message("It belongs to the meeting of the recording beside it.")
AnyHistory = TypeVar("AnyHistory", bound=History)


class TakeCompanions(Change):
    paths: list[Path]

    def applied(self, result: Result, context: Context) -> Result:
        named = result
        for path in self.paths:
            named = with_names_from(path, named, context.done.append)
        return with_companions(self.paths, named, context.settings, context.done.append)


def with_companions(paths: list[Path], result: Result, settings: Settings, say: Say) -> Result:
    """Adds what these files tell besides names: an event, the user's notes, or the day in a transcript's header."""
    for path in paths if result.written else []:
        with _or_say_why(path, say):
            if is_calendar(path):
                result = with_event(path, result, say, is_its_own=True)
            elif _holds_notes(path, result):
                result = with_notes(text_of(path, say), result, path.name, say)
                say(Message("{} is kept with the minutes, as your notes.", printable(path.name)))
            elif _is_its_transcript(path, result):
                result = _with_its_day(path, result, settings, say)
    return result


def with_users_calendar(paths: list[Path], result: Result, settings: Settings, say: Say) -> Result:
    """For a meeting that has no event of its own among these files."""
    if settings.calendar and not any(map(is_calendar, paths)):
        with _or_say_why(settings.calendar, say):
            return with_event(settings.calendar, result, say, is_its_own=False)
    return result


@contextmanager
def _or_say_why(path: Path, say: Say) -> Iterator[None]:
    try:
        yield
    except (NightscribeError, OSError) as error:
        say(Message("{} was not used: {}", printable(path.name), printable(explain(error))))


def _is_its_transcript(path: Path, result: Result) -> bool:
    with suppress(NightscribeError, OSError):
        theirs = read_file(path, result.heard.language, lambda _: None).transcript
        return naming(result.edition.transcript, theirs) is not None
    return False


def _with_its_day(path: Path, result: Result, settings: Settings, say: Say) -> Result:
    """A recording that has only its file's time takes the transcript's day, or the one that it was imported with."""
    if not (summary := result.edition.summary) or summary.date_from != "modification time":
        return result
    fingerprint, ledger, found = hash_file(path), Ledger(settings.output), read_file(path, None, lambda _: None)
    imported = find_results(ledger.output, filter(None, [ledger.get(fingerprint.sha256)])).get(fingerprint.sha256)
    source, doubt = describe_source(
        path, fingerprint, settings.timezone, found.transcript.language, header=found.reading.header
    )
    source = (imported and source_of(imported)) or source
    if source.recorded_at_from == "modification time":
        return result
    day = date.fromisoformat(source.recorded_at[:10])
    say(sentences([Message("{} dates it {}.", printable(path.name), day), doubt]))
    return replace(result, log=[*result.log, Edit(date=day)])


def _holds_notes(path: Path, result: Result) -> bool:
    """By its name, or because it has no speakers and no times, and its words are not those that were said."""
    if is_named_as_notes(path.name):
        return True
    if path.suffix.lower() not in (".txt", ".md", ".docx") or not path.stat().st_size:
        return False
    theirs = read_file(path, result.heard.language, lambda _: None).transcript
    return not (people(theirs) or theirs.has_real_times or _is_its_transcript(path, result))


def with_names_from(path: Path, history: AnyHistory, say: Say) -> AnyHistory:
    """The names go into the log, so `correct --undo` takes them back. A file that is of no use costs nothing."""
    if is_calendar(path) or is_named_as_notes(path.name):
        return history
    ours, name = history.edition.transcript, printable(path.name)
    try:
        theirs = read_file(path, ours.language, lambda _: None).transcript
    except (NightscribeError, OSError) as error:
        say(Message("{} gave no names: {}", name, printable(explain(error))))
        return history
    steps = naming(ours, theirs) if people(theirs) else []
    if steps is None:
        say(
            Message(
                "{} gave no names, since its words are not this recording's. `nightscribe import` reads it alone.", name
            )
        )
    if not steps:
        return history
    named, before = (
        replace(history, log=[*history.log, *as_one_change(steps)]),
        {person.name for person in people(ours)},
    )
    new = [person.name for person in people(named.edition.transcript) if person.name not in before]
    say(
        Message("{} gave the names {}.", name, ", ".join(new))
        if new
        else Message("{} gave more passages their speakers.", name)
    )
    return named


def join_recording(path: Path, settings: Settings, say: Say) -> Outcome:
    """Takes such a file in the inbox. A recording that is not yet delivered will read it by itself."""
    ledger, facts = Ledger(settings.output), {"source": printable(path), "reason": Reason.PROCESSED}
    entries = [ledger.get(Fingerprints(settings.home).of(each).sha256) for each in recordings_beside(path)]
    folders, told = find_results(ledger.output, filter(None, entries)), []
    for folder in folders.values():
        applied = apply(meeting_at(folder), TakeCompanions(paths=[path]), settings, say)
        told += applied.done
        _enter(path, applied.result, ledger, say)
    if not folders and any(
        entry and entry.folder for entry in entries
    ):  # Or the watcher would take it again and again.
        raise BadRecordingError(
            Message("{} That meeting's result is gone, and `nightscribe run` makes it again.", BELONGS)
        )
    if not folders:
        return Outcome(**facts, status="waiting", message=Message("{} It waits for that.", BELONGS), skipped=True)
    return Outcome(**facts, status="complete", message=sentences([BELONGS, *told]), folder=next(iter(folders.values())))


def enter_companions(paths: list[Path], result: Result, ledger: Ledger, say: Say) -> None:
    """Tells the ledger that a delivered recording has had the files beside it."""
    for path in paths:
        with suppress(NightscribeError, OSError):
            _enter(path, result, ledger, say)


def _enter(path: Path, result: Result, ledger: Ledger, say: Say) -> None:
    """A meeting that was made of it before the recording came is put away, unless the user has changed it."""
    fingerprint = hash_file(path)
    is_its_own = is_calendar(path) or is_named_as_notes(path.name) or _is_its_transcript(path, result)
    meeting_id = result.run.source.sha256 if is_its_own else None
    if not (entry := ledger.get(fingerprint.sha256)):
        facts = {"source_uri": path.as_uri(), "size": fingerprint.signature.size, "replaced_by": meeting_id}
        ledger.update(fingerprint.sha256, status="superseded", reason=BELONGS, **facts)
    elif meeting_id and (folder := find_results(ledger.output, [entry]).get(entry.sha256)):
        # Only a calendar names attendees, and the recording's meeting gets its event too.
        by_user = [step for step in read_result(folder).log if not isinstance(step, Edit) or step.attendees is None]
        if by_user or not try_acquire(claim := ledger.claim(entry.sha256)):
            say(
                Message(
                    "{} is the same meeting, and stays since you changed it. `nightscribe forget` removes it.",
                    folder.name,
                )
            )
            return
        try:
            retire(ledger, entry, meeting_id, BELONGS)
            say(
                Message("{} was made of {} alone, and this meeting takes its place.", folder.name, printable(path.name))
            )
        finally:
            claim.release()
