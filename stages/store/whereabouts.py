"""Where each delivered result is now. People rename, move and delete folders, and the ledger is not told."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ...schemas.errors import NightscribeError
from ...schemas.run import Run
from ...schemas.state import Entry
from .ledger import DEEPEST_RESULT
from .paths import NOT_HIDDEN
from .records import read_record
from .results import RUN, ResultFolder


def find_results(output: Path, entries: Iterable[Entry]) -> dict[str, Path]:
    """By the recording's hash. One that was deleted, or moved out of the output folder, is left out."""
    named = {entry.sha256: output / entry.folder for entry in entries if entry.folder}
    found = {sha256: folder for sha256, folder in named.items() if _holds_any(folder)}
    if len(found) < len(named):
        known = set(found.values())
        for path in (
            path
            for depth in range(1, DEEPEST_RESULT + 1)
            for path in sorted(output.glob(f"{NOT_HIDDEN}/" * depth + RUN))
        ):
            if path.parent not in known:
                with suppress(NightscribeError, OSError):
                    found.setdefault(read_record(path, Run).source.sha256, path.parent)
    return {sha256: found[sha256] for sha256 in named if sha256 in found}


def _holds_any(folder: Path) -> bool:
    try:
        return any(map(ResultFolder(folder).has, [RUN, *ResultFolder(folder).written().sha256]))
    except PermissionError:  # Another user's private result.
        return True
    except NotADirectoryError:
        return False
