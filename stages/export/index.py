"""index.html: every meeting in the output folder, newest first."""

import os
import sqlite3
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from urllib.parse import quote

from ..store.access import access_to_all
from ..store.results import INDEX, REPORT, TEXT, ResultFolder
from ..text.chinese import folding_table
from .page import render
from .page_wording import page_wording

FILTERED = ("name", "title", "speakers", "overview")


def publish_index(output: Path, meetings: Sequence[sqlite3.Row]) -> list[str]:
    """meetings are the catalog's rows. The page is in the language that most of them are in."""
    ordered = sorted(meetings, key=lambda row: (row["recorded_at"] or "", row["folder"]), reverse=True)
    language = max(counts := Counter(row["language"] or "" for row in ordered), key=counts.__getitem__, default="")

    def link(row: sqlite3.Row) -> str:
        has_report = (output / os.fsdecode(row["folder"]) / REPORT).exists()
        return f"./{quote(row['folder'])}/{REPORT if has_report else TEXT}"

    page = render(
        "index",
        words=page_wording(language),
        months=[(month, list(rows)) for month, rows in groupby(ordered, lambda row: (row["recorded_at"] or "")[:7])],
        link=link,
        data={"folding": folding_table("".join(f"{row[name]}" for row in ordered for name in FILTERED))},
    )
    access = access_to_all((output / os.fsdecode(row["folder"]) for row in ordered), output)
    return ResultFolder(output, access).replace({INDEX: page})
