"""Remove what we hold of a meeting outside its result: for `forget`, and for words that are removed for good."""

import html
import re
import shutil
import time
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from ...schemas.errors import NightscribeError
from ...schemas.log import Replacement
from ...schemas.message import Message
from ...schemas.run import Run
from ...schemas.settings import Settings
from ...schemas.state import Entry
from ..archive.catalog import drop_from_caches
from ..config.glossary import glossary_place
from ..replay.erasing import for_good, holds_any
from ..replay.reading import read_result
from ..store.companions import files_beside
from ..store.dropped import remove_dropped
from ..store.home import service_lock_path, voiceprints
from ..store.ledger import HIDDEN_FOLDER
from ..store.locks import file_lock, is_held, try_acquire
from ..store.paths import path_from_uri
from ..store.prune import KEYED_JSON, clear_audio, named
from ..store.results import AUDIO, REPORT, ResultFolder, folder_name
from ..text.printing import Say, printable
from .copies import remove_copies
from .find import Meeting
from .publish import publish

# A service stores a run's last events, and logs its end, this long after the delivery at most.
LATE_SECONDS = 15
TEXT_SUFFIXES = (".json", ".txt", ".md", ".html", ".srt", ".vtt")


class Traces:
    """The hashes and names by which the ledger, the logs and Prefect's history know a meeting."""

    def __init__(self, meeting: Meeting) -> None:
        self.meeting, self._all_entries = meeting, meeting.ledger.entries(skip_newer=True)

    @cached_property
    def entries(self) -> list[Entry]:
        """Its own entry in the ledger, and then those of the files that it replaced."""
        if not (own := self.meeting.entry()):
            return []
        # Releases before 0.3.0 named the whole file's result only in the reason.
        older_reason = re.compile(rf"Replaced by the whole file, in .*-{own.sha256[:8]}\.")
        replaced = [
            each
            for each in self._all_entries
            if each.replaced_by == own.sha256 or older_reason.fullmatch(each.reason or "")
        ]
        return [own, *replaced]

    @cached_property
    def hashes(self) -> set[str]:
        return {self.meeting.id, *(entry.sha256 for entry in self.entries)} - {""}

    @cached_property
    def file_names(self) -> set[str]:
        sources = [self.meeting.source, *(path_from_uri(entry.source_uri) for entry in self.entries)]
        return {printable(source.name) for source in sources} - {""}

    @property
    def fragments(self) -> list[Path]:
        """The results of files that were taken while they were still being copied."""
        attic = self.meeting.ledger.output / HIDDEN_FOLDER / "superseded"
        return [folder for each in self.hashes for folder in attic.glob(f"*-{each[:8]}-*")]

    def is_named_in(self, text: str) -> bool:
        ours, longer = self._names
        text = unescaped(text)
        for other in longer:
            text = text.replace(other, "")
        return any(name in text for name in ours)

    @cached_property
    def _names(self) -> tuple[set[str], list[str]]:
        """Ours, and other recordings' that contain one of them."""
        # A name that the user gave the folder may be any word, so it counts only in a link.
        folders = [folder_name(self.meeting.source, self.meeting.id), f"{self.meeting.folder.name}/{REPORT}"]
        ours = {unescaped(name) for name in [*self.file_names, *folders]}
        others = {unescaped(path_from_uri(entry.source_uri).name) for entry in self._all_entries} - ours
        return ours, [other for other in others if any(name in other for name in ours)]


def unescaped(text: str) -> str:
    """The text as it reads, however JSON, a link, HTML or Markdown spelt it."""
    if "\\" in text:
        text = re.sub(r"\\+u([0-9a-fA-F]{4})", lambda code: chr(int(code[1], 16)), text)
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # Joins pairs of surrogates.
        text = re.sub(r"\\+n", "\n", text).replace("\\", "")
    return unicodedata.normalize("NFC", html.unescape(unquote(text)))


def clear_home(traces: Traces, is_trace: Callable[[str], bool], settings: Settings, say: Say) -> list[str]:
    """Removes all in the home folder that may quote the meeting, and lists it. is_trace judges the logs' lines."""
    home, removed = settings.home, []
    if runs := _clear_history(traces, settings, say):
        removed.append(Message("{} run(s) in Prefect's history, with their logs, events and artifacts", runs))
    if checkpoints := [home / "checkpoints" / each for each in traces.hashes if (home / "checkpoints" / each).exists()]:
        removed.append(Message("its checkpoints"))
    for folder in checkpoints:
        shutil.rmtree(folder)
    if try_acquire(turn := file_lock(home / "locks/machine.lock")):  # Otherwise that run has cleared them.
        clear_audio(home)
        turn.release()
    if replies := named(home / "replies", KEYED_JSON):
        removed.append(Message("all saved replies of language models, since they don't say whose they are"))
    for path in [*replies, home / "logs/last-error.log"]:
        path.unlink(missing_ok=True)
    if lines := sum(_clear_log(log, is_trace) for log in named(home / "logs", r"(?:server|service)\.log(?:\.1)?")):
        removed.append(Message("{} line(s) in the logs", lines))
    drop_from_caches(traces.meeting.id, home)
    return removed


