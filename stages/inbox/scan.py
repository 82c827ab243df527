"""Which files in the inbox are recordings. It lists folders, because file events don't arrive on network shares."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from ...schemas.errors import UnavailableError
from ...schemas.message import Message
from ...schemas.settings import Settings
from ...schemas.state import Mount
from ..store.companions import (
    EXTENSIONS,
    MIX,
    companions_of,
    is_beside_recording,
    is_named_as_notes,
    may_be_companion,
    may_be_transcript,
)
from ..store.files import short_key, write_atomic
from ..store.paths import is_same, lies_in, path_from_uri
from ..store.records import read_if_sound, to_json
from ..store.results import TRANSCRIPT, WRITTEN
from ..system.cures import cure_for
from ..text.printing import printable

# Hidden files cover macOS, rsync, Syncthing, Nextcloud and Dropbox; the rest are Windows', NAS boxes' and browsers'.
LITTER = re.compile(
    r"^(\.|~\$|~syncthing~|@eaDir$|#recycle$|#snapshot$|\$RECYCLE\.BIN$|__MACOSX$|lost\+found$"
    r"|System Volume Information$|Icon\r$|Thumbs\.db$|desktop\.ini$|digest-[\d-]+.*\.(md|mp3)$|index\.html$)"
    r"|(\.(part|partial|filepart|crdownload|download|opdownload|tmp|temp|!sync|!qb|!ut|icloud)|~)$",
    re.IGNORECASE,
)

Stamp = tuple[int, int, int]
"""Size, mtime and ctime: a Signature, but cheap enough to make for thousands of files on every look."""


@dataclass
class Listing:
    recordings: dict[str, Stamp] = field(default_factory=dict)
    beside: dict[str, Stamp] = field(default_factory=dict)
    """Transcripts, notes and events that lie beside a recording. They belong to its meeting."""
    ignored: list[str] = field(default_factory=list)
    """Neither recordings nor litter. `status` shows them, so that none is passed over unnoticed."""
    problems: list[str] = field(default_factory=list)


def scan(settings: Settings) -> Listing:
    listing = Listing()
    ours = (settings.output, settings.home, settings.models_dir)
    folders = [str(settings.inbox)]
    while folders:
        folder = folders.pop()
        is_root = folder == str(settings.inbox)
        try:
            with os.scandir(folder) as found:
                entries = {entry.name: entry for entry in found}
        except OSError as error:
            problem = Message("{} can't be read ({}).", printable(folder), error.strerror)
            if is_root:
                missing = Message("Check --inbox, or mount the folder. For a first start, run `nightscribe init`.")
                cure = missing if isinstance(error, FileNotFoundError) else cure_for(error)
                raise UnavailableError(Message("The inbox {} {}", problem, cure)) from error
            if not isinstance(error, FileNotFoundError):
                listing.problems.append(Message("The folder {} {}", problem, cure_for(error)))
            continue
        if is_root:
            check_mounted(settings.inbox, settings.home, looks_empty=not entries, otherwise=Message("put a file in it"))
        elif (WRITTEN in entries and TRANSCRIPT in entries) or any(is_same(folder, own) for own in ours):
            continue
        recordings = {name for name in entries if EXTENSIONS.search(name)}
        for name, entry in entries.items():
            if may_be_companion(name) and is_beside_recording(name, recordings):
                wanted_in = listing.beside
            else:
                is_transcript = settings.import_transcripts and may_be_transcript(name) and not is_named_as_notes(name)
                wanted_in = listing.recordings if name in recordings or is_transcript else None
            if not LITTER.search(name):
                _sort(entry, wanted_in, settings.inbox, listing, folders)
            # Firefox keeps an empty file under the final name while it downloads.
            if f"{name}.part" in entries and listing.recordings.get(entry.path, (1,))[0] == 0:
                del listing.recordings[entry.path]
    _join_companions(listing)
    return listing


def _join_companions(listing: Listing) -> None:
    """A meeting in several files is listed as its mix, and has changed when any of them has."""
    for path in [path for path in listing.recordings if MIX.fullmatch(path.rpartition(os.sep)[2])]:
        for other in companions_of(Path(path)).paths if path in listing.recordings else []:
            if stamp := listing.recordings.pop(str(other), None):
                size, *times = listing.recordings[path]
                listing.recordings[path] = (size, max(times[0], stamp[1]), max(times[1], stamp[2]))


def _stamp(entry: os.DirEntry[str]) -> Stamp:
    status = entry.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _sort(
    entry: os.DirEntry[str], wanted_in: dict[str, Stamp] | None, inbox: Path, listing: Listing, folders: list[str]
) -> None:
    try:
        if entry.is_dir(follow_symlinks=False):
            folders.append(entry.path)
        elif wanted_in is not None and entry.is_file() and (not entry.is_symlink() or lies_in(Path(entry), inbox)):
            wanted_in[entry.path] = _stamp(entry)
        else:
            listing.ignored.append(entry.path)
    except FileNotFoundError:
        pass  # Renamed or removed just now.
    except OSError as error:
        listing.problems.append(
            Message("{} can't be read ({}). {}", printable(entry.path), error.strerror, cure_for(error))
        )


def check_mounted(folder: Path, home: Path, looks_empty: bool, otherwise: str) -> None:
    """An unmounted share leaves an empty folder, which looks like nothing to do, or nothing done."""
    real = folder.resolve()
    mount = Mount(uri=next(place for place in (real, *real.parents) if os.path.ismount(place)).as_uri())
    memory = home / "mounts" / f"{short_key(str(folder))}.json"
    known = read_if_sound(memory, Mount)
    if looks_empty and known and len(known.uri) > len(mount.uri):
        raise UnavailableError(
            Message(
                "{} is empty, and {} is no longer mounted. Mount it; or, if this is now a local folder, {}.",
                printable(folder),
                printable(path_from_uri(known.uri)),
                otherwise,
            )
        )
    if known != mount:
        write_atomic(memory, to_json(mount))
