"""The digests, one file a day. A record says what each holds, and a digest is always rendered whole from it."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime
from pathlib import Path

from ...schemas.message import Message
from ...schemas.state import DigestContent, DigestState, Entry, Problem, Told
from ..store.access import access_to_all
from ..store.files import write_atomic
from ..store.ledger import HIDDEN_FOLDER, Ledger
from ..store.locks import file_lock
from ..store.paths import path_from_uri
from ..store.records import read_if_sound, to_json
from ..store.results import MINUTES, REPORT, ResultFolder
from ..store.whereabouts import find_results
from ..text.printing import Say, printable
from .digest_text import digest_text, due_lines, link_of

DIGEST_STATE = f"{HIDDEN_FOLDER}/digest.json"


def write_digest(ledger: Ledger, problems: list[Problem], now: datetime, say: Say) -> Path:
    """Writes today's. It covers all that no other digest holds, the watcher's deliveries too."""
    name = f"digest-{now:%Y-%m-%d}.md"
    with locked_state(ledger) as state:
        entries = [entry for entry in ledger.entries() if entry.folder or _has_failed(entry)]
        told = {entry.sha256: _told(entry, state, name, now) for entry in entries}
        ours = [entry for entry in entries if told[entry.sha256].digest == name]
        failures = [
            Problem(file=printable(path_from_uri(entry.source_uri).name), message=entry.reason or "")
            for entry in filter(_has_failed, ours)
        ]
        folders = find_results(ledger.output, entries)
        content = DigestContent(
            meetings=[entry.sha256 for entry in ours if entry.folder],
            due_from=[each for each, folder in folders.items() if due_lines(folder, ledger.output, now.date())],
            problems=list(dict.fromkeys(failures + problems)),
        )
        for note in _render(ledger, name, content):
            say(note)
        _save(ledger, DigestState(written_at=now, told=told, digests=state.digests | {name: content}))
    return ledger.output / name


def refresh_digests(ledger: Ledger, meeting_id: str) -> list[str]:
    """Renders each digest that quotes this meeting again. Returns what the user should be told."""
    if not digests_in(ledger.output):
        return []
    with locked_state(ledger) as state:
        _save(ledger, state)
        quoting = {name: each for name, each in state.digests.items() if meeting_id in each.meetings + each.due_from}
        return [note for name, content in quoting.items() for note in _render(ledger, name, content)]


def drop_from_digests(ledger: Ledger, ids: Collection[str], file_names: Collection[str]) -> list[str]:
    """Renders the digests without a meeting, and returns the names of those that held it."""
    if not (ledger.output / HIDDEN_FOLDER).exists():
        return []
    with locked_state(ledger) as state:
        changed = {}
        for name, old in state.digests.items():
            new = DigestContent(
                meetings=[each for each in old.meetings if each not in ids],
                due_from=[each for each in old.due_from if each not in ids],
                problems=[each for each in old.problems if each.file not in file_names],
            )
            if new != old:
                _render(ledger, name, new)
                changed[name] = new
        _save(ledger, state.model_copy(update={"digests": state.digests | changed}))
    return list(changed)


def digests_in(output: Path) -> list[Path]:
    """Oldest first."""
    return [path for path in sorted(output.glob("digest-*.md")) if _day_of(path.name)]


@contextmanager
def locked_state(ledger: Ledger) -> Iterator[DigestState]:
    """Yields what each digest on the disk holds. Machines that share the folder sweep at the same hour."""
    place = ledger.output / DIGEST_STATE
    with file_lock(place.with_suffix(".lock")):
        state = read_if_sound(place, DigestState) or DigestState(written_at=datetime.now(UTC), told={})
        digests = {
            path.name: state.digests.get(path.name) or _migrated(path, ledger)
            for path in digests_in(ledger.output)
            if path.name in state.digests or os.access(path, os.R_OK)
        }
        yield state.model_copy(update={"digests": digests})


def _save(ledger: Ledger, state: DigestState) -> None:
    write_atomic(ledger.output / DIGEST_STATE, to_json(state))


def _render(ledger: Ledger, name: str, content: DigestContent) -> list[str]:
    path, day = ledger.output / name, _day_of(name)
    if day is None or (path.exists() and not os.access(path, os.R_OK)):
        return [Message("{} is another user's, and was not updated.", name)]
    entries = {each: entry for each in content.meetings + content.due_from if (entry := ledger.get(each))}
    folders = find_results(ledger.output, entries.values())
    text = digest_text(day, content, entries, folders, ledger.output)
    if path.exists() and path.read_bytes() == text:
        return []
    folder = ResultFolder(ledger.output, access_to_all(folders.values(), ledger.output))
    return folder.replace({name: text, path.with_suffix(".mp3").name: None})  # Its spoken form is outdated.


def _day_of(name: str) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(name.removeprefix("digest-").removesuffix(".md"))
    return None


def _has_failed(entry: Entry) -> bool:
    return entry.status in ("failed", "waiting") and bool(entry.reason)


def _told(entry: Entry, state: DigestState, today: str, now: datetime) -> Told:
    """Which digest holds this delivery or failure."""
    at, is_delivery = entry.delivered_at if entry.folder else entry.updated_at, bool(entry.folder)
    new = Told(digest=today, at=at, is_delivery=is_delivery)
    if old := (state.told or {}).get(entry.sha256):
        return old if (old.at, old.is_delivery) == (at, is_delivery) else new
    if state.told is None and entry.delivered_at:  # Delivered since the upgrade from release 0.1.0.
        return new
    # A digest may hold it though it is not noted: one of release 0.1.0, or one that was cut short.
    holders = [name for name, content in state.digests.items() if entry.sha256 in content.meetings]
    if state.told is None and entry.updated_at <= state.written_at <= now:
        holders.append("an earlier one")
    return new.model_copy(update={"digest": holders[0]}) if holders else new


def _migrated(digest: Path, ledger: Ledger) -> DigestContent:
    """Releases before 0.3.0 kept no record of a digest's content, so it is read from its links and lines, once."""
    text, entries = digest.read_text("utf-8", errors="replace"), ledger.entries(skip_newer=True)
    folders = find_results(ledger.output, entries)

    def linked(file: str) -> list[str]:
        found = []
        for entry in (entry for entry in entries if entry.folder):
            names = [f"-{entry.sha256[:8]}", f"({link_of(entry.folder or '')}"]
            names += (
                [f"({link_of(folders[entry.sha256].relative_to(ledger.output))}"] if entry.sha256 in folders else []
            )
            if any(f"{name}/{file}" in text for name in names):
                found.append(entry.sha256)
        return found

    attention = re.search(r"(?m)^## (?:Needs attention|需要处理|需要處理)\n\n((?:- .*\n)+)", text)
    lines = [re.sub(r"\\(.)", r"\1", line[2:]) for line in (attention[1].splitlines() if attention else [])]
    names = {printable(path_from_uri(entry.source_uri).name) for entry in entries}
    problems = []
    for line in lines:
        file = next((name for name in names if line.startswith(f"{name}: ")), None)
        problems.append(Problem(file=file, message=line.removeprefix(f"{file}: ")))
    return DigestContent(meetings=linked(f"{MINUTES})"), due_from=linked(f"{REPORT}#"), problems=problems)
