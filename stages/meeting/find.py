"""Find the one meeting that a user means."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import orjson

from ...schemas.errors import UsageError
from ...schemas.state import Entry
from ..store.companions import without_companions
from ..store.identity import hash_file
from ..store.ledger import Ledger, ledger_of
from ..store.paths import is_same, path_from_uri
from ..store.results import SUMMARY, TRANSCRIPT, folder_name
from ..store.whereabouts import by_meeting, find_results, is_result, meeting_id_in, result_folders, source_of
from ..text.chinese import folded
from ..text.printing import first_few

SHORT_ID = 8


class NoMeetingError(UsageError):
    pass


@dataclass(frozen=True)
class Meeting:
    id: str
    """The hash of its recording. Empty for an unfinished result that no ledger knows."""
    folder: Path
    """Where its result is. For a recording that failed, or whose result was deleted, where it would be."""
    ledger: Ledger
    has_result: bool = True
    copies: list[Path] = field(default_factory=list)
    """Other folders that hold the same meeting, such as a sync program's conflict copies."""
    copy_of: Path | None = None
    """Where the user has named such a copy by its path."""

    def entry(self) -> Entry | None:
        """Its entry in the ledger. A copy, or a folder that was sent on, has none."""
        return None if self.copy_of or not self.id else self.ledger.get(self.id)

    @cached_property
    def source(self) -> Path:
        if (entry := self.entry()) and entry.source_uri:
            return path_from_uri(entry.source_uri)
        source = source_of(self.folder)
        return Path(source.path if source else self.folder.name)

    @cached_property
    def names(self) -> set[str]:
        """The names of its folder and of its recording, each with and without its ending."""
        stem = re.sub(rf"-[0-9a-f]{{{SHORT_ID}}}$", "", self.folder.name)
        return set(map(_comparable, [self.folder.name, stem, self.source.name, self.source.stem]))

    @cached_property
    def title(self) -> str:
        with suppress(OSError, ValueError, AttributeError):
            return _comparable(str(orjson.loads((self.folder / SUMMARY).read_bytes()).get("title") or ""))
        return ""


def find(output: Path, name: str, exact: bool = False, needs_result: bool = True) -> Meeting:
    """Returns exactly one meeting, or raises an error that lists the candidates.

    name is a result folder, a file in one, a recording, an id, a name or a title. Unless exact, a part of a name or of
    a title will do.
    """
    if not name.strip():
        raise UsageError("Name the meeting.")
    for folder in _folders_named(name, output):
        if _is_result(folder):
            return meeting_at(folder)
    known = [each for each in meetings_in(output) if each.has_result or not needs_result]
    for fits in _ways_to_fit(name, exact):
        found = list(filter(fits, known))
        if len(found) == 1:
            return found[0]
        if found:
            raise UsageError(f"{name!r} fits {len(found)} meetings: {_listed(found)}. Name one.")
    if exact and (
        near := [each for each in known if any(_comparable(name) in own for own in (*each.names, each.title))]
    ):
        raise NoMeetingError(f"No meeting is named exactly {name!r}. Give the whole name, such as {_listed(near)}.")
    raise NoMeetingError(f"There is no meeting {name!r} in {output}. Give its result folder, or the output with -o.")


def meeting_at(folder: Path) -> Meeting:
    """The meeting of a result folder, in whichever output folder that lies."""
    folder = folder.parent.resolve() / folder.name if folder.is_symlink() else folder.resolve()
    ledger = ledger_of(folder)
    for meeting in meetings_in(ledger.output) if ledger.folder.exists() else []:
        if is_same(meeting.folder, folder):
            return meeting
        if any(is_same(copy, folder) for copy in meeting.copies):
            return replace(meeting, folder=folder, copies=[], copy_of=meeting.folder)
    return Meeting(meeting_id_in(folder) or "", folder, ledger)


def meetings_in(output: Path) -> list[Meeting]:
    """Every result under the output folder, and every recording that only the ledger knows."""
    ledger = Ledger(output)
    entries = [entry for entry in ledger.entries(skip_newer=True) if entry.status != "superseded"]
    ids = {folder: meeting_id_in(folder) for folder in result_folders(output)}
    # An unfinished or half-deleted result does not say whose it is.
    unfinished = {
        output / folder_name(path_from_uri(entry.source_uri), entry.sha256): entry.sha256 for entry in entries
    }
    ids |= {folder: unfinished.get(folder) for folder, known in ids.items() if known is None}
    lost = [entry for entry in entries if entry.sha256 not in ids.values()]
    ids |= {folder: meeting_id for meeting_id, folder in find_results(output, lost).items()}
    groups = by_meeting(output, ids)
    return [
        *(Meeting(meeting_id, folder, ledger, copies=copies) for meeting_id, [folder, *copies] in groups.items()),
        *(Meeting("", folder, ledger) for folder, meeting_id in ids.items() if meeting_id is None),
        *(Meeting(each, folder, ledger, has_result=False) for folder, each in unfinished.items() if each not in groups),
    ]


def path_or_result(typed: Path, *outputs: Path) -> Path:
    """Lets a command that takes files also take a meeting's name. What has a folder or an ending stays a file."""
    if len(typed.parts) == 1 and not os.path.lexists(typed) and not re.fullmatch(r"\.\d?[A-Za-z]\w{0,3}", typed.suffix):
        for output in outputs:
            with suppress(NoMeetingError, OSError):
                return find(output, str(typed)).folder
    return typed


def _folders_named(name: str, output: Path) -> list[Path]:
    path = Path(name)
    return [path.parent] if os.path.isfile(path) else [path, output / name]  # noqa: PTH113 (Path raises for long names)


def _is_result(folder: Path) -> bool:
    with suppress(OSError, ValueError):
        names = [path.name for path in folder.iterdir()]
        return TRANSCRIPT in names and is_result(names)
    return False


def _ways_to_fit(name: str, exact: bool) -> Iterator[Callable[[Meeting], bool]]:
    """The surest first."""
    wanted, path = _comparable(name), Path(name)
    with suppress(OSError, ValueError):
        for recording in filter(Path.is_file, without_companions([path])[:1]):
            content = hash_file(recording).sha256
            yield lambda meeting, content=content: meeting.id == content
            yield lambda meeting, recording=recording: is_same(meeting.source, recording)
            wanted = wanted if exact else _comparable(path.name)

    def is_named(meeting: Meeting) -> bool:
        return wanted in meeting.names or (len(wanted) >= SHORT_ID and meeting.id.startswith(wanted))

    if exact:  # In one round, or a repeated call would go on to the meeting that fits second best.
        yield lambda meeting: is_named(meeting) or wanted == meeting.title
        return
    yield is_named
    yield lambda meeting: wanted == meeting.title
    yield lambda meeting: any(wanted in own or os.path.splitext(wanted)[0] == own for own in meeting.names)  # noqa: PTH122
    yield lambda meeting: wanted in meeting.title


def _listed(meetings: list[Meeting]) -> str:
    return first_few(sorted(str(each.folder.relative_to(each.ledger.output)) for each in meetings), 5)


def _comparable(name: str) -> str:
    return folded(unicodedata.normalize("NFC", name)).casefold()
