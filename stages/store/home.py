"""The home folder holds meetings' audio and text, so it is its owner's alone."""

import shutil
import stat
from pathlib import Path

from ...schemas.errors import UnavailableError
from ...schemas.message import Message
from ...schemas.state import Voiceprint
from .access import EVERYONE, OWNER, restrict
from .files import check_writable
from .paths import NOT_HIDDEN
from .records import read_if_sound

FOLDERS = {
    "audio",
    "checkpoints",
    "fingerprints",
    "locks",
    "logs",
    "mounts",
    "prefect",
    "replies",
    "runs",
    "search",
    "voices",
}
FILES = {"advised-of-writer", "glossary.txt", "nightly.json", "pruned", "secret", "service.json", "settings.toml"}
# Room for Prefect's database, checkpoints and the ledger, so that a failure can still be recorded.
SPARE_DISK_BYTES = 50_000_000


def open_home(home: Path) -> None:
    """Makes sure that the home folder is writable, private and has room."""
    check_writable(home, "home")
    make_private(home)
    check_room(home)


def make_private(home: Path) -> None:
    """Closes the home folder. If it holds other things too, or is another user's, only our folders are closed."""
    home.mkdir(OWNER, parents=True, exist_ok=True)
    if (
        _is_open(home)
        and {path.name for path in home.glob(NOT_HIDDEN)} <= FOLDERS | FILES
        and not home.stat().st_mode & stat.S_ISVTX
    ):
        restrict(home, OWNER)
    if _is_open(home):
        for name in FOLDERS - {"audio"}:  # That one may be the user's, and what we decode into it is closed anyway.
            (home / name).mkdir(OWNER, exist_ok=True)
            restrict(home / name, OWNER)


def _is_open(folder: Path) -> bool:
    return bool(folder.stat().st_mode & EVERYONE & ~OWNER)


def check_room(home: Path) -> None:
    """Refuses a full disk before Prefect meets it, since that says only "500 Internal Server Error"."""
    if (free := shutil.disk_usage(home).free) < SPARE_DISK_BYTES:
        raise UnavailableError(
            Message(
                "The disk of the home folder {} is full ({} MB are left). Free some space, or set "
                "NIGHTSCRIBE_HOME to another disk.",
                home,
                free // 10**6,
            )
        )


def voiceprints(home: Path) -> dict[Path, Voiceprint]:
    return {path: each for path in sorted(home.glob("voices/*.json")) if (each := read_if_sound(path, Voiceprint))}


def service_lock_path(home: Path) -> Path:
    return home / "locks" / "service.lock"
