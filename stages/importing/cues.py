"""The cues of SRT, VTT and SBV files."""

import html
import io
import re
from pathlib import Path
from typing import Any

from pysubs2 import SSAFile
from pysubs2.formats.subrip import SubripFormat

from ...schemas.errors import BadRecordingError
from ...schemas.transcript import Segment
from ..text.printing import printable, read_clock
from ..text.words import join_texts
from .labels import is_name
from .rolling import in_sentences, repeated_lines

STAMP = r"(?:\d{1,3}:)?\d{1,3}:\d{1,2}(?:[.,]\d{1,7})?"
TIMING = re.compile(rf"({STAMP})(?:\s*-+>\s*|(?<=\.\d{{3}}),)({STAMP})")
SETTINGS = re.compile(r"\b(?:align|position|line|size|region|X1):")
# A tag's length is bounded, or a cue of unclosed ones would take quadratic time.
VOICE = re.compile(r"<v(?:\.[^\s<>]{1,40})?\s([^<>]{1,200})>")
MARKUP = re.compile(rf"(?i)</?(?:[biuvc]|font|ruby|rt|lang)(?:[ .][^<>]{{0,200}})?>|<{STAMP}>|\{{\\[^{{}}]{{0,200}}\}}")


class _AnyTimes(SubripFormat):
    """The three formats differ only in how they write times. Times within a line of speech start no cue."""

    TIMESTAMP = re.compile(rf"(?:^\0| \0)({STAMP})")

    @staticmethod
    def timestamp_to_ms(groups: Any) -> int:
        return read_clock(groups)


def read_cues(lines: list[str], path: Path) -> list[Segment]:
    cues = SSAFile()
    _AnyTimes.from_file(cues, io.StringIO("\n".join(_as_subrip(lines, path))), "srt", keep_html_tags=True)
    bodies = [[line for line in cue.text.split(r"\N") if line] for cue in cues]
    repeats = repeated_lines([list(map(_plain, body)) for body in bodies])
    bodies = [body[is_repeat:] for body, is_repeat in zip(bodies, repeats, strict=True)]
    segments: list[Segment] = []
    for cue, body in zip(cues, _with_voices(bodies), strict=True):
        first, *rest = VOICE.split("\n".join(body))  # A cue may hold several voices.
        for speaker, said in [(None, first), *zip(rest[::2], rest[1::2], strict=True)]:
            if text := printable(join_texts(map(_plain, said.splitlines()))):
                number, name = len(segments) + 1, _plain(speaker or "") or None
                segments.append(Segment(id=number, start_ms=cue.start, end_ms=cue.end, text=text, speaker=name))
    return in_sentences(segments) if any(repeats) and not any(each.speaker for each in segments) else segments


def _as_subrip(lines: list[str], path: Path) -> list[str]:
    """Without comments, and with a number before each cue in place of whatever name it had."""
    kept: list[str] = []
    is_comment = False
    for number, line in enumerate(lines, 1):
        if timing := TIMING.match(line):
            _drop_name(kept)
            rest = line[timing.end() :]
            kept += ["0", f"\0{timing[1]} \0{timing[2]}", "" if SETTINGS.search(rest) else rest.strip(" ]")]
            is_comment = False
        elif re.match(r"[-\d][\d:.,;\s]{0,30}-->", line):
            raise BadRecordingError(f"{path}, line {number}: write the times like 00:00:01,000 --> 00:00:04,000.")
        else:
            opens = lines[0].startswith("WEBVTT") and kept[-1:] == [""] and re.match(r"NOTE\b", line)
            is_comment = bool(line) and (is_comment or bool(opens and _has_text(kept)))
            kept += [line.replace(r"\N", "&#92;N")] * (not is_comment)
    return [*kept, "0"]


def _has_text(kept: list[str]) -> bool:
    """Whether the cue that is being read has any yet."""
    return not next(filter(None, reversed(kept)), "").startswith("\0")


def _drop_name(kept: list[str]) -> None:
    """What stands alone just before a cue's times is its number or name."""
    last = next((at for at in reversed(range(len(kept))) if kept[at]), 0)
    before = next((at for at in reversed(range(last)) if kept[at]), None)
    if before is None or kept[last].startswith("\0"):
        return
    is_first = kept[before].startswith("\0")
    is_apart = before < last - 1 and not is_first
    if kept[last].isdigit() + is_apart + (last == len(kept) - 1) >= 2 and not (is_first and last - before <= 2):
        del kept[last:]


def _plain(line: str) -> str:
    return " ".join(html.unescape(MARKUP.sub("", line)).split())


def _with_voices(bodies: list[list[str]]) -> list[list[str]]:
    """Older Teams files have the speaker on a cue's first line, and Meet's have them there in brackets."""
    bracketed = [body[0] for body in bodies if len(body) > 1 and re.fullmatch(r"\(.{1,60}\)", body[0])]
    firsts = [body[0] for body in bodies if len(body) > 1]
    if len(bracketed) > len(bodies) / 2:
        names = {line: line[1:-1] for line in bracketed}
    elif len(firsts) == len(bodies) and len(set(firsts)) <= len(bodies) / 2 and all(map(is_name, set(firsts))):
        names = {line: line for line in firsts}
    else:
        return bodies
    return [[f"<v {names[body[0]]}>", *body[1:]] if body and body[0] in names else body for body in bodies]
