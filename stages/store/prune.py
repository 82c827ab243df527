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

from .access import OWNER
from .identity import Fingerprints

DAY_SECONDS = 86_400
# In the checkpoints of a partial result, which `retry` needs in order to redo only the gaps.
PARTIAL_MARK = "partial"
PARTIAL_KEEP_DAYS = 365
KEYED_JSON = r"[0-9a-f]{16}\.json"


def clear_audio(home: Path) -> None:
    """Only the run whose turn it is decodes, so any earlier folder was left by a run that was stopped."""
    for folder in named(home / "audio", "decoded-[0-9a-f]{8}"):
        shutil.rmtree(folder, ignore_errors=True)


def new_audio_folder(home: Path) -> Path:
    clear_audio(home)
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


def prune_daily(home: Path, keep_days: float, inbox: Path | None = None) -> None:
    """Call it only while holding this machine's turn."""
    stamp = home / "pruned"
    if stamp.exists() and 0 <= _age_days(stamp) < min(1, keep_days):
        return
    stamp.touch()
    for folder in named(home / "checkpoints", "[0-9a-f]{64}"):
        if _age_days(folder) > max(keep_days, PARTIAL_KEEP_DAYS if (folder / PARTIAL_MARK).exists() else 0):
            shutil.rmtree(folder, ignore_errors=True)
    for folder in named(home / "audio", "passing-[0-9a-f]{8}"):
        with suppress(FileNotFoundError):
            if _age_days(folder) > 1:
                shutil.rmtree(folder, ignore_errors=True)
    for reply in named(home / "replies", KEYED_JSON):
        with suppress(FileNotFoundError):  # `summarize` needs no turn, and may just have removed it.
            if _age_days(reply) > keep_days:
                reply.unlink()
    fingerprints = Fingerprints(home)
    in_use = set(map(fingerprints.place, inbox.rglob("*"))) if inbox else set()
    for path in set(named(fingerprints.folder, KEYED_JSON)) - in_use:
        if _age_days(path) > keep_days:
            path.unlink(missing_ok=True)


def named(folder: Path, pattern: str) -> list[Path]:
    return [path for path in folder.glob("*") if re.fullmatch(pattern, path.name)]


def _age_days(path: Path) -> float:
    return (time.time() - path.stat().st_mtime) / DAY_SECONDS
