"""Find the one meeting that a user means."""

import os
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import orjson

from ...schemas.errors import UsageError
from ...schemas.message import Message
from ...schemas.state import Entry
from ..archive.scope import Scope
from ..store.companions import without_companions
from ..store.identity import hash_file
from ..store.ledger import Ledger, ledger_of
from ..store.paths import is_same, path_from_uri
from ..store.results import DELIVERED, ON_DEMAND, SUMMARY, folder_name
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

    @property
    def conflict_copies(self) -> list[Path]:
        """Sync programs put them beside the result. A copy elsewhere is the user's backup."""
        return [each for each in self.copies if each.parent == self.folder.parent and not each.is_symlink()]

    @property
    def backups(self) -> list[Path]:
        return [each for each in self.copies if each.parent != self.folder.parent and not each.is_symlink()]

    def refuse_copy(self) -> None:
        if self.copy_of:
            raise UsageError(
                Message("{} is a copy. Delete it yourself, or name the meeting: {}", self.folder, self.copy_of)
            )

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
    known = [each for each in meetings_in(output) if each.has_result or not needs_result]
    wanted = _comparable(name)
    by_path = _at_path(name, output, known)
    by_name = [
        each for each in known if wanted in each.names or (len(wanted) >= SHORT_ID and each.id.startswith(wanted))
    ]
    if by_path and not exact:
        found = by_path[:1]
    elif not exact:
        found = by_name or _loosely(name, known)
    elif os.path.isfile(name) and not by_path:  # noqa: PTH113 (Path raises for a name that is too long)
        found = []  # This file has no meeting, whatever another one is called.
    else:
        # All ways count alike, or a repeated call would go on to the meeting that fits second best.
        fitting = [*by_path, *by_name, *(each for each in known if wanted == each.title)]
        found = list({each.folder.resolve(): each for each in fitting}.values())
    if len(found) > 1:
        raise UsageError(f"{name!r} fits {len(found)} meetings: {_listed(found)}. Name one.")
    if not found and exact and (near := _loosely(name, known)):
        raise NoMeetingError(f"No meeting is named exactly {name!r}. Give the whole name, such as {_listed(near)}.")
    if not found:
        raise NoMeetingError(
            f"There is no meeting {name!r} in {output}. Give its result folder, or the output with -o."
        )
    return found[0]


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
    usual = {each.sha256: output / folder_name(path_from_uri(each.source_uri), each.sha256) for each in entries}
    # An unfinished or half-deleted result does not say whose it is, so it goes by its place.
    unplaced = [entry for entry in entries if entry.sha256 not in ids.values()]
    places = {each.sha256: usual[each.sha256] for each in unplaced if ids.get(usual[each.sha256], "") is None}
    ids |= {folder: meeting_id for meeting_id, folder in (places | find_results(output, unplaced)).items()}
    groups = by_meeting(output, ids)
    return [
        *(Meeting(meeting_id, folder, ledger, copies=copies) for meeting_id, [folder, *copies] in groups.items()),
        *(Meeting("", folder, ledger) for folder, meeting_id in ids.items() if meeting_id is None),
        *(Meeting(each, folder, ledger, has_result=False) for each, folder in usual.items() if each not in groups),
    ]


def path_or_result(typed: Path, *outputs: Path) -> Path:
    """Lets a command that takes files also take a meeting's name. What has a folder or an ending stays a file."""
    if len(typed.parts) == 1 and not os.path.lexists(typed) and not re.fullmatch(r"\.\d?[A-Za-z]\w{0,3}", typed.suffix):
        for output in outputs:
            with suppress(NoMeetingError, OSError):
                return find(output, str(typed)).folder
    return typed


def _at_path(name: str, output: Path, known: list[Meeting]) -> list[Meeting]:
    """The meetings that a path means, the surest first. It is a result, one of our files there, or a recording."""
    path = Path(name)
    with suppress(OSError, ValueError):
        is_our_file = path.name in (*DELIVERED, *ON_DEMAND) and path.is_file()
        for folder in [path.parent] if is_our_file else [path, output / name]:
            if is_result(folder):
                return [meeting_at(folder)]
        for recording in filter(Path.is_file, without_companions([path])):
            content = hash_file(recording).sha256
            by_content = [each for each in known if each.id == content]
            return by_content + [each for each in known if is_same(each.source, recording)]
    return []


def _loosely(name: str, known: list[Meeting]) -> list[Meeting]:
    """The meetings with this title, or else with it in their names, or else in their titles."""
    wanted = _comparable(Path(name).name if os.path.isfile(name) else name)  # noqa: PTH113
    without_ending = re.sub(r"\.\w+$", "", wanted)
    return (
        [each for each in known if wanted == each.title]
        or [each for each in known if without_ending in each.names]
        or [each for each in known if any(wanted in own for own in each.names)]
        or [each for each in known if wanted in each.title]
    )


def _listed(meetings: list[Meeting]) -> str:
    return first_few(sorted(os.path.relpath(each.folder, each.ledger.output) for each in meetings), 5)


def _comparable(name: str) -> str:
    return folded(unicodedata.normalize("NFC", name)).casefold()


def scope_of(output: Path, series: str | None, meeting: str | None, since: str | None, until: str | None) -> Scope:
    return Scope(series, None if meeting is None else find(output, meeting).id, since, until)
