"""Who may read what we write. An access is a folder's mode; a file gets it without the bits for running."""

import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ...schemas.settings import Settings

OWNER, GROUP, EVERYONE = 0o700, 0o770, 0o777


def access_like(source: Path, place: Path) -> int:
    """The access for what is made from source and put into the folder place, so that nobody new may read it."""
    source, place = source.resolve(), place.resolve()
    there = place.stat()
    group = there.st_gid if there.st_mode & stat.S_ISGID or sys.platform == "darwin" else os.getegid()
    # A readable file in a closed folder is private too, unless that folder also closes off the place.
    guards = [(source, 0o044), *((folder, 0o011) for folder in source.parents if not place.is_relative_to(folder))]
    access = EVERYONE
    for path, needed in guards:
        status = path.stat()
        if status.st_mode & needed != needed:
            access &= GROUP if status.st_mode & needed & GROUP and status.st_gid == group else OWNER
    return access


def access_for_result(sources: Iterable[Path], place: Path, settings: Settings) -> int:
    """A result is as private as the most private file that it is made from."""
    return EVERYONE if settings.shared_results else access_to_all(sources, place)


def access_to_all(sources: Iterable[Path], place: Path) -> int:
    """The access for something in place that is made from all these files or folders."""
    access = EVERYONE
    for source in sources:
        with suppress(FileNotFoundError):
            access &= access_like(source, place)
    return access


def restrict(folder: Path, access: int) -> None:
    mode = stat.S_IMODE(folder.stat().st_mode)
    if mode & EVERYONE & ~access:
        with suppress(OSError):  # FAT disks and some shares have no modes, and another user's folder is theirs.
            folder.chmod(mode & (access | ~EVERYONE))
