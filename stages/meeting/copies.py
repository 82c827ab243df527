"""A meeting's files outside its folder: the Markdown copy that we keep current, and what `export --to` wrote."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path

from ...schemas.errors import NightscribeError, UsageError
from ...schemas.message import Message
from ...schemas.settings import Settings
from ...schemas.state import Copies
from ...schemas.summary import Summary
from ..export.document import with_front_matter
from ..export.minutes import Minutes
from ..export.people import people, without_lone_label
from ..replay.replay import Result
from ..store.access import access_for_result
from ..store.files import sha256, write_atomic
from ..store.ledger import HIDDEN_FOLDER, ledger_of
from ..store.paths import path_from_uri
from ..store.records import read_if_sound, to_json
from ..store.results import safe_stem
from ..system.cures import explain
from ..text.printing import printable
from ..text.titles import series_in

ID_PROPERTY, ID_LENGTH = "nightscribe", 16
# The id comes first in the front matter, but a note program may sort the properties.
FRONT_MATTER_BYTES = 8000


def refresh_copy(folder: Path, result: Result, settings: Settings) -> list[str]:
    """Returns what the user should be told. It never fails, since the result itself is safe by now."""
    if not (settings.markdown_folder and result.edition.summary):
        return []
    try:
        return _refresh(folder, result, result.edition.summary, settings.markdown_folder, settings)
    except (NightscribeError, OSError) as error:
        return [Message("The copy in {} was not written: {}", settings.markdown_folder, explain(error))]


def export_to(target: Path, content: bytes, folder: Path, meeting_id: str, settings: Settings) -> None:
    """It replaces only an earlier export of this meeting that is as we wrote it."""
    copies, target = _read(folder, meeting_id), target.absolute()
    if os.path.lexists(target) and not _is_unchanged(target, copies.exported):
        raise UsageError(
            f"{target} exists, and is not an unchanged export of this meeting. Remove it, or give another name."
        )
    if not target.parent.is_dir():
        raise UsageError(f"There is no folder {target.parent}. Make it first.")
    write_atomic(target, content, 0o666 & access_for_result([folder], target.parent, settings))
    _write(
        folder, meeting_id, copies.model_copy(update={"exported": copies.exported | {target.as_uri(): sha256(content)}})
    )


def remove_copies(folder: Path, meeting_id: str, settings: Settings) -> tuple[list[Path], list[str]]:
    """Removes those that are as we wrote them. Returns these, and a line on each of the others."""
    copies = _read(folder, meeting_id)
    hashes = copies.kept_current | copies.exported
    ours, in_vault = list(map(path_from_uri, hashes)), set(_moved(settings.markdown_folder, meeting_id))
    if not any(
        path_from_uri(uri).exists() for uri in copies.kept_current
    ):  # It was moved. Any second one is the user's.
        ours += sorted(in_vault, key=lambda path: path.stat().st_mtime)[:1]
    removed = [path for path in dict.fromkeys(ours) if _is_unchanged(path, hashes)]
    others: list[str] = [
        Message("{}, an export that was moved or deleted since", path)
        for path in map(path_from_uri, copies.exported)
        if not path.exists()
    ]
    for path in removed:
        path.unlink()
    _place(folder, meeting_id).unlink(missing_ok=True)
    return removed, others + [
        Message("{}, a copy that you changed or made", path) for path in sorted({*ours, *in_vault}) if path.exists()
    ]


def file_stem(summary: Summary) -> str:
    """Obsidian can't link to a name with these marks."""
    return safe_stem(re.sub(r"[#^\[\]]", "", f"{summary.date or ''} {summary.title or ''}")) or "minutes"


def _refresh(folder: Path, result: Result, summary: Summary, vault: Path, settings: Settings) -> list[str]:
    meeting_id = result.run.source.sha256
    copies = _read(folder, meeting_id)
    earlier = [path for path in map(path_from_uri, copies.kept_current) if path.exists() and path.is_relative_to(vault)]
    if not earlier and (copies.kept_current or result.log):
        earlier = sorted(_moved(vault, meeting_id), key=lambda path: path.stat().st_mtime)[:1]
    if changed := [path for path in earlier if not _is_unchanged(path, copies.kept_current)]:
        return [Message("{} was changed by you, so it stays as it is.", printable(changed[0]))]
    transcript = result.edition.transcript
    properties = {
        ID_PROPERTY: meeting_id[:ID_LENGTH],
        "title": summary.title,
        "date": summary.date,
        "series": summary.series or series_in(summary.title or "") or None,
        "people": [person.name for person in people(without_lone_label(transcript))],
    }
    content = with_front_matter(Minutes(summary, transcript).to_keep(), properties)
    place, stem = earlier[0].parent if earlier else vault, file_stem(summary)
    names = (place / (f"{stem} {number}.md" if number > 1 else f"{stem}.md") for number in count(1))
    target = next(path for path in names if path in earlier or not path.exists())
    place.mkdir(parents=True, exist_ok=True)
    write_atomic(target, content, 0o666 & access_for_result([folder], place, settings))
    _write(folder, meeting_id, copies.model_copy(update={"kept_current": {target.as_uri(): sha256(content)}}))
    for path in (path for path in earlier if path != target):
        path.unlink()
    return []


def _moved(vault: Path | None, meeting_id: str) -> Iterator[Path]:
    """The copies anywhere in the folder, by the id in their front matter."""
    mark = re.compile(rf"(?m)^{ID_PROPERTY}: ['\"]?{meeting_id[:ID_LENGTH]}".encode())
    for path in vault.rglob("*.md") if vault and meeting_id else []:
        with suppress(OSError), path.open("rb") as file:
            if mark.search(file.read(FRONT_MATTER_BYTES)):
                yield path


def _is_unchanged(path: Path, hashes: dict[str, str]) -> bool:
    is_small = path.is_file() and not path.is_symlink() and path.stat().st_size < 10**8
    return is_small and sha256(path.read_bytes()) in hashes.values()


def _read(folder: Path, meeting_id: str) -> Copies:
    return read_if_sound(_place(folder, meeting_id), Copies) or Copies()


def _write(folder: Path, meeting_id: str, copies: Copies) -> None:
    write_atomic(_place(folder, meeting_id), to_json(copies), 0o600)


def _place(folder: Path, meeting_id: str) -> Path:
    return ledger_of(folder).output / HIDDEN_FOLDER / "copies" / f"{meeting_id}.json"
