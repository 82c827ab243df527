"""index.html: every meeting in the output folder, newest first."""

import os
import sqlite3
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import quote

from ...store.access import access_to_all
from ...store.results import INDEX, REPORT, TEXT, ResultFolder
from ...text.chinese import folding_table
from ...text.printing import printable
from .page import render, render_plain
from .page_wording import page_wording

FILTERED = ("name", "title", "speakers", "overview")


def publish_index(output: Path, meetings: Sequence[sqlite3.Row]) -> list[str]:
    access = access_to_all((output / os.fsdecode(row["folder"]) for row in meetings), output)
    return ResultFolder(output, access).replace({INDEX: to_index(output, meetings)})


def to_index(output: Path, meetings: Sequence[sqlite3.Row], editing: dict[str, Any] | None = None) -> bytes:
    """meetings are the catalog's rows. The page is in the language that most of them are in."""
    ordered = sorted(meetings, key=lambda row: (row["recorded_at"] or "", row["folder"]), reverse=True)
    language = max(counts := Counter(row["language"] or "" for row in ordered), key=counts.__getitem__, default="")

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
        titles={printable(os.fsdecode(row["folder"])): row["title"] for row in ordered},
        folder=folder,
        link=link,
        place=_place,
        data={"folding": folding_table("".join(f"{row[name]}" for row in ordered for name in FILTERED))},
    )


def found_page(language: str, **found: object) -> bytes:
    """The part of the index that shows a search's matches, or a question's answer."""
    return render_plain("found", words=page_wording(language), place=_place, **found)


def _place(found: Any) -> str:
    """From the index to a match, a source or an action."""
    return f"./{quote(Path(found.folder).name)}/{REPORT}" + f"#s{found.segment_id}" * (found.segment_id is not None)
