"""Where every recording stands, from the ledger and a look at the inbox."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from ...schemas.errors import NightscribeError
from ...schemas.settings import Settings
from ...schemas.state import Entry
from ..store.identity import Fingerprints
from ..store.ledger import Ledger
from ..store.paths import path_from_uri
from ..store.results import RUN, TRANSCRIPT, ResultFolder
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


@dataclass
class Overview:
    recordings: list[Row] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def overview(settings: Settings) -> Overview:
    ledger, found = Ledger(settings.output), Overview()
    entries = {entry.sha256: entry for entry in ledger.entries()}
    for entry in entries.values():
        if entry.status != "superseded":
            status = "running" if ledger.is_running(entry) else entry.status
            folder = settings.output / entry.folder if entry.folder else None
            source = printable(path_from_uri(entry.source_uri))
            row = Row(source, status, entry.reason, folder, entry.updated_at)
            if status == "complete" and is_half_replaced(entry, ledger):
                row = replace(
                    row, status="partial", reason=f"Its result has no {RUN}. `nightscribe retry` finishes it."
                )
            found.recordings.append(row)
    damaged = sorted(path for path in ledger.files() if path.stem not in entries and not ledger.get(path.stem))
    try:
        listing = scan(settings)
    except NightscribeError as error:
        listing = Listing(problems=[str(error)])
    found.ignored, found.problems = [printable(path) for path in listing.ignored], listing.problems
    found.problems += [
        f"The ledger entry {path} is damaged. Delete it to have its recording done again." for path in damaged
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


def unfinished(ledger: Ledger) -> list[Entry]:
    """What `retry` takes: failures, partial results, interrupted runs and minutes that a model failed to write."""
    wanted = ("failed", "partial", "waiting")
    return [
        entry
        for entry in ledger.entries()
        if (entry.status in wanted or (entry.needs_only_minutes and entry.folder) or is_half_replaced(entry, ledger))
        and not ledger.is_running(entry)
    ]


def is_half_replaced(entry: Entry, ledger: Ledger) -> bool:
    """As release 0.1.0 left a result when its redo was stopped."""
    folder = ResultFolder(ledger.output / (entry.folder or ""))
    return bool(entry.folder) and not folder.has(RUN) and folder.has(TRANSCRIPT)


def locate(entry: Entry, settings: Settings) -> Path | None:
    """Where that content is now: it may have been renamed in the inbox, replaced or deleted."""
    path = path_from_uri(entry.source_uri)
    path.parent.stat()  # A folder that is not there may only be unmounted.

    def holds_it(other: Path) -> bool:
        return other.is_file() and other.stat().st_size == entry.size and fingerprints.of(other).sha256 == entry.sha256

    fingerprints = Fingerprints(settings.home)
    if holds_it(path):
        return path
    return next(filter(holds_it, map(Path, scan(settings).recordings if settings.inbox.is_dir() else [])), None)


def new_copy(entry: Entry, settings: Settings) -> Path | None:
    """The file that now has its name, unless that was done already. The cure for a broken file is to copy it again."""
    path = path_from_uri(entry.source_uri)
    is_new = path.is_file() and not Ledger(settings.output).is_finished(Fingerprints(settings.home).of(path).sha256)
    return path if is_new else None
