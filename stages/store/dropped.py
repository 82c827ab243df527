"""Which files in the inbox are our own copies of files that were dropped on the page."""

from pathlib import Path

from ...schemas.state import Dropped
from .files import short_key, write_atomic
from .identity import hash_file
from .ledger import HIDDEN_FOLDER
from .paths import path_from_uri
from .records import read_if_sound, to_json


def note_dropped(path: Path, sha256: str, output: Path) -> None:
    record = Dropped(uri=path.as_uri(), sha256=sha256)
    write_atomic(output / HIDDEN_FOLDER / "dropped" / f"{sha256}-{short_key(record.uri)}.json", to_json(record))


def dropped_files(output: Path) -> list[Path]:
    records = (read_if_sound(place, Dropped) for place in (output / HIDDEN_FOLDER / "dropped").glob("*.json"))
    return [path_from_uri(record.uri) for record in records if record]


def forget_dropped(path: Path, output: Path) -> None:
    for place in (output / HIDDEN_FOLDER / "dropped").glob(f"*-{short_key(path.as_uri())}.json"):
        place.unlink()


def remove_dropped(sha256: str, output: Path, inbox: Path) -> list[Path]:
    """Removes our copies with this content, and returns them. Another file that has taken the name stays."""
    removed = []
    for place in (output / HIDDEN_FOLDER / "dropped").glob(f"{sha256}-*.json"):
        record = read_if_sound(place, Dropped)
        if record:
            path = path_from_uri(record.uri)
            path = path if path.parent.exists() else inbox / path.name  # The inbox may have been moved.
            if path.is_file() and hash_file(path).sha256 == sha256:
                path.unlink()
                removed.append(path)
        place.unlink()
    return removed
