"""A file is known by its content."""

import hashlib
import shlex
import stat
import time
from pathlib import Path

from ...schemas.errors import BadRecordingError, UnavailableError
from ...schemas.message import Message
from ...schemas.state import Fingerprint, Signature
from .files import short_key, write_atomic
from .records import read_if_sound, to_json

# Coarse file systems give a second write within this time the same stamps.
STAMP_RESOLUTION_NS = 2 * 10**9
CHANGED = Message("The file changed while it was read. Run it again once it is complete.")


def signature(path: Path) -> Signature:
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        if path.is_dir():
            raise BadRecordingError(f"This is a folder. Run: nightscribe sweep --inbox {shlex.quote(str(path))}")
        raise BadRecordingError("This is not a regular file. Save it to a file first.")
    return Signature(size=status.st_size, mtime_ns=status.st_mtime_ns, ctime_ns=status.st_ctime_ns)


def check_unchanged(path: Path, before: Fingerprint) -> None:
    """New stamps alone prove nothing: Finder, Spotlight and iCloud move ctime when they touch a file's attributes."""
    if signature(path) != before.signature and hash_file(path).sha256 != before.sha256:
        raise UnavailableError(CHANGED)


def hash_file(path: Path) -> Fingerprint:
    for _ in range(2):  # The first reading of a file that a cloud drive had evicted fetches it, which moves its stamps.
        before = signature(path)
        with path.open("rb") as file:
            content = hashlib.file_digest(file, "sha256")
        if signature(path) == before:
            return Fingerprint(signature=before, sha256=content.hexdigest())
    raise UnavailableError(CHANGED)


class Fingerprints:
    """Spares the hashing of a file whose signature is unchanged."""

    def __init__(self, home: Path) -> None:
        self.folder = home / "fingerprints"

    def known(self, path: Path) -> Fingerprint | None:
        saved = read_if_sound(self.place(path), Fingerprint)
        return saved if saved and saved.signature == signature(path) else None

    def of(self, path: Path) -> Fingerprint:
        return self.known(path) or self.remember(path, hash_file(path))

    def remember(self, path: Path, fingerprint: Fingerprint) -> Fingerprint:
        if abs(time.time_ns() - fingerprint.signature.ctime_ns) > STAMP_RESOLUTION_NS:
            write_atomic(self.place(path), to_json(fingerprint))
        return fingerprint

    def place(self, path: Path) -> Path:
        return self.folder / f"{short_key(str(path.absolute()))}.json"
