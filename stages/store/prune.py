"""Keep the home folder from growing without bound. Results and the ledger are never touched.

Only what is named as we name it is deleted: home may be a folder where the user has `audio` or `checkpoints` too.
"""

import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...schemas.state import Fingerprint
from .access import OWNER
from .identity import Fingerprints
from .paths import path_from_uri
from .records import read_if_sound

DAY_SECONDS = 86_400
# In the checkpoints of a partial result, which `retry` needs in order to redo only the gaps.
PARTIAL_MARK = "partial"
PARTIAL_KEEP_DAYS = 365
KEYED_JSON = r"[0-9a-f]{16}\.json"


def new_audio_folder(home: Path) -> Path:
    """Only the run whose turn it is decodes, so any earlier one was left by a run that was stopped."""
    for folder in _named(home / "audio", "decoded-[0-9a-f]{8}"):
        shutil.rmtree(folder, ignore_errors=True)
    folder = home / "audio" / f"decoded-{secrets.token_hex(4)}"
    folder.mkdir(OWNER, parents=True)
    return folder


@contextmanager
def passing_audio_folder(home: Path) -> Iterator[Path]:
    """For a command that decodes outside this machine's turn."""
    folder = home / "audio" / f"passing-{secrets.token_hex(4)}"
    folder.mkdir(OWNER, parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def open_checkpoints(folder: Path, afresh: bool) -> None:
    if afresh and folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True, exist_ok=True)
    folder.touch()  # Its age decides when it is pruned.


def mark_partial(checkpoints: Path, is_partial: bool) -> None:
    if is_partial:
        (checkpoints / PARTIAL_MARK).touch()
    else:
        (checkpoints / PARTIAL_MARK).unlink(missing_ok=True)


def prune_daily(home: Path, keep_days: float) -> None:
    """Call it only while holding this machine's turn."""
    stamp = home / "pruned"
    if stamp.exists() and 0 <= _age_days(stamp) < min(1, keep_days):
        return
    stamp.touch()
    for folder in _named(home / "checkpoints", "[0-9a-f]{64}"):
        if _age_days(folder) > max(keep_days, PARTIAL_KEEP_DAYS if (folder / PARTIAL_MARK).exists() else 0):
            shutil.rmtree(folder, ignore_errors=True)
    for folder in _named(home / "audio", "passing-[0-9a-f]{8}"):
        with suppress(FileNotFoundError):
            if _age_days(folder) > 1:
                shutil.rmtree(folder, ignore_errors=True)
    for reply in _named(home / "replies", KEYED_JSON):
        with suppress(FileNotFoundError):  # `summarize` needs no turn, and may just have removed it.
            if _age_days(reply) > keep_days:
                reply.unlink()
    for path in _named(Fingerprints(home).folder, KEYED_JSON):
        if _age_days(path) > keep_days:
            saved = read_if_sound(path, Fingerprint)
            if not (saved and path_from_uri(saved.source_uri).exists()):
                path.unlink(missing_ok=True)


def _named(folder: Path, pattern: str) -> list[Path]:
    return [path for path in folder.glob("*") if re.fullmatch(pattern, path.name)]


def _age_days(path: Path) -> float:
    return (time.time() - path.stat().st_mtime) / DAY_SECONDS
