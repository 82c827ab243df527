"""Change several files of a folder in one step, as others see it.

A twin of hard links takes the folder's place while the folder itself is changed elsewhere, and then the two swap back.
Leaving a new folder in its place would be simpler, but would strand a shell that is in it, and lose its tags.
"""

import ctypes
import errno
import os
import secrets
import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .files import short_key

# Shares and FAT disks can't swap or link; nor can a mount point, or a folder whose parent is not ours.
IMPOSSIBLE = {errno.EINVAL, errno.ENOSYS, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EMLINK}
IMPOSSIBLE |= {errno.EXDEV, errno.EBUSY, errno.EPERM, errno.EACCES, errno.EROFS}
# Linux's RENAME_EXCHANGE and macOS's RENAME_SWAP are the same number.
SWAP, AT_FDCWD = 2, -100


def backstage(folder: Path) -> Path:
    """Two levels down, where nothing that lists the results takes it for one."""
    return folder.with_name(f".nightscribe-{short_key(folder.name)}") / "folder"


@contextmanager
def behind_stand_in(folder: Path, unlinked: str) -> Iterator[Path]:
    """Yields where the folder is meanwhile, which without a twin is its own place. After an error the twin stays."""
    place = backstage(folder)
    try:
        _link_tree(folder, place, unlinked)
        swap(folder, place)
    except OSError as error:
        if error.errno not in IMPOSSIBLE:
            raise
        place = folder
    yield place
    if place != folder:
        swap(folder, place)


def clear_backstage(folder: Path, our_names: Collection[str]) -> None:
    """What the user saved while the two had changed places is first moved to the folder."""
    place = backstage(folder)
    if place.is_dir():
        for entry in place.iterdir():
            if entry.name not in our_names:
                _rescue(entry, folder / entry.name)
        # Half deleted, it might lack the list of our files, and the next call would take them for the user's.
        place.rename(place.with_name(secrets.token_hex(6)))
    shutil.rmtree(place.parent, ignore_errors=True)


def swap(first: Path, second: Path) -> None:
    libc, names = ctypes.CDLL(None, use_errno=True), (os.fsencode(first), os.fsencode(second))
    try:
        if sys.platform == "darwin":
            failed = libc.renamex_np(*names, SWAP)
        else:
            failed = libc.renameat2(AT_FDCWD, names[0], AT_FDCWD, names[1], SWAP)
    except AttributeError as error:
        raise OSError(errno.ENOSYS, "This C library can't swap folders") from error
    if failed:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), str(first))


def _link_tree(source: Path, target: Path, unlinked: str = "") -> None:
    target.mkdir(mode=0o700, parents=True)
    for entry in source.iterdir():
        if entry.name == unlinked:
            continue
        if _is_folder(entry):
            _link_tree(entry, target / entry.name)
        else:
            with suppress(FileNotFoundError):
                os.link(entry, target / entry.name, follow_symlinks=False)
    shutil.copystat(source, target)


def _rescue(path: Path, target: Path) -> None:
    if _is_folder(path):
        for entry in path.iterdir():
            _rescue(entry, target / entry.name)
    elif path.lstat().st_nlink == 1 and (
        not os.path.lexists(target) or path.lstat().st_mtime > target.lstat().st_mtime
    ):
        target.parent.mkdir(parents=True, exist_ok=True)
        path.replace(target)


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()
