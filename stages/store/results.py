"""A result folder, and the one way in which it changes: all files at once, and never over the user's edits."""

import hashlib
import io
import os
import re
import shutil
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from itertools import count
from pathlib import Path

from ...schemas.errors import UnavailableError
from ...schemas.message import Message
from ...schemas.state import Written
from .access import EVERYONE, OWNER, restrict
from .companions import zoom_folder_name
from .files import atomic_file, write_atomic
from .locks import file_lock, try_acquire
from .paths import NOT_HIDDEN
from .records import read_if_sound, to_json
from .stand_in import backstage, behind_stand_in, clear_backstage

WRITTEN = ".written.json"
TRANSCRIPT, TEXT, SUMMARY, MINUTES = "transcript.json", "transcript.txt", "summary.json", "summary.md"
REPORT, AUDIO, RUN = "report.html", "audio.mp3", "run.json"
LOG, ORIGINAL, UNEDITED = "corrections.json", "transcript.original.json", "summary.original.json"
OLDER_EDITS = "edits.json"
SRT, VTT = "transcript.srt", "transcript.vtt"
EXPORTS = {kind: f"minutes.{kind}" for kind in ("docx", "html", "md", "eml")}
SPOKEN = "minutes.mp3"
# They are made on demand, and removed when the meeting changes.
ON_DEMAND = (*EXPORTS.values(), SPOKEN)
DELIVERED = (TRANSCRIPT, TEXT, SRT, VTT, SUMMARY, MINUTES, REPORT, AUDIO, RUN, LOG, ORIGINAL, UNEDITED, OLDER_EDITS)
INDEX = "index.html"
# File systems allow 255 bytes, and a name grows when it is decomposed or superseded.
LONGEST_STEM_BYTES = 120
# A change is written whole into STAGED. Once that is renamed COMMITTED, whoever comes next finishes it.
LOCK, STAGED, COMMITTED = ".nightscribe-lock", ".nightscribe-staged", ".nightscribe-committed"
REMOVAL = ".removed"
QUIET_WAIT_SECONDS = 5

Files = Mapping[str, bytes | Path | None]
"""By name. A path is copied, for what is too large to hold in memory; None removes the file."""


def folder_name(source: Path, source_sha256: str) -> str:
    """A result's name, which is safe on every file system and as a command's argument."""
    return f"{safe_stem(zoom_folder_name(source) or source.stem) or 'recording'}-{source_sha256[:8]}"


def safe_stem(name: str) -> str:
    stem = re.sub(r'[\x00-\x1f\x7f-\x9f\ud800-\udfff/\\:*?"<>|]', "_", unicodedata.normalize("NFC", name))
    return stem.encode()[:LONGEST_STEM_BYTES].decode(errors="ignore").strip(" .-")


