"""The user's notes that belong to no meeting: one small file each, in the output folder."""

import re
import secrets
from datetime import datetime
from pathlib import Path

from ...schemas.errors import FieldError, UsageError
from ...schemas.message import Message
from ...schemas.settings import Settings
from ...schemas.state import Note
from ..text.printing import plain_line
from .files import check_writable, write_atomic
from .ledger import HIDDEN_FOLDER
from .records import read_record, to_json

NOTE_ID, LONGEST_NOTE = re.compile(r"n[0-9a-f]{6}"), 2000


def note_files(output: Path) -> list[Path]:
    """A file's stem is its note's id. A sync program's conflict copy has a longer one, and is no note."""
    return sorted(path for path in _folder(output).glob("*.json") if NOTE_ID.fullmatch(path.stem))


def add_note(text: str, now: datetime, settings: Settings) -> str:
    note = Note(text=checked_text(text), made_at=now)
    check_writable(settings.output, "output")
    while (path := _folder(settings.output) / f"n{secrets.token_hex(3)}.json").exists():
        pass
    _write(path, note, settings)
    return path.stem


def change_note(note_id: str, text: str, settings: Settings) -> None:
    """It keeps its date."""
    path = _existing(note_id, settings.output)
    _write(path, read_record(path, Note).model_copy(update={"text": checked_text(text)}), settings)


def remove_note(note_id: str, output: Path) -> None:
    _existing(note_id, output).unlink()
    for copy in _folder(output).glob(f"{note_id}?*.json"):
        copy.unlink(missing_ok=True)


def checked_text(text: str) -> str:
    if not 0 < len(line := plain_line(text)) <= LONGEST_NOTE:
        raise FieldError(Message("A note needs between 1 and {} characters. Split a longer one.", LONGEST_NOTE), "text")
    return line


def _existing(note_id: str, output: Path) -> Path:
    if not (NOTE_ID.fullmatch(note_id) and (path := _folder(output) / f"{note_id}.json").exists()):
        raise UsageError(Message("There is no note {}. `nightscribe note` lists them with their ids.", repr(note_id)))
    return path


def _write(path: Path, note: Note, settings: Settings) -> None:
    write_atomic(path, to_json(note), 0o666 if settings.shared_results else 0o600)


def _folder(output: Path) -> Path:
    return output / HIDDEN_FOLDER / "notes"
