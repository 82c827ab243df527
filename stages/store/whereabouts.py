"""Where each meeting's result is now. People rename, move, copy and delete folders, and the ledger is not told."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import orjson

from ...schemas.run import Source
from ...schemas.state import Entry
from .ledger import HIDDEN_FOLDER, Ledger
from .results import RUN, TRANSCRIPT, WRITTEN, ResultFolder


def find_results(output: Path, entries: Iterable[Entry]) -> dict[str, Path]:
    """Each entry's result folder, by id. One that was deleted, or moved out of the output folder, is left out."""
    recorded = {entry.sha256: output / entry.folder for entry in entries if entry.folder}
    found = {meeting_id: folder for meeting_id, folder in recorded.items() if _still_holds(folder, meeting_id)}
    if len(found) < len(recorded):
        everywhere = by_meeting(output, {folder: meeting_id_in(folder) for folder in result_folders(output)})
        found = {meeting_id: folders[0] for meeting_id, folders in everywhere.items()} | found
    return {meeting_id: found[meeting_id] for meeting_id in recorded if meeting_id in found}


def result_folders(output: Path) -> Iterator[Path]:
    """Yields the results at any depth. A subfolder with a ledger is another output folder, and is left out."""
    pending = [(str(output), False)]
    while pending:
        folder, is_link = pending.pop()
        with suppress(OSError), os.scandir(folder) as listing:
            entries = {entry.name: entry for entry in listing}
            if folder != str(output) and _mark_a_result(entries):
                yield Path(folder)
            if not is_link and (folder == str(output) or HIDDEN_FOLDER not in entries):
                below = (entry for name, entry in entries.items() if not name.startswith(".") and entry.is_dir())
                pending += [(entry.path, entry.is_symlink()) for entry in below]


def is_result(folder: Path) -> bool:
    """Also true of one that is unfinished or half deleted."""
    return _mark_a_result(name for name in (TRANSCRIPT, RUN, WRITTEN) if os.access(folder / name, os.F_OK))


def _mark_a_result(names: Iterable[str]) -> bool:
    return len({TRANSCRIPT, RUN, WRITTEN}.intersection(names)) >= 2


def by_meeting(output: Path, ids: Mapping[Path, str | None]) -> dict[str, list[Path]]:
    """Groups folders by their meetings' ids. The first of each is the meeting's result, and the others are copies."""
    groups: dict[str, list[Path]] = defaultdict(list)
    for folder, meeting_id in ids.items():
        if meeting_id:
            groups[meeting_id].append(folder)
    for meeting_id, folders in groups.items():
        if len(folders) > 1:
            entry = Ledger(output).get(meeting_id)
            recorded = output / entry.folder if entry and entry.folder else None
            # Sync programs make a conflict copy's name longer.
            folders.sort(key=lambda folder: (folder != recorded, folder.is_symlink(), len(folder.name), folder))
    return groups


def source_of(folder: Path) -> Source | None:
    """Reads the source from run.json, without checking the rest of that file."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        return Source.model_validate(orjson.loads((folder / RUN).read_text("utf-8-sig"))["source"])
    return None


def meeting_id_in(folder: Path) -> str | None:
    """A meeting's id is the hash of its recording. None for an unfinished or damaged result."""
    source = source_of(folder)
    return source and source.sha256


def _still_holds(folder: Path, meeting_id: str) -> bool:
    if found := meeting_id_in(folder):
        return found == meeting_id
    try:
        return any(map(ResultFolder(folder).has, [RUN, *ResultFolder(folder).written().sha256]))
    except PermissionError:  # Another user's private result.
        return True
    except NotADirectoryError:
        return False
