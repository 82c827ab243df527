"""Remove a meeting from our files. The result goes last, so that a call that was cut short can be repeated."""

import html
import os
import re
import shutil
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from ...schemas.errors import UsageError
from ...schemas.run import Run
from ...schemas.settings import Settings
from ...schemas.state import Entry, Fingerprint
from ..archive.catalog import drop_from_catalogs
from ..archive.digest import DIGESTS, digest_files
from ..speakers.remembered import voiceprints
from ..store.files import write_atomic
from ..store.identity import Fingerprints
from ..store.ledger import HIDDEN_FOLDER, Ledger, ledger_of
from ..store.locks import file_lock, try_acquire
from ..store.paths import is_same, path_from_uri
from ..store.prune import KEYED_JSON, clear_audio, named
from ..store.records import read_if_sound, to_json
from ..store.results import RUN, TRANSCRIPT, WRITTEN, ResultFolder
from ..store.stand_in import backstage
from ..store.whereabouts import find_results
from ..text.printing import printable
from .find import NoMeetingError, find_result

FORGOTTEN = "It was forgotten."


@dataclass(frozen=True)
class Meeting:
    ledger: Ledger
    sha256: str
    source: Path
    folder: Path | None
    entries: list[Entry]
    """Its own, and those of fragments that it replaced."""

    @property
    def file_names(self) -> set[str]:
        sources = [self.source, *(path_from_uri(entry.source_uri) for entry in self.entries)]
        return {printable(source.name) for source in sources} - {""}

    @property
    def folder_names(self) -> set[str]:
        folders = [self.folder, *(entry.folder and Path(entry.folder) for entry in self.entries)]
        return {printable(folder.name) for folder in folders if folder}

    @cached_property
    def _names(self) -> tuple[list[str], list[str]]:
        """Ours, and other recordings' that contain one of them."""
        ours = list(map(unescaped, self.file_names | self.folder_names))
        others = {unescaped(path_from_uri(entry.source_uri).name) for entry in self.ledger.entries(skip_newer=True)}
        return ours, [other for other in others - {*ours} if any(name in other for name in ours)]

    def is_named_in(self, text: str) -> bool:
        (ours, longer), text = self._names, unescaped(text)
        for other in longer:
            text = text.replace(other, "")
        return any(name in text for name in ours)


