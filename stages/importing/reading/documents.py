"""Word files, web pages, tables and Markdown as lines of plain text."""

import csv
import html
import io
import re
import zipfile
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from ....schemas.errors import BadRecordingError
from ....schemas.message import Message
from ...text.printing import clock
from .stamps import STAMP

WORD_XML = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
# A mark's length is bounded, or a line of unclosed ones would take quadratic time.
MARKDOWN = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"^(?:#{1,6}|[-*+>])\s+|\s?\{#[^{}]{0,80}\}$|^[-*_=|: ]{3,}$|^\|\s*|\s*\|$", ""),
        (rf"\[({STAMP})\]\([^()]{{0,500}}\)|`({STAMP})`", r"[\1\2]"),
        (r"\[([^\[\]]{1,200})\]\([^()]{0,500}\)", r"\1"),
        (r"\*\*|^__|__(?=[:：\s]|$)|`", ""),
        (r"(?<![\w\\])([*_])([^*_\s][^*_]{0,300})\1(?!\w)", r"\2"),
        (r"\\([^\w\s])", r"\1"),
    )
]
# As faster-whisper's example prints them.
IN_SECONDS = re.compile(r"^\[ ?(\d{1,6}\.\d{1,3})s? ?-+>? ?(\d{1,6}\.\d{1,3})s?\]")
MARKDOWN_SIGN = re.compile(r"(?m)^(?:[-*] |\S{0,12} )?\*\*[^*\n]{1,100}\*\*|^#{1,6} ")


class Line(NamedTuple):
    number: int
    text: str
    is_bold: bool
    is_after_gap: bool
    is_title: bool

    @property
    def style(self) -> tuple[bool, bool]:
        return self.is_bold, self.is_after_gap


def lines_of(text: str, suffix: str) -> list[Line]:
    """The lines that hold something."""
    is_markdown = suffix in (".md", ".markdown") or len(MARKDOWN_SIGN.findall(text)) > 1
    found, is_after_gap = [], False
    for number, line in enumerate(text.split("\n"), 1):
        plain = _without_markdown(line.strip()) if is_markdown else line.strip()
        plain = IN_SECONDS.sub(_as_clock, plain)
        if plain:
            found.append(
                Line(
                    number, plain, is_markdown and "**" in line[:20], is_after_gap, is_markdown and line.startswith("#")
                )
            )
        is_after_gap = not plain
    return found


def _as_clock(seconds: re.Match[str]) -> str:
    start, end = (round(1000 * float(each)) for each in seconds.groups())
    return f"[{clock(start)}.{start % 1000:03} --> {clock(end)}.{end % 1000:03}]"


def _without_markdown(line: str) -> str:
    if line.startswith("|"):
        line = "|" + "\t".join(cell.strip() for cell in line.strip("|").split("|"))
    for pattern, replacement in MARKDOWN:
        line = pattern.sub(replacement, line)
    return line.strip()


def word_text(path: Path, most_bytes: int) -> str:
    """The text of a Word file's body. python-docx refuses files that lack a part, though Word opens them."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open("word/document.xml") as body:
            xml = body.read(most_bytes + 1)
        if len(xml) > most_bytes:
            raise BadRecordingError(Message("{} unpacks to more than {} MB. Split it.", path, most_bytes // 10**6))
        marks = {f"{WORD_XML}{tag}": mark for tag, mark in (("p", "\n"), ("br", "\n"), ("cr", "\n"), ("tab", "\t"))}
        parts = ElementTree.fromstring(xml).iter()
        return "".join((each.text or "") if each.tag == f"{WORD_XML}t" else marks.get(each.tag, "") for each in parts)
    except (zipfile.BadZipFile, KeyError, ElementTree.ParseError) as error:
        raise BadRecordingError(
            Message("{} is not text, nor a whole Word file. Export the transcript again.", path)
        ) from error


def table_text(text: str, path: Path) -> str:
    """A spreadsheet's rows, with the columns that its first row names in the order: start, speaker, words."""
    try:
        first = text.partition("\n")[0]
        rows = list(csv.reader(io.StringIO(text), delimiter=max(",;\t", key=first.count)))
    except csv.Error as error:
        raise BadRecordingError(
            Message("{} is not a whole table ({}). Export the transcript again.", path, error)
        ) from error
    start, speaker, words = (
        next(
            (index for index, name in enumerate(rows[0] if rows else []) if re.match(pattern, name.strip().lower())),
            None,
        )
        for pattern in (
            r"start|begin|time|in$|[时時][间間]|[开開]始",
            r"speaker|name|[发發说說]",
            r"text|transcript|content|sentence|[内內]容",
        )
    )
    filled = [row + [""] * len(rows[0]) for row in rows[1:] if any(row)]
    if words is None or (start is not None and not all(re.match(STAMP, row[start].strip()) for row in filled)):
        raise BadRecordingError(
            Message(
                "{} needs a first row that names its columns Start, Speaker and Text, and times like 0:01:05. Or "
                "export it as SRT or text.",
                path,
            )
        )
    forms = [(start, "[{}] "), (speaker, "{}: "), (words, "{}")]
    return "\n".join(
        "".join(form.format(" ".join(row[at].split())) for at, form in forms if at is not None and row[at].strip())
        for row in filled
    )


def page_text(page: str) -> str:
    """The standard parser takes quadratic time on tags that are not closed."""
    text = re.sub(r"(?is)<(script|style|title)\b[^<>]*>[^<]*", "", page.replace("\n", " "))
    text = re.sub(r"(?i)<(?:p|br|div|li|t[rd]|h\d)\b[^<>]*>", "\n", text)
    return html.unescape(re.sub(r"<[!/a-zA-Z][^<>]*>", "", text))
