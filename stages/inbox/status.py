"""Where every recording stands, from the ledger and a look at the inbox."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from ...schemas.errors import NightscribeError
from ...schemas.message import Message, sentences
from ...schemas.settings import Settings
from ...schemas.state import Entry, Headway
from ..store.identity import Fingerprints
from ..store.ledger import Ledger
from ..store.paths import path_from_uri
from ..store.records import read_if_sound
from ..store.results import AUDIO, ResultFolder
from ..store.whereabouts import find_results
from ..system.cures import explain
from ..text.printing import printable
from .scan import Listing, scan
from .timetable import why_not_now


@dataclass(frozen=True)
class Row:
    source: str
    status: str
    reason: str | None = None
    folder: Path | None = None
    updated_at: datetime | None = None
    id: str | None = None
    """None until the ledger knows it."""
    stage: str | None = None
    percent: int | None = None
    seconds_left: int | None = None


@dataclass
class Overview:
    recordings: list[Row] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def overview(settings: Settings) -> Overview:
    ledger, found = Ledger(settings.output), Overview()
    entries = {entry.sha256: entry for entry in ledger.entries()}
    results = find_results(ledger.output, entries.values())
    found.recordings = [
        _row(entry, ledger, results.get(entry.sha256)) for entry in entries.values() if entry.status != "superseded"
    ]
    damaged = sorted(path for path in ledger.files() if path.stem not in entries and not ledger.get(path.stem))
    try:
        listing = scan(settings)
    except NightscribeError as error:
        listing = Listing(problems=[str(error)])
    taken = {printable(path_from_uri(entry.source_uri)) for entry in entries.values()}
    found.ignored = [name for name in map(printable, (*listing.ignored, *listing.beside)) if name not in taken]
    found.problems = listing.problems
    found.problems += [
        Message("The ledger entry {} is damaged. Delete it to have its recording done again.", path) for path in damaged
    ]
    sizes, held_back = {entry.size for entry in entries.values()}, why_not_now(settings)
    for path, (size, _, _) in listing.recordings.items():
        try:
            # A file of a new size is new, so only the others need their hash.
            if size not in sizes or Fingerprints(settings.home).of(Path(path)).sha256 not in entries:
                Path(path).open("rb").close()
                found.recordings.append(Row(printable(path), "waiting", held_back))
        except (OSError, NightscribeError) as error:
            found.recordings.append(Row(printable(path), "waiting", printable(explain(error))))
    return found


def _row(entry: Entry, ledger: Ledger, folder: Path | None) -> Row:
    source = printable(path_from_uri(entry.source_uri))
    row = Row(source, entry.status, entry.reason, folder, entry.updated_at, entry.sha256)
    if ledger.is_running(entry):
        headway = read_if_sound(ledger.headway_place(entry.sha256), Headway) or Headway(stage="load")
        return replace(row, status="running", reason=None, **headway.model_dump(exclude={"format_version"}))
    if entry.status == "waiting" and not entry.reason:
        return replace(row, reason=Message("Its run was cut short. The next one goes on from there."))
    if entry.folder and not folder:
        reason = Message("Its result was deleted, or moved out of the output folder. `nightscribe run` makes it again.")
        return replace(row, status="missing", reason=reason)
    if folder and (names := lacking(folder)):
        reason = Message("Its result has no {}. `nightscribe retry` finishes it.", ", ".join(names))
        return replace(row, status="partial", reason=sentences([reason, entry.reason]))
    if entry.lacks_voices and not entry.reason:
        return replace(row, reason=Message("Its voices were not told apart. `nightscribe retry` adds them."))
    return row


def headway_in_words(row: Row) -> str:
    """Empty for a recording that is not running."""
    stages = {
        "load": Message("Fetching or loading the model."),
        "decode": Message("Reading the audio."),
        "find_speech": Message("Finding speech."),
        "transcribe": Message("Transcribing."),
        "summarize": Message("Writing the minutes."),
    }
    if row.percent is None or row.seconds_left is None:
        return stages.get(row.stage or "", "")
    if row.seconds_left < 60:
        return Message("Transcribing, {}% done, under a minute left.", row.percent)
    return Message("Transcribing, {}% done, about {} min left.", row.percent, round(row.seconds_left / 60))


def unfinished(ledger: Ledger) -> list[tuple[Entry, Path | None]]:
    """What `retry` takes, each with its result: failures, partial or half-deleted results, and failed minutes."""
    entries = [entry for entry in ledger.entries() if not ledger.is_running(entry)]
    results = find_results(ledger.output, entries)

    def is_unfinished(entry: Entry, folder: Path | None) -> bool:
        if folder is None:  # A result that the user deleted stays deleted.
            return not entry.folder and entry.status in ("failed", "waiting")
        return entry.status != "complete" or entry.needs_only_minutes or bool(lacking(folder))

    return [(entry, results.get(entry.sha256)) for entry in entries if is_unfinished(entry, results.get(entry.sha256))]


def lacking(folder: Path) -> list[str]:
    """Without the audio a result is still whole: people delete it for its size."""
    try:
        return [name for name in ResultFolder(folder).lacking() if name != AUDIO]
    except PermissionError:
        return []


def locate(entry: Entry, settings: Settings) -> Path | None:
    """Where that content is now: it may have been renamed in the inbox, replaced or deleted."""
    path = path_from_uri(entry.source_uri)

    def holds_it(other: Path) -> bool:
        return other.is_file() and other.stat().st_size == entry.size and fingerprints.of(other).sha256 == entry.sha256

    fingerprints = Fingerprints(settings.home)
    if entry.part_uris:
        return path if all(each.is_file() for each in (path, *map(path_from_uri, entry.part_uris))) else None
    if holds_it(path):
        return path
    return next(filter(holds_it, map(Path, scan(settings).recordings if settings.inbox.is_dir() else [])), None)


def new_copy(entry: Entry, settings: Settings) -> Path | None:
    """The file that now has its name, unless that was done already. The cure for a broken file is to copy it again."""
    path = path_from_uri(entry.source_uri)
    is_new = (
        path.is_file()
        and not entry.part_uris
        and not Ledger(settings.output).is_finished(Fingerprints(settings.home).of(path).sha256)
    )
    return path if is_new else None