def unescaped(text: str) -> str:
    """However JSON, a link, HTML or Markdown spelt it."""
    if "\\" in text:
        text = re.sub(r"\\+u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), text)
        text = re.sub(r"\\+n", "\n", text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")).replace(
            "\\", ""
        )
    return unicodedata.normalize("NFC", html.unescape(unquote(text)))


def find_meeting(typed: str, settings: Settings) -> Meeting:
    """Also one that failed, or whose folder was deleted by hand."""
    if not typed.strip():
        raise UsageError("Name the meeting to forget.")
    try:
        # A repeated call must not go on to another meeting that was merely about this one.
        folder = find_result(typed, settings.output, by_part_of_title=False).resolve()
    except NoMeetingError:
        ledger = Ledger(settings.output)
        wanted = unicodedata.normalize("NFC", Path(typed).name).casefold()
        fitting = [
            each
            for each in ledger.entries()
            if wanted and wanted in unescaped(f"{each.source_uri.rpartition('/')[2]}\n{each.folder or ''}").casefold()
        ]
        if len(fitting) != 1:
            raise
        return _meeting(ledger, fitting[0], find_results(ledger.output, fitting).get(fitting[0].sha256))
    ledger, run = ledger_of(folder), read_if_sound(folder / RUN, Run)
    if TRANSCRIPT not in ResultFolder(folder).written().sha256 and not run:
        raise UsageError(f"{folder} is no result of nightscribe's: it has neither {RUN} nor {WRITTEN}.")
    sha256 = run.source.sha256 if run else folder.name[-8:]
    entry = next((each for each in ledger.entries() if each.sha256.startswith(sha256)), None)
    if entry and not is_same(find_results(ledger.output, [entry]).get(entry.sha256, folder), folder):
        raise UsageError(f"{folder} is a copy. Delete it yourself; to forget the meeting, name {entry.folder}.")
    source = Path(run.source.path if run else folder.name)
    return _meeting(ledger, entry, folder) if entry else Meeting(ledger, sha256, source, folder, [])


def _meeting(ledger: Ledger, entry: Entry, folder: Path | None) -> Meeting:
    fragments = [
        each
        for each in ledger.entries()
        if each.status == "superseded" and f" in {entry.folder}." in (each.reason or "")
    ]
    return Meeting(ledger, entry.sha256, path_from_uri(entry.source_uri), folder, [entry, *fragments])


def clear_home(meeting: Meeting, home: Path) -> list[str]:
    """Returns what it removed."""
    hashes, removed = {meeting.sha256, *(entry.sha256 for entry in meeting.entries)}, []
    for folder in (home / "checkpoints" / sha256 for sha256 in hashes):
        if folder.exists():
            shutil.rmtree(folder)
            removed.append("its checkpoints")
    if try_acquire(turn := file_lock(home / "locks/machine.lock")):  # Otherwise that run has cleared them.
        clear_audio(home)
        turn.release()
    for path in named(Fingerprints(home).folder, KEYED_JSON):  # Those of release 0.1.0 hold the name.
        if (saved := read_if_sound(path, Fingerprint)) and saved.sha256 in hashes:
            write_atomic(path, to_json(saved))
    replies = named(home / "replies", KEYED_JSON)
    voices = {path: each.name for path, each in voiceprints(home).items() if each.source_sha256 in hashes}
    for path in [*replies, *voices, home / "logs/last-error.log"]:
        path.unlink(missing_ok=True)
    removed += ["all saved replies of language models, since they don't say whose they are"] * bool(replies)
    removed += [f"the voiceprint of {name}, which was taken from it" for name in voices.values()]
    count = 0
    for log in named(home / "logs", r"(?:server|service)\.log(?:\.1)?"):
        with log.open("r+b") as file:  # In place, since a running service appends to it.
            records = re.split(rb"(?m)^(?=\d{4}-\d\d-\d\d \d\d:)", file.read())
            kept = [each for each in records if not meeting.is_named_in(each.decode(errors="replace"))]
            if len(kept) < len(records):
                file.seek(0)
                file.write(b"".join(kept))
                file.truncate()
                count += len(records) - len(kept)
    return [*dict.fromkeys(removed), *[f"{count} line(s) in the logs"] * bool(count)]


def clear_digests(meeting: Meeting) -> list[str]:
    output, changed = meeting.ledger.output, []
    if not meeting.ledger.folder.exists():
        return []
    with file_lock(output / HIDDEN_FOLDER / "digest.lock"):
        for path in sorted(output.glob(DIGESTS)):
            if (new := _without(meeting, path.read_bytes())) != path.read_bytes():
                ResultFolder(output, path.stat().st_mode & 0o777 | 0o111).replace(digest_files(path, new))
                changed.append(path.name)
        for path in sorted(output.glob("digest-*.edited-*.md")):
            if (new := _without(meeting, path.read_bytes())) != path.read_bytes():
                write_atomic(path, new, path.stat().st_mode & 0o777)
                changed.append(path.name)
    return [f"its part of {name}" for name in changed]


def _without(meeting: Meeting, digest: bytes) -> bytes:
    """Its section goes by its folder, since many recordings have one name. A failure has only the name."""
    folders = "|".join(re.escape(unescaped(name)) for name in meeting.folder_names) or "(?!)"
    names = "|".join(re.escape(unescaped(name)) for name in meeting.file_names)
    section = re.compile(rf"[(/](?:{folders})/report\.html\)|\A## (?:{names})\n\n(?!\[)")
    line = re.compile(rf"[(/](?:{folders})/report\.html#|\A- (?:{names}):")

    def fits(pattern: re.Pattern[str], text: bytes) -> bool:
        return bool(pattern.search(unescaped(text.decode(errors="replace"))))

    parts = [part for part in re.split(rb"(?m)^(?=## )", digest) if not fits(section, part)]
    kept = [b"".join(each for each in part.splitlines(keepends=True) if not fits(line, each)) for part in parts]
    return b"".join(new for old, new in zip(parts, kept, strict=True) if new == old or b"\n- " in new)


def clear_result(meeting: Meeting, home: Path) -> list[str]:
    """The ledger keeps the hash, by which the watcher leaves the recording alone."""
    ledger, folder = meeting.ledger, meeting.folder
    for entry in meeting.entries:
        for fragment in (ledger.output / HIDDEN_FOLDER / "superseded").glob(f"*-{entry.sha256[:8]}-*"):
            shutil.rmtree(fragment)
    if folder:
        with ResultFolder(folder).locked():  # That also finishes a change that was cut short.
            is_last = (TRANSCRIPT, RUN, WRITTEN).__contains__
            for path in sorted(folder.iterdir(), key=lambda path: is_last(path.name)):
                shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        for leftover in (folder, backstage(folder)):
            with suppress(FileNotFoundError):
                shutil.rmtree(leftover)
    drop_from_catalogs(list(map(os.fsencode, meeting.folder_names)), ledger.output, home)
    for entry in meeting.entries:
        facts = {"sha256": entry.sha256, "size": entry.size, "updated_at": datetime.now(UTC)}
        ledger.put(Entry(**facts, source_uri="", status="superseded", reason=FORGOTTEN))
    return [*([f"the result, {folder}"] if folder else []), "its entry in the index, its search text and its vectors"]
