"""Find the result folder that a user means."""

import os
import re
import unicodedata
from contextlib import suppress
from pathlib import Path

import orjson

from ...schemas.errors import UsageError
from ..store.ledger import DEEPEST_RESULT
from ..store.paths import NOT_HIDDEN
from ..store.results import SUMMARY, TRANSCRIPT, folder_name
from ..text.chinese import folded

MOST_NAMED = 5


class NoMeetingError(UsageError):
    pass


def find_result(typed: str, output: Path, by_part_of_title: bool = True) -> Path:
    """A result folder, a file in one, its recording, its title, or a part of its name or title."""
    for path in (Path(typed), Path(typed).parent if Path(typed).is_file() else output / typed):
        if (path / TRANSCRIPT).is_file():
            return path
    # People sort results into subfolders.
    patterns = (f"{NOT_HIDDEN}/" * depth + TRANSCRIPT for depth in range(1, DEEPEST_RESULT + 1))
    folders = [path.parent for pattern in patterns for path in sorted(output.glob(pattern))]
    wanted, stem = _comparable(typed), re.escape(_comparable(folder_name(Path(typed), "")))
    found = (
        [each for each in folders if re.fullmatch(rf"{stem}[0-9a-f]{{8}}", _comparable(each.name))]
        or [each for each in folders if wanted in _comparable(each.name)]
        or [each for each in folders if wanted == _title(each)]
        or [each for each in folders if by_part_of_title and wanted in _title(each)]
    )
    if len(found) > 1:
        names = ", ".join(str(each.relative_to(output)) for each in found[:MOST_NAMED])
        raise UsageError(f"{typed!r} fits {len(found)} meetings: {names}{', …' * (len(found) > MOST_NAMED)}. Name one.")
    if not found:
        raise NoMeetingError(
            f"There is no meeting {typed!r} in {output}. Give its result folder, or the output with -o."
        )
    return found[0]


def path_or_result(typed: Path, *outputs: Path) -> Path:
    """For commands that take files. What has a folder or an ending was meant as a file, and is missed as one."""
    if len(typed.parts) == 1 and not os.path.lexists(typed) and not re.fullmatch(r"\.\d?[A-Za-z]\w{0,3}", typed.suffix):
        for output in outputs:
            with suppress(NoMeetingError, OSError):
                return find_result(str(typed), output, by_part_of_title=False)
    return typed


def _title(folder: Path) -> str:
    with suppress(OSError, orjson.JSONDecodeError, AttributeError):
        return _comparable(str(orjson.loads((folder / SUMMARY).read_bytes()).get("title") or ""))
    return ""


def _comparable(name: str) -> str:
    return folded(unicodedata.normalize("NFC", name)).casefold()
