"""The digest: each new meeting in brief, and what failed and why. One file a day."""

import os
import re
from collections import Counter
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cache
from itertools import chain
from pathlib import Path
from urllib.parse import quote

from ...schemas.state import DigestState, Entry, Told
from ...schemas.summary import Summary
from ...schemas.transcript import Transcript
from ..export.document import Document, to_markdown
from ..export.markdown import escape
from ..export.minutes import Minutes
from ..export.wording import wording
from ..store.access import access_to_all
from ..store.files import sha256, write_atomic
from ..store.ledger import HIDDEN_FOLDER, Ledger
from ..store.locks import file_lock
from ..store.paths import path_from_uri
from ..store.records import read_if_sound, to_json
from ..store.results import MINUTES, REPORT, SUMMARY, TEXT, TRANSCRIPT, Files, ResultFolder
from ..store.whereabouts import find_results
from ..text.printing import Say
from .due import due_lines

DIGESTS, DIGEST_STATE = "digest-????-??-??.md", "digest.json"
SHOWN = ("overview", "decisions", "actions")


def write_digest(ledger: Ledger, problems: list[str], now: datetime, say: Say) -> Path:
    """Covers all that no other digest holds, the watcher's deliveries too."""
    name, state_path = f"digest-{now:%Y-%m-%d}.md", ledger.output / HIDDEN_FOLDER / DIGEST_STATE
    with file_lock(state_path.with_suffix(".lock")):  # Machines that share the folder sweep at the same hour.
        entries = [entry for entry in ledger.entries() if entry.folder or _has_failed(entry)]
        told = _assign(entries, read_if_sound(state_path, DigestState), ledger.output, name, now)
        ours = [entry for entry in entries if told[entry.sha256].digest == name]
        everywhere = find_results(ledger.output, entries)
        results = {entry.sha256: everywhere[entry.sha256] for entry in ours if entry.sha256 in everywhere}
        due = {path: lines for path in everywhere.values() if (lines := due_lines(path, ledger.output, now.date()))}
        folder = ResultFolder(ledger.output, access_to_all([*results.values(), *due], ledger.output))
        text = _text(ledger.output, ours, results, problems, sorted(chain(*due.values())), now)
        for note in folder.replace(digest_files(ledger.output / name, text)):
            say(note)
        write_atomic(state_path, to_json(DigestState(written_at=now, told=told)))
    return ledger.output / name


def digest_files(path: Path, text: bytes) -> Files:
    """Its spoken form goes when its text changes."""
    is_same = path.exists() and path.read_bytes() == text
    return {path.name: text} if is_same else {path.name: text, path.with_suffix(".mp3").name: None}


def _has_failed(entry: Entry) -> bool:
    return entry.status in ("failed", "waiting") and bool(entry.reason)


def _assign(entries: list[Entry], last: DigestState | None, output: Path, today: str, now: datetime) -> dict[str, Told]:
    known = (last and last.told) or {}
    digests = cache(lambda: {path.name: path.read_bytes() for path in output.glob(DIGESTS) if os.access(path, os.R_OK)})

    def first_digest(entry: Entry) -> str:
        """One may hold it though the record does not say so: that of release 0.1.0, or one that was cut short."""
        if entry.delivered_at and last and last.told is None:  # Delivered, or redone, since the upgrade.
            return today
        link = f"]({_link(entry.folder)}/{MINUTES})".encode() if entry.folder else None
        if holder := next((name for name, text in digests().items() if link and link in text), None):
            return holder
        was_covered = last and last.told is None and entry.updated_at <= last.written_at <= now
        return "an earlier one" if was_covered else today

    def tell(entry: Entry) -> Told:
        new = Told(
            digest=today, at=entry.delivered_at if entry.folder else entry.updated_at, is_delivery=bool(entry.folder)
        )
        if old := known.get(entry.sha256):
            return old if (old.at, old.is_delivery) == (new.at, new.is_delivery) else new
        return new.model_copy(update={"digest": first_digest(entry)})

    return {entry.sha256: tell(entry) for entry in entries}


def _link(folder_name: str | Path) -> str:
    return quote(os.fsencode(folder_name))


