"""Find the result folder that a user means."""

import re
import unicodedata
from pathlib import Path

from ...schemas.errors import UsageError
from ..store.results import TRANSCRIPT, folder_name

MOST_NAMED = 5


class NoMeetingError(UsageError):
    pass


def find_result(typed: str, output: Path) -> Path:
    """A result folder, a file in one, its recording, or a part of its name."""
    for path in (Path(typed), Path(typed).parent if Path(typed).is_file() else output / typed):
        if (path / TRANSCRIPT).is_file():
            return path
    names = sorted(path.parent.name for path in output.glob(f"*/{TRANSCRIPT}"))
    stem = _comparable(folder_name(Path(typed), ""))
    found = [name for name in names if re.fullmatch(rf"{re.escape(stem)}[0-9a-f]{{8}}", _comparable(name))]
    found = found or [name for name in names if _comparable(typed) in _comparable(name)]
    if len(found) > 1:
        more = ", …" if len(found) > MOST_NAMED else ""
        raise UsageError(f"{typed!r} fits {len(found)} meetings: {', '.join(found[:MOST_NAMED])}{more}. Name one.")
    if not found:
        raise NoMeetingError(
            f"There is no meeting {typed!r} in {output}. Give its result folder, or the output with -o."
        )
    return output / found[0]


def _comparable(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
