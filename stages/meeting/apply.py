"""The one way in which a delivered meeting changes, for commands, pages and flows alike."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ...schemas.errors import NightscribeError, UnavailableError
from ...schemas.message import Message
from ...schemas.settings import Settings
from ..archive.catalog import drop_from_caches, has_index, refresh_index
from ..export.minutes import Minutes
from ..models.chat.choice import own_memory
from ..replay.reading import read_edition, read_result
from ..replay.replay import OUTDATED, Result
from ..store.files import sha256, short_key
from ..store.ledger import CLAIM_SECONDS
from ..store.locks import try_acquire
from ..store.results import LOG, SUMMARY, TRANSCRIPT, ResultFolder
from ..system.garbage import uncollected
from ..text.printing import Say
from .changes.change import Change, Context
from .copies import refresh_copy
from .find import Meeting
from .publish import publish

MOST_NOTES = 3
Afterwards = Callable[[Callable[[], object]], object]
"""Takes work that nobody need wait for."""


class OutdatedError(NightscribeError):
    """The change was asked for on a page that another change has outdated."""


@dataclass(frozen=True)
class Applied:
    result: Result
    done: list[str]
    """What the change did, in words."""
    version: str


def apply(
    meeting: Meeting,
    change: Change,
    settings: Settings,
    say: Say,
    version: str | None = None,
    afterwards: Afterwards = lambda job: job(),
) -> Applied:
    """Lock, make the change to the log, replay it, publish, and refresh what quotes the meeting.

    With a version, the meeting must still be at that one.
    """
    context = Context(meeting, settings, say)
    # A run takes the machine before the meeting, so we must too.
    with own_memory(settings) if change.writes_minutes else nullcontext(), holding(meeting, say) as folder:
        if version is not None and version != version_of(meeting.folder):
            raise OutdatedError
        with nullcontext() if change.writes_minutes else uncollected():
            before = read_result(meeting.folder)
            after = change.applied(before, context)
            if after is not before:
                for note in _new_notes(before, after) + publish(after, folder, meeting.entry(), settings.home):
                    say(note)
                for note in [] if meeting.copy_of else refresh_copy(meeting.folder, after, settings):
                    say(note)
        version = version_of(meeting.folder)
        if change.erases:  # A search meanwhile may have put the words back into a catalog.
            drop_from_caches(meeting.id, settings.home)
    if has_index(meeting.ledger):
        afterwards(partial(refresh_index, meeting.ledger.output, settings.home, say))
    return Applied(after, context.done, version)


@contextmanager
def holding(meeting: Meeting, say: Say) -> Iterator[ResultFolder]:
    """Meanwhile other changes wait, and no run can start on its recording."""
    folder = ResultFolder(meeting.folder)
    with ExitStack() as held:
        held.enter_context(folder.locked(lambda: say(Message("Waiting for another change to this meeting."))))
        if meeting.entry():
            if not try_acquire(claim := meeting.ledger.claim(meeting.id), CLAIM_SECONDS):
                raise UnavailableError(
                    Message("A run is working on {}. Try again when it has finished.", meeting.folder)
                )
            held.callback(claim.release)
        yield folder


def version_of(folder: Path) -> str:
    """A key that changes with all that a user can edit."""
    paths = [folder / name for name in (TRANSCRIPT, SUMMARY, LOG)]
    return short_key(*(sha256(path.read_bytes()) for path in paths if path.exists()))


def read_minutes(folder: Path) -> Minutes:
    """The published minutes, for those who only read them."""
    edition = read_edition(folder)
    if edition.summary is None:
        raise NightscribeError(
            Message("{} has no minutes that fit its transcript. `nightscribe summarize` makes them.", folder)
        )
    return Minutes(edition.summary, edition.transcript)


def _new_notes(before: Result, after: Result) -> list[str]:
    notes = [note for note in after.edition.notes if note not in before.edition.notes]
    if len(notes) > MOST_NOTES + 1:
        notes[MOST_NOTES:] = [Message("{} more items rest on changed words.", len(notes) - MOST_NOTES)]
    return [*notes, OUTDATED] if after.written and after.written.is_outdated else notes