def refresh_digests(ledger: Ledger, source_sha256: str, folder: Path) -> list[str]:
    """After a change to a result, its part of each digest that holds it. The rest stays as it is."""
    entry, notes = ledger.get(source_sha256), []
    paths = [path for path in ledger.output.glob(DIGESTS) if os.access(path, os.R_OK)]
    if not (entry and entry.folder and paths):
        return []
    links = [f"]({_link(each)}/{REPORT})".encode() for each in (entry.folder, folder.name)]
    with file_lock(ledger.output / HIDDEN_FOLDER / "digest.lock"):
        for path in paths:
            old = re.split(rb"(?m)^(?=## )", path.read_bytes())
            new = [
                _meeting(ledger.output.resolve(), folder.resolve(), entry).encode() + b"\n" * (number < len(old))
                if any(link in part for link in links)
                else _with_due(part, links, due_lines(folder.resolve(), ledger.output.resolve(), _day_of(path)))
                for number, part in enumerate(old, 1)
            ]
            if new != old:
                access = access_to_all([folder], ledger.output) & (path.stat().st_mode | 0o111)
                notes += ResultFolder(ledger.output, access).replace(digest_files(path, b"".join(new)))
    return notes


def _day_of(digest: Path) -> date:
    with suppress(ValueError):
        return date.fromisoformat(digest.stem.removeprefix("digest-"))
    return date.min + timedelta(365)


def _with_due(part: bytes, links: list[bytes], due: list[str]) -> bytes:
    """If the part lists actions of that meeting, these take their place."""
    lines = part.splitlines(keepends=True)
    own = [line for line in lines if any(link.replace(b")", b"#s") in line for link in links)]
    if not own:
        return part
    listed = sorted([*(line for line in lines if line.startswith(b"- ") and line not in own), *map(str.encode, due)])
    rest = [line for line in lines if not line.startswith(b"- ")]
    return b"".join([*rest[:2], *listed, *rest[2:]]) if listed else b""


def _text(
    output: Path, entries: list[Entry], results: dict[str, Path], problems: list[str], due: list[str], now: datetime
) -> bytes:
    delivered, failed = [entry for entry in entries if entry.folder], list(filter(_has_failed, entries))
    languages = Counter(found.summary.language for folder in results.values() if (found := _minutes(folder)))
    words = wording(max(languages, key=languages.__getitem__, default=None))
    blocks = [
        f"# {words['digest'].format(f'{now:%Y-%m-%d}')}\n",
        f"{words['counts'].format(len(delivered), len(failed))}\n",
    ]
    if failed or problems:
        lines = [f"{path_from_uri(entry.source_uri).name}: {entry.reason}" for entry in failed]
        blocks += [
            f"## {words['attention']}\n",
            "".join(f"- {escape(line)}\n" for line in dict.fromkeys(lines + problems)),
        ]
    blocks += [f"## {words['due_soon']}\n", "".join(due)] * bool(due)
    return "\n".join(blocks + [_meeting(output, results.get(entry.sha256), entry) for entry in delivered]).encode()


def _meeting(output: Path, folder: Path | None, entry: Entry) -> str:
    name = path_from_uri(entry.source_uri).name
    if folder is None or not os.access(folder, os.R_OK):
        return f"## {escape(name)}\n\nIts result was removed, or is another user's.\n"
    minutes = _minutes(folder)
    link, words = _link(folder.relative_to(output)), minutes.words if minutes else wording(None)
    files = {"report": REPORT, "title": MINUTES, "transcript": TEXT}
    links = " · ".join([*(f"[{words[word]}]({link}/{file})" for word, file in files.items()), escape(name)])
    warnings = [f"{'Partial. ' * (entry.status == 'partial')}{entry.reason}"] * bool(entry.reason)
    if minutes is None:
        document = Document(name, "", [], [*warnings, "Its files were changed or removed, so nothing is quoted here."])
    else:
        parts = [minutes.part(shown) for shown in minutes.sections() if shown.name in SHOWN]
        document = Document(minutes.summary.title or name, "", minutes.facts(), warnings + minutes.warnings(), parts)
    heading, _, rest = to_markdown(document, level=2).partition("\n")
    return f"{heading}\n\n{links}\n{rest}"


def _minutes(folder: Path) -> Minutes | None:
    if not os.access(folder, os.R_OK):
        return None
    summary, transcript = read_if_sound(folder / SUMMARY, Summary), read_if_sound(folder / TRANSCRIPT, Transcript)
    if summary is None or transcript is None or summary.transcript_sha256 != sha256((folder / TRANSCRIPT).read_bytes()):
        return None
    return Minutes(summary, transcript)
