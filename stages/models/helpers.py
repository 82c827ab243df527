"""Helper models: single files, of the user's or from the hub. A run can do without any of them."""

import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Literal

from ...schemas.errors import UnavailableError
from ...schemas.message import Message
from ...schemas.model import HelperRecord, on_the_hub
from ..store.files import UNFINISHED, short_key, write_atomic
from ..store.identity import STAMP_RESOLUTION_NS, Fingerprints, hash_file, signature
from ..store.locks import file_lock
from ..store.records import read_if_sound, to_json
from ..text.printing import Say
from .download import at_most_daily, download_file

ONNX, GGUF, PACKED = ".onnx", ".gguf", ".packed"
Fetching = Literal["now", "daily", "never"]
"""With "daily", a download that failed is not tried again for a day."""


def get_helper(
    name: str,
    models_dir: Path,
    say: Say,
    fetching: Fetching,
    suffix: str = ONNX,
    make: Callable[[Path, Say], Path] | None = None,
) -> Path:
    """make is for a model that we convert. It gets a scratch folder, and returns the file."""
    if not (place := on_the_hub(name, suffix)):
        if not Path(name).is_file():
            raise UnavailableError(
                f"There is no file {name}. Name a {suffix} file, or owner/repository/file{suffix} on huggingface.co."
            )
        return Path(name)
    (repository, file), path = place, helper_path(name, models_dir, suffix)
    if fetching == "now" and path.exists():
        reread(path)
    if _is_sound(path):
        return path
    if fetching == "never":
        raise UnavailableError(Message("{} is not on this machine, or is damaged.", repository))

    def download(folder: Path, say: Say) -> Path:
        return download_file(repository, file, folder, say, suffix)

    with file_lock(path.with_suffix(".lock")):
        failure = path.with_suffix(".failed")
        if fetching == "now":
            failure.unlink(missing_ok=True)
        with at_most_daily(repository, failure):
            if not _is_sound(path):
                _fetch(name, make or download, path, say)
    return path


def helper_path(name: str, models_dir: Path, suffix: str) -> Path:
    """Where a helper from the hub is kept."""
    return models_dir / "helpers" / f"{'--'.join(name.split('/')[:2])}-{short_key(name)[:8]}{suffix}"


def stored_helpers(models_dir: Path) -> dict[str, Path]:
    """The helpers on this machine, by name."""
    paths = sorted(path for suffix in (ONNX, GGUF, PACKED) for path in models_dir.glob(f"helpers/*{suffix}"))
    return {record.source: path for path in paths if (record := _record(path))}


def reread(path: Path) -> str:
    """Hashes a helper anew. Runs go by its stamps, but a failing disk changes content without changing those."""
    _known_hash.cache_clear()
    fingerprint = hash_file(path)
    with suppress(OSError):  # The models folder may be read-only.
        Fingerprints(path.parent).remember(path, fingerprint)
    return fingerprint.sha256


def remove_helper(path: Path) -> None:
    Fingerprints(path.parent).place(path).unlink(missing_ok=True)
    path.with_suffix(".json").unlink()
    path.unlink()


def _record(path: Path) -> HelperRecord | None:
    return read_if_sound(path.with_suffix(".json"), HelperRecord) if path.exists() else None


def _is_sound(path: Path) -> bool:
    if not (record := _record(path)):
        return False
    stamps = signature(path)
    is_settled = time.time_ns() - stamps.ctime_ns > STAMP_RESOLUTION_NS
    return record.sha256 == (_known_hash(path, str(stamps)) if is_settled else hash_file(path).sha256)


@cache
def _known_hash(path: Path, _stamps: str) -> str:
    known = Fingerprints(path.parent).known(path)
    return known.sha256 if known else reread(path)


def _fetch(name: str, make: Callable[[Path, Say], Path], path: Path, say: Say) -> None:
    scratch = path.with_name(UNFINISHED + path.stem)
    try:
        make(scratch, say).replace(path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    write_atomic(path.with_suffix(".json"), to_json(HelperRecord(source=name, sha256=hash_file(path).sha256)))
