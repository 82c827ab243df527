"""The digest: each new meeting's decisions and actions, and what failed and why. One file a day."""

import os
from datetime import datetime
from functools import cache
from pathlib import Path
from urllib.parse import quote

from ...schemas.state import DigestState, Entry, Told
from ...schemas.summary import Summary
from ...schemas.transcript import Transcript
from ..store.access import access_to_all
from ..store.files import sha256, write_atomic
from ..store.ledger import HIDDEN_FOLDER, Ledger
from ..store.locks import file_lock
from ..store.paths import path_from_uri
from ..store.records import read_if_sound, to_json
from ..store.results import MINUTES, REPORT, SUMMARY, TEXT, TRANSCRIPT, ResultFolder
from ..store.whereabouts import find_results
from ..text.printing import Say
from .markdown import escape
from .minutes import Minutes


def write_digest(ledger: Ledger, problems: list[str], now: datetime, say: Say) -> Path:
    """Covers all that no other digest holds, the watcher's deliveries too."""
    name, state_path = f"digest-{now:%Y-%m-%d}.md", ledger.output / HIDDEN_FOLDER / "digest.json"
    with file_lock(state_path.with_suffix(".lock")):  # Machines that share the folder sweep at the same hour.
        entries = [entry for entry in ledger.entries() if entry.folder or _has_failed(entry)]
        told = _assign(entries, read_if_sound(state_path, DigestState), ledger.output, name, now)
        ours = [entry for entry in entries if told[entry.sha256].digest == name]
        results = find_results(ledger.output, ours)
        folder = ResultFolder(ledger.output, access_to_all(results.values(), ledger.output))
        for note in folder.replace({name: _text(ledger.output, ours, results, problems, now)}):
            say(note)
        write_atomic(state_path, to_json(DigestState(written_at=now, told=told)))
    return ledger.output / name


def _has_failed(entry: Entry) -> bool:
    return entry.status in ("failed", "waiting") and bool(entry.reason)


def _assign(entries: list[Entry], last: DigestState | None, output: Path, today: str, now: datetime) -> dict[str, Told]:
    known = (last and last.told) or {}
    digests = cache(
        lambda: {
            path.name: path.read_bytes() for path in output.glob("digest-????-??-??.md") if os.access(path, os.R_OK)
        }
    )

    def first_digest(entry: Entry) -> str:
        """One may hold it though the record does not say so: that of release 0.1.0, or one that was cut short."""
        if entry.delivered_at and last and last.told is None:  # Delivered, or redone, since the upgrade.
            return today
        link = f"]({_link(entry.folder)}/".encode() if entry.folder else None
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


def _text(output: Path, entries: list[Entry], results: dict[str, Path], problems: list[str], now: datetime) -> bytes:
    delivered, failed = [entry for entry in entries if entry.folder], list(filter(_has_failed, entries))
    blocks = [f"# Digest of {now:%Y-%m-%d}", f"{len(delivered)} delivered, {len(failed)} failed or postponed."]
    if failed or problems:
        lines = [f"{path_from_uri(entry.source_uri).name}: {entry.reason}" for entry in failed]
        blocks += ["## Needs attention", "\n".join(f"- {escape(line)}" for line in dict.fromkeys(lines + problems))]
    for entry in delivered:
        blocks += [
            f"## {escape(path_from_uri(entry.source_uri).name)}",
            *_meeting(output, results.get(entry.sha256), entry),
        ]
    return "\n\n".join(blocks).encode() + b"\n"


def _meeting(output: Path, folder: Path | None, entry: Entry) -> list[str]:
    if folder is None or not os.access(folder, os.R_OK):
        return ["Its result was removed, or is another user's."]
    link = _link(folder.relative_to(output))
    blocks = [f"[Report]({link}/{REPORT}) · [Minutes]({link}/{MINUTES}) · [Transcript]({link}/{TEXT})"]
    if entry.reason:
        blocks.append(f"{'**Partial.** ' if entry.status == 'partial' else ''}{escape(entry.reason)}")
    summary, transcript = read_if_sound(folder / SUMMARY, Summary), read_if_sound(folder / TRANSCRIPT, Transcript)
    if summary is None or transcript is None or summary.transcript_sha256 != sha256((folder / TRANSCRIPT).read_bytes()):
        return [*blocks, "Its files were changed or removed, so nothing is quoted here."]
    for title, items in (("Decisions", summary.decisions), ("Actions", summary.actions)):
        blocks += [f"### {title}", Minutes(summary, transcript).bullets(items) or "None found."]
    return blocks
