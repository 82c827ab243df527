"""The recording behind a delivered meeting, for a redo."""

import os
from pathlib import Path

from ...schemas.errors import UsageError
from ...schemas.run import Run
from ...schemas.settings import Settings
from ...schemas.state import Entry
from ..inbox.status import locate
from ..store.ledger import Ledger, ledger_of
from ..store.paths import is_same, path_from_uri
from ..store.records import read_record
from ..store.results import RUN, TRANSCRIPT
from ..store.whereabouts import find_results


def is_result(path: Path) -> bool:
    return all(os.access(path / name, os.F_OK) for name in (RUN, TRANSCRIPT))


def recording_of(folder: Path, settings: Settings) -> list[Path]:
    """With the parts that were joined to it."""
    run, ledger = read_record(folder / RUN, Run), ledger_of(folder.resolve())
    if run.is_imported:
        raise UsageError(
            f"{folder.name} was imported, and has no recording. `nightscribe summarize` redoes its minutes."
        )
    if not (entry := ledger.get(run.source.sha256)) or not is_same(ledger.output, settings.output):
        raise UsageError(f"{folder} is no meeting of {settings.output}. Name its own output folder with -o.")
    if not (path := locate(entry, settings)):
        raise UsageError(f"The recording {path_from_uri(entry.source_uri)} is gone or has changed. Give its new path.")
    follow_result(entry, find_results(ledger.output, [entry]).get(entry.sha256), ledger)
    return [path, *map(path_from_uri, entry.part_uris)]


def follow_result(entry: Entry, folder: Path | None, ledger: Ledger) -> None:
    """A redo must go where the user has moved the result, since that holds the corrections."""
    if folder and folder != ledger.output / (entry.folder or ""):
        with ledger.claim(entry.sha256):
            ledger.update(entry.sha256, folder=str(folder.relative_to(ledger.output)))
