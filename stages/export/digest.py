"""The digest: each new meeting's decisions and actions, and what failed and why. One file a day."""

import os
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

from ...schemas.state import DigestState, Entry
from ...schemas.summary import Summary
from ...schemas.transcript import Transcript
from ..store.files import sha256, write_atomic
from ..store.ledger import HIDDEN_FOLDER, Ledger
from ..store.paths import path_from_uri
from ..store.records import read_if_sound, to_json
from ..store.results import MINUTES, REPORT, SUMMARY, TEXT, TRANSCRIPT, ResultFolder
from ..text.printing import Say
from .markdown import escape
from .minutes import Minutes


def write_digest(ledger: Ledger, problems: list[str], now: datetime, say: Say) -> Path:
    """Covers all that happened since the last digest of an earlier day, the watcher's deliveries too."""
    state_path = ledger.output / HIDDEN_FOLDER / "digest.json"
    last = read_if_sound(state_path, DigestState)
    since = last and (last.covers_from if last.written_at.date() == now.date() else last.written_at)
    entries = [entry for entry in ledger.entries() if since is None or entry.updated_at > since]
    delivered = [entry for entry in entries if entry.folder]
    failed = [entry for entry in entries if entry.status in ("failed", "waiting") and entry.reason]

    blocks = [f"# Digest of {now:%Y-%m-%d}", f"{len(delivered)} delivered, {len(failed)} failed or postponed."]
    if failed or problems:
        lines = [f"{path_from_uri(entry.source_uri).name}: {entry.reason}" for entry in failed]
        blocks += ["## Needs attention", "\n".join(f"- {escape(line)}" for line in dict.fromkeys(lines + problems))]
    for entry in delivered:
        blocks += _meeting(ledger.output / (entry.folder or ""), entry)
    name = f"digest-{now:%Y-%m-%d}.md"
    for note in ResultFolder(ledger.output).replace({name: "\n\n".join(blocks).encode() + b"\n"}):
        say(note)
    write_atomic(state_path, to_json(DigestState(covers_from=since, written_at=now)))
    return ledger.output / name


def _meeting(folder: Path, entry: Entry) -> list[str]:
    link = quote(os.fsencode(folder.name))
    blocks = [
        f"## {escape(path_from_uri(entry.source_uri).name)}",
        f"[Report]({link}/{REPORT}) · [Minutes]({link}/{MINUTES}) · [Transcript]({link}/{TEXT})",
    ]
    if entry.reason:
        blocks.append(f"{'**Partial.** ' if entry.status == 'partial' else ''}{escape(entry.reason)}")
    summary, transcript = read_if_sound(folder / SUMMARY, Summary), read_if_sound(folder / TRANSCRIPT, Transcript)
    if summary is None or transcript is None or summary.transcript_sha256 != sha256((folder / TRANSCRIPT).read_bytes()):
        return [*blocks, "Its files were changed or removed, so nothing is quoted here."]
    for title, items in (("Decisions", summary.decisions), ("Actions", summary.actions)):
        blocks += [f"### {title}", Minutes(summary, transcript).bullets(items) or "None found."]
    return blocks
