"""index.html: every meeting in the output folder, newest first."""

import os
import sqlite3
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ...store.results import REPORT, TEXT
from ...text.chinese import folding_table
from ...text.printing import printable
from ..document import Document
from ..wording import page_locale, translator
from .page import render, render_plain

FILTERED = ("name", "title", "speakers", "overview")


def to_index(
    output: Path, meetings: Sequence[sqlite3.Row], language: str | None, editing: dict[str, Any] | None = None
) -> bytes:
    """meetings are the catalog's rows."""
    ordered = sorted(meetings, key=lambda row: (row["recorded_at"] or "", row["folder"]), reverse=True)

    def folder(row: sqlite3.Row) -> str:
        return f"./{quote(row['folder'])}"

    def link(row: sqlite3.Row) -> str:
        has_report = editing or (output / os.fsdecode(row["folder"]) / REPORT).exists()
        return f"{folder(row)}/{REPORT if has_report else TEXT}"

    return render(
        "index",
        language,
        editing,
        months=[(month, list(rows)) for month, rows in groupby(ordered, lambda row: (row["recorded_at"] or "")[:7])],
        folder=folder,
        link=link,
        place=partial(_place, output),
        data={"folding": folding_table("".join(f"{row[name]}" for row in ordered for name in FILTERED))},
    )


def found_page(output: Path, language: str | None, **found: object) -> bytes:
    """The part of the index that shows a search's matches, or a question's answer."""
    return render_plain("found", _=translator(page_locale(language)), place=partial(_place, output), **found)


def queue_page(language: str | None, queue: object, is_watched: bool) -> bytes:
    """The part of the index that it asks for again and again."""
    return render_plain("queue", _=translator(page_locale(language)), queue=queue, is_watched=is_watched)


def brief_page(output: Path, document: Document) -> bytes:
    root = output.as_uri()
    return render(
        "brief", document.language, None, document=document, link=lambda uri: f".{uri.removeprefix(root)}", data={}
    )


def _place(output: Path, found: Any) -> str:
    """The link from the index to a match, a source or an action."""
    report = f"./{quote(os.path.relpath(found.folder, printable(output)))}/{REPORT}"
    return report if found.segment_id is None else f"{report}#s{found.segment_id}"
