"""The recording behind a delivered meeting, for a redo."""

from pathlib import Path

from ...schemas.errors import UsageError
from ...schemas.run import Run
from ...schemas.settings import Settings
from ..inbox.status import locate
from ..store.ledger import ledger_of
from ..store.paths import is_same, path_from_uri
from ..store.records import read_record
from ..store.results import RUN


def recording_of(folder: Path, settings: Settings) -> list[Path]:
    """The recording that a result was made from, and the parts that were joined to it."""
    if not (folder / RUN).exists():
        raise UsageError(f"{folder} is unfinished. Give its recording, or run `nightscribe retry`.")
    run, ledger = read_record(folder / RUN, Run), ledger_of(folder.resolve())
    if run.is_imported:
        raise UsageError(
            f"{folder.name} was imported, and has no recording. `nightscribe summarize` redoes its minutes."
        )
    if not (entry := ledger.get(run.source.sha256)) or not is_same(ledger.output, settings.output):
        raise UsageError(f"{folder} is no meeting of {settings.output}. Name its own output folder with -o.")
    if not (path := locate(entry, settings)):
        raise UsageError(f"The recording {path_from_uri(entry.source_uri)} is gone or has changed. Give its new path.")
    return [path, *map(path_from_uri, entry.part_uris)]