class ResultFolder:
    def __init__(self, path: Path, access: int = EVERYONE) -> None:
        """New files are no more open than access, the folder and the umask allow."""
        self.path, self.access = path, access
        self._is_locked = False
        self._notes: list[str] = []

    def has(self, name: str) -> bool:
        return (self.path / name).exists()

    def is_whole(self) -> bool:
        return RUN in self.written().sha256 and not self.lacking() and not self.has(COMMITTED)

    def lacking(self) -> list[str]:
        """The files of a delivered result that are not there. An export is the user's to take away."""
        names = {TRANSCRIPT, RUN, *self.written().sha256} - {*ON_DEMAND}
        return sorted(name for name in names if not (self.path / name).is_file())

    def written(self) -> Written:
        return read_if_sound(self.path / WRITTEN, Written) or Written()

    def is_edited(self, name: str) -> bool:
        return self.has(name) and not _holds(self.path / name, self.written().sha256.get(name))

    @contextmanager
    def locked(self, on_long_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Hold it from reading a result to changing it. The lock is in the folder, so it moves with it."""
        if self._is_locked:
            yield
            return
        is_new, lock = not self.path.exists(), file_lock(self.path / LOCK)
        if not try_acquire(lock, QUIET_WAIT_SECONDS):
            on_long_wait()
            lock.acquire()
        self._is_locked = True
        try:
            self._clear_up()
            if self.has(COMMITTED):
                self._notes += self._move_in()
            yield
        finally:
            self._is_locked = False
            with suppress(OSError):
                (self.path / LOCK).unlink()
                if is_new:
                    self.path.rmdir()  # Only if nothing came of it.
            lock.release()

    def finish(self) -> None:
        """Finishes a change that was cut short on a disk that can't swap folders."""
        with self.locked():
            pass

    def replace(self, files: Files) -> list[str]:
        """Returns a note for each file that the user had edited. Other files are left as they are."""
        with self.locked():
            # Other folders, such as one that `summarize` is told to write to, may hold anything and any amount of it.
            is_result = TRANSCRIPT in files or RUN in files
            real = self.path.resolve()
            if is_result:
                restrict(real, self.access)
            try:
                self._stage(files)
                with behind_stand_in(real, unlinked=STAGED) if is_result else nullcontext(real) as place:
                    (place / STAGED).rename(place / COMMITTED)
                    notes = ResultFolder(place)._move_in()
            finally:
                with suppress(OSError):  # The next change tries again.
                    self._clear_up()
        notes, self._notes = self._notes + notes, []
        return notes

    def remove(self) -> list[Path]:
        """Removes our files, and returns what is left in the folder. A call that was cut short can be repeated."""
        with self.locked():
            written = self.written().sha256
            # A file that the user has edited is theirs. Finder leaves the last one in any folder.
            ours = {
                *([name for name in written if not self.is_edited(name)] if written else DELIVERED),
                WRITTEN,
                ".DS_Store",
            }
            # A folder is known for a result by these three, so they go last.
            for path in sorted(
                self.path.iterdir(), key=lambda path: (path.name == WRITTEN, path.name in (TRANSCRIPT, RUN))
            ):
                if path.name.removeprefix("._") in ours and not path.is_dir():
                    path.unlink()
        if left := sorted(self.path.iterdir()):
            return left
        self.path.resolve().rmdir()
        self.path.unlink(missing_ok=True)  # It may have been a link to the folder.
        return []

    def _stage(self, files: Files) -> None:
        """All that needs room on the disk happens here, before anything has changed."""
        staged, hashes = self.path / STAGED, dict(self.written().sha256)
        mode = (self.path.stat().st_mode & self.access | OWNER) & 0o666
        for name, content in files.items():
            if self.has(name) and not os.access(self.path / name, os.R_OK):
                raise UnavailableError(
                    Message(
                        "{} is another user's, and private. Where users share a folder, each must set shared_results = "
                        "true; its owner can then delete this file or open it up.",
                        self.path / name,
                    )
                )
            if content is None:
                hashes.pop(name, None)
                write_atomic(staged / f"{name}{REMOVAL}", b"")
            elif not self._has_already(name, digest := _sha256(content), mode):
                hashes[name] = digest
                with _opened(content) as source, atomic_file(staged / name, mode) as file:
                    shutil.copyfileobj(source, file)
        write_atomic(staged / WRITTEN, to_json(Written(sha256=hashes)))

    def _has_already(self, name: str, digest: str, mode: int) -> bool:
        """A file that stays the same is left alone, so that no sync program uploads it again."""
        path = self.path / name
        is_as_written = self.written().sha256.get(name) == digest and _holds(path, digest)
        return is_as_written and not path.stat().st_mode & 0o666 & ~mode

    def _move_in(self) -> list[str]:
        """Moves a committed change in. It can be repeated after any stop, since the old hashes are replaced last."""
        committed, notes = self.path / COMMITTED, []
        old, new = self.written().sha256, ResultFolder(committed).written().sha256
        # Programs take run.json to say that the rest is there.
        for staged in sorted(committed.glob(NOT_HIDDEN), key=lambda path: (path.name == RUN, path.name)):
            target = self.path / staged.name.removesuffix(REMOVAL)
            if target.exists() and not _holds(target, old.get(target.name), new.get(target.name)):
                copies = (target.with_stem(f"{target.stem}.edited-{number}") for number in count(1))
                copy = target.rename(next(copy for copy in copies if not os.path.lexists(copy)))
                notes.append(Message("You had edited {}; your version is kept as {}.", target.name, copy.name))
            if staged.suffix == REMOVAL:
                target.unlink(missing_ok=True)
                staged.unlink()
            else:
                staged.replace(target)
        with suppress(FileNotFoundError):
            (committed / WRITTEN).replace(self.path / WRITTEN)
        shutil.rmtree(committed)
        return notes

    def _clear_up(self) -> None:
        shutil.rmtree(self.path / STAGED, ignore_errors=True)
        real = self.path.resolve()
        listings = (real, backstage(real), backstage(real) / COMMITTED)
        ours = {name for place in listings for name in ResultFolder(place).written().sha256}
        clear_backstage(real, ours | {WRITTEN, LOCK, STAGED, COMMITTED})


def _holds(path: Path, *hashes: str | None) -> bool:
    return path.is_file() and _sha256(path) in hashes


def _opened(content: bytes | Path) -> io.BufferedIOBase:
    return content.open("rb") if isinstance(content, Path) else io.BytesIO(content)


def _sha256(content: bytes | Path) -> str:
    with _opened(content) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
