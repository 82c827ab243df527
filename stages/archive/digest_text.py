"""Render a digest: each new meeting in brief, what failed and why, and the open actions that are due."""

import os
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from urllib.parse import quote

from ...schemas.errors import NightscribeError
from ...schemas.state import DigestContent, Entry
from ...schemas.summary import Summary
from ..export.document import Document, Part, escape, to_markdown
from ..export.document import Entry as DocumentEntry
from ..export.minutes import Minutes
from ..export.wording import Translate, page_locale, translator
from ..replay.reading import read_edition
from ..store.paths import path_from_uri
from ..store.reader import chosen_language, commonest, index_language
from ..store.records import read_record
from ..store.results import MINUTES, REPORT, SUMMARY, TEXT

MOST_LINES, LONGEST_LINE = 5, 200
# Nobody has to mark actions as done, so the list must not grow for ever.
DAYS_BACK, DAYS_AHEAD = 14, 7


def digest_text(
    day: date, content: DigestContent, entries: dict[str, Entry], folders: dict[str, Path], output: Path
) -> bytes:
    """entries and folders are by the meetings' ids."""
    minutes = {each: _minutes(folders[each]) for each in content.meetings if each in folders}
    language = chosen_language(output) or commonest(each.summary.language for each in minutes.values() if each)
    _ = translator(page_locale(language or index_language(output, [])))
    failed = len({problem.file for problem in content.problems if problem.file})
    title, counts = _("Digest of {}").format(day), _("{} delivered, {} failed or postponed.")
    blocks = [f"# {title}\n", f"{counts.format(len(content.meetings), failed)}\n"]
    if problems := [": ".join(filter(None, [each.file, _(each.message)])) for each in content.problems]:
        blocks += [f"## {_('Needs attention')}\n", "".join(f"- {escape(line)}\n" for line in problems)]
    if due := [line for each in content.due_from if each in folders for line in due_lines(folders[each], output, day)]:
        blocks += [f"## {_('Overdue or due soon')}\n", "".join(sorted(due))]
    for each in content.meetings:
        if each in entries:
            blocks.append(_meeting(entries[each], folders.get(each), minutes.get(each), output, _))
    return "\n".join(blocks).encode()


def due_lines(folder: Path, output: Path, today: date) -> list[str]:
    """A meeting's open actions that are overdue or due soon. Each line starts with its date, so they sort by it."""
    lines, first, last = [], today - timedelta(DAYS_BACK), today + timedelta(DAYS_AHEAD)
    with suppress(NightscribeError, OSError):
        summary = read_record(folder / SUMMARY, Summary)
        for item in summary.actions:
            if item.due_date and not item.done and first <= item.due_date <= last:
                owner = f"**{escape(item.owner)}** " if item.owner else ""
                link = f"{link_of(folder.relative_to(output))}/{REPORT}#s{next(iter(item.segment_ids), '')}"
                meeting = escape(summary.title or folder.name)
                lines.append(f"- {item.due_date} {owner}{escape(item.text)} [{meeting}]({link})\n")
    return lines


def link_of(folder: str | Path) -> str:
    return quote(os.fsencode(folder))


def _meeting(entry: Entry, folder: Path | None, minutes: Minutes | None, output: Path, _: Translate) -> str:
    name = path_from_uri(entry.source_uri).name
    if folder is None or not os.access(folder, os.R_OK):
        return f"## {escape(name)}\n\n" + _("Its result was removed, or is another user's.") + "\n"
    link = link_of(folder.relative_to(output))
    files = {_("Report"): REPORT, _("Minutes"): MINUTES, _("Transcript"): TEXT}
    links = " · ".join([*(f"[{word}]({link}/{file})" for word, file in files.items()), escape(name)])
    warnings = []
    if entry.reason:
        warnings.append(_("Partial. {}").format(_(entry.reason)) if entry.status == "partial" else _(entry.reason))
    if minutes is None:
        document = Document(
            name, "", [], [*warnings, _("Its files were changed or removed, so nothing is quoted here.")]
        )
    else:
        title, parts = minutes.summary.title or name, [_in_brief(minutes)]
        document = Document(title, "", minutes.facts()[:1], warnings + minutes.warnings(), parts)
    heading, rest = to_markdown(document, level=2).split("\n", 1)
    return f"{heading}\n\n{links}\n{rest}"


def _in_brief(minutes: Minutes) -> Part:
    """The first decisions and actions in turn, and the overview where those leave room."""
    shown, _ = {each.name: each.items for each in minutes.sections()}, translator(minutes.locale)
    listed = [
        (place, name, item) for name in ("decisions", "actions") for place, item in enumerate(shown.get(name, []))
    ]
    first = sorted(sorted(listed, key=lambda each: each[0])[:MOST_LINES], key=lambda each: each[1] == "actions")
    entries = [minutes.bare_entry(item) for item in shown.get("overview", [])[: MOST_LINES - len(first)]]
    for _place, name, item in first:
        entry = minutes.bare_entry(item)
        lead = f"{minutes.kind(name)} · {entry.lead}" if entry.lead else minutes.kind(name) + _(": ").strip()
        entries.append(replace(entry, lead=lead))
    entries = [replace(each, text=_shortened(each.text)) for each in entries]
    if more := len(listed) - len(first):
        entries.append(DocumentEntry(_("{} more are in the minutes.").format(more)))
    return Part("", entries)


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_LINE else f"{text[:LONGEST_LINE]}…"


def _minutes(folder: Path) -> Minutes | None:
    with suppress(NightscribeError, OSError):
        edition = read_edition(folder)
        return edition.summary and Minutes(edition.summary, edition.transcript)
    return None
