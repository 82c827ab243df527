"""Helper models: single ONNX files, of the user's or from the hub. A run can do without any of them."""

import re
import shutil
import time
from pathlib import Path
from typing import Literal

from ...schemas.errors import NightscribeError, UnavailableError
from ...schemas.model import HelperRecord
from ..store.files import UNFINISHED, short_key, write_atomic
from ..store.identity import hash_file
from ..store.locks import file_lock
from ..store.prune import DAY_SECONDS
from ..store.records import read_if_sound, to_json
from ..text.printing import Say

# A repository, then the file's path in it unless it has only one.
ON_THE_HUB = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:/(\w[\w./-]*\.onnx)|(?<!\.onnx))", re.ASCII)
Fetching = Literal["now", "daily", "never"]
"""With "daily", a download that failed is not tried again for a day."""


def get_helper(name: str, models_dir: Path, say: Say, fetching: Fetching) -> Path:
    if not (place := ON_THE_HUB.fullmatch(name)):
        if not Path(name).is_file():
            raise UnavailableError(f"There is no file {name}. Name an ONNX file, or owner/repository/file.onnx.")
        return Path(name)
    path = models_dir / "helpers" / f"{place[1].replace('/', '--')}-{short_key(name)[:8]}.onnx"
    if _is_sound(path):
        return path
    if fetching == "never":
        raise UnavailableError(f"{place[1]} is not on this machine, or is damaged.")
    with file_lock(path.with_suffix(".lock")):
        failure = path.with_suffix(".failed")
        if fetching == "daily" and failure.exists() and 0 <= time.time() - failure.stat().st_mtime < DAY_SECONDS:
            raise UnavailableError(f"{place[1]} could not be downloaded earlier today.")
        try:
            if not _is_sound(path):
                _fetch(name, place[1], place[2], path, say)
        except NightscribeError:
            failure.touch()
            raise
        failure.unlink(missing_ok=True)
    return path


def stored_helpers(models_dir: Path) -> list[tuple[Path, HelperRecord]]:
    return [(path, record) for path in sorted(models_dir.glob("helpers/*.onnx")) if (record := _record(path))]


def remove_helpers(name: str | None, models_dir: Path) -> list[Path]:
    """With no name, all."""
    removed = [path for path, record in stored_helpers(models_dir) if name in (None, record.source)]
    for path in removed:
        path.with_suffix(".json").unlink()
        path.unlink()
    return removed


def _record(path: Path) -> HelperRecord | None:
    return read_if_sound(path.with_suffix(".json"), HelperRecord) if path.exists() else None


def _is_sound(path: Path) -> bool:
    return bool((record := _record(path)) and record.sha256 == hash_file(path).sha256)


def _fetch(name: str, repository: str, file: str | None, path: Path, say: Say) -> None:
    from .download import download_file  # It imports slowly, and most runs don't need it.

    scratch = path.with_name(UNFINISHED + path.stem)
    try:
        download_file(repository, file, scratch, say).replace(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    write_atomic(path.with_suffix(".json"), to_json(HelperRecord(source=name, sha256=hash_file(path).sha256)))
