"""Transcripts as text, Markdown or Word files, with speakers and times above or before the words."""

import re
import zipfile
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

from ...schemas.errors import BadRecordingError
from ...schemas.transcript import Segment
from ..text.printing import one_line, read_clock
from ..text.words import ends_sentence
from .cues import STAMP
from .labels import is_name

LEADING_STAMP = re.compile(rf"[\[(]?({STAMP})(?:\s*-+>?\s*({STAMP}))?[\])]?(?:\s+-\s|\s+|$|(?<=[\])]))")
# "Ann Lee  0:05", "[Ann Lee] 10:02:03" or "Ann Lee (0:05):" above what she says.
HEADING = re.compile(
    rf"\[?(\S[^:：\n]{{0,79}}?)(\]\s*|\s{{2,}}|\t|\s?(?=[(（])|\s(?=\d\d:\d\d:\d\d)|\s)[(（]?({STAMP})[)）]?[:：]?"
)
# Tencent Meeting puts the words on the same line.
INLINE_HEADING = re.compile(rf"(\S[^:：\n]{{0,79}}?) ?[(（]({STAMP})[)）][:：]\s*(?=\S)")
PROGRAM_SAYS = re.compile(
    r".{1,80} (?:started|stopped) transcription|.{1,80} ?(?:已?开始|已?停止|已?開始)(?:听录|转录|轉錄|謄寫)"
    r"|Transcribed by https://otter\.ai|(?:Meeting|Transcription) ended after [\d:]+.{0,4}"
    r"|This editable transcript was computer generated.{0,200}"
)
MOST_HEADER_LINES, LONGEST_HEADER_LINE = 12, 300
WORD_XML = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"


def word_text(path: Path, most_bytes: int) -> str:
    """The text of a Word file's body. python-docx refuses files that lack a part, though Word opens them."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open("word/document.xml") as body:
            xml = body.read(most_bytes + 1)
        if len(xml) > most_bytes:
            raise BadRecordingError(f"{path} unpacks to more than {most_bytes // 10**6} MB. Split it.")
        marks = {f"{WORD_XML}{tag}": mark for tag, mark in (("p", "\n"), ("br", "\n"), ("cr", "\n"), ("tab", "\t"))}
        parts = ElementTree.fromstring(xml).iter()
        return "".join((each.text or "") if each.tag == f"{WORD_XML}t" else marks.get(each.tag, "") for each in parts)
    except (zipfile.BadZipFile, KeyError, ElementTree.ParseError) as error:
        raise BadRecordingError(f"{path} is not text, nor a whole Word file. Export the transcript again.") from error


def without_markdown(line: str) -> str:
    return re.sub(r"\\([^\w\s])|^#{1,6} |\*\*|^\*(?=\w)|(?<=\.)\*$", lambda mark: mark[1] or "", line).strip()


def read_paragraphs(lines: list[str]) -> tuple[list[str], list[Segment]]:
    """The header's lines, and the segments, whose ids are line numbers."""
    lines = ["" if PROGRAM_SAYS.fullmatch(line) else line for line in lines]
    headings = _headings(lines)
    header = _header(lines, min(headings, default=None))
    segments, speaker, start_ms = [], None, 0
    for index, line in enumerate(lines):
        if heading := headings.get(index):
            speaker, start_ms, line = heading
        end_ms = start_ms
        if index not in header and (stamp := LEADING_STAMP.match(line)):
            start_ms, end_ms, line = read_clock(stamp[1]), read_clock(stamp[2] or stamp[1]), line[stamp.end() :]
        if line and index not in header:
            segments.append(
                Segment(id=index + 1, start_ms=start_ms, end_ms=end_ms, text=one_line(line), speaker=speaker)
            )
    return [lines[index] for index in header], segments


def _headings(lines: list[str]) -> dict[int, tuple[str, int, str]]:
    """Finds the lines that start a turn, each with its speaker, its time, and any words that follow."""
    sure, likely = {}, {}
    for index, line in enumerate(lines):
        if LEADING_STAMP.match(line):
            continue
        if found := HEADING.fullmatch(line):
            heading = found[1].strip(), read_clock(found[3]), ""
            (likely if found[2] == " " and not re.search(r"\(|\d\d:\d\d:", line) else sure)[index] = heading
        elif (found := INLINE_HEADING.match(line)) and is_name(found[1]):
            sure[index] = found[1].strip(), read_clock(found[2]), line[found.end() :]
    # Feishu leaves one space before the time, as "We meet at 10:30" does.
    likely = {
        index: each for index, each in likely.items() if not re.search(r"\b(?:at|by|to|until|is)$|\d{4}[-/年]", each[0])
    }
    names = [each for each in likely.values() if is_name(each[0])]
    is_in_order = all(first[1] <= second[1] for first, second in pairwise(names))
    return sure | likely if len(names) > max(1, len(sure)) and is_in_order else sure


def _header(lines: list[str], first_heading: int | None) -> list[int]:
    """Titles, dates and keywords above the first time. A whole sentence there is kept as speech."""
    alone = (index for index, line in enumerate(lines) if LEADING_STAMP.fullmatch(line))
    start = next(alone, 0) if first_heading is None else first_heading
    above = [index for index in range(start) if lines[index]]
    if len(above) > MOST_HEADER_LINES or any(LEADING_STAMP.match(lines[index]) for index in above[3:]):
        return []
    return [index for index in above if len(lines[index]) <= LONGEST_HEADER_LINE and not ends_sentence(lines[index])]