def clear_words(meeting: Meeting, run: Run, words: list[Replacement], settings: Settings, say: Say) -> None:
    """Removes these words from all that we hold besides the result itself, and tells the user where they remain."""
    meeting.refuse_copy()
    traces = Traces(meeting)
    clear_home(traces, lambda line: holds_any(unescaped(line), words), settings, say)
    for path, voice in voiceprints(settings.home).items():
        if holds_any(voice.name, words) and voice.source_sha256 in traces.hashes:
            path.unlink()
            say(f"The voice of {voice.name} was remembered from this meeting, and is forgotten.")
        elif holds_any(voice.name, words):
            say(f"{voice.name}'s voice is remembered from another meeting. `nightscribe voices --forget` removes it.")
    for folder in traces.fragments:
        ResultFolder(folder).remove()
    for folder in meeting.conflict_copies:
        _clear_copy(folder, words, settings, say)
    removed, others = remove_copies(meeting.folder, meeting.id, settings)  # The Markdown copy is then written anew.
    for path in removed:
        say(f"Our copy {printable(path)} was removed.")
    for other in others:
        say(f"{printable(other)}, may still hold the words.")
    for folder in meeting.backups:
        say(f"Your copy {folder} still holds the words.")
    if run.is_imported:
        for each in traces.hashes:
            remove_dropped(each, meeting.ledger.output, settings.inbox)
    if not run.is_imported or (meeting.folder / AUDIO).exists():
        sound = f"the recording and {AUDIO}" if (meeting.folder / AUDIO).exists() else "the recording"
        say(f"The words can still be heard in {sound}.")
    theirs = [path for folder in [meeting.folder, *meeting.conflict_copies] for path in _users_files(folder, "*")]
    theirs += _users_files(meeting.ledger.output, "*.edited-*")
    theirs += [glossary_place(settings), *([meeting.source] if run.is_imported else files_beside(meeting.source))]
    for path in filter(Path.is_file, theirs):
        if path.suffix not in TEXT_SUFFIXES or holds_any(path.read_text("utf-8", "replace"), words):
            say(f"Your own file {path} may still hold the words.")
    if holds_any(meeting.source.name, words):
        say(f"The name of {meeting.source} holds the words, and the result keeps that name.")


def _clear_copy(path: Path, words: list[Replacement], settings: Settings, say: Say) -> None:
    """A conflict copy may have changes of its own, which stay."""
    try:
        with (folder := ResultFolder(path)).locked():
            copy = read_result(path)
            publish(for_good(replace(copy, log=[*copy.log, *words])), folder, None, settings.home)
    except (NightscribeError, OSError):
        say(f"{path} is a copy of this meeting that can't be changed, and still holds the words. Delete it.")


def _users_files(folder: Path, pattern: str) -> list[Path]:
    result = ResultFolder(folder)
    return [
        path for path in sorted(folder.glob(pattern)) if not path.name.startswith(".") and result.is_edited(path.name)
    ]


def _clear_history(traces: Traces, settings: Settings, say: Say) -> int:
    if not (settings.database_url or (settings.home / "prefect/prefect.db").exists()):
        return 0
    from .history import erase_history  # Imports SQLAlchemy.

    if traces.entries and is_held(service_lock_path(settings.home)):
        age = (datetime.now(UTC) - traces.entries[0].updated_at).total_seconds()
        if 0 <= age < LATE_SECONDS:
            say("Waiting for the service to store the last of this meeting's run.")
            time.sleep(LATE_SECONDS - age)
    return erase_history(traces.file_names, traces.is_named_in, settings)


def _clear_log(log: Path, is_trace: Callable[[str], bool]) -> int:
    """Returns how many records it removed. It works in place, since a running service appends to the file."""
    with log.open("r+b") as file:
        records = re.split(rb"(?m)^(?=\d{4}-\d\d-\d\d \d\d:)", file.read())
        kept = [each for each in records if not is_trace(each.decode(errors="replace"))]
        if len(kept) < len(records):
            file.seek(0)
            file.write(b"".join(kept))
            file.truncate()
    return len(records) - len(kept)
