"""The cues of SRT, VTT and SBV files."""

import html
import re
from pathlib import Path
from typing import NamedTuple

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


class RawCue(NamedTuple):
    start_ms: int
    end_ms: int
    lines: list[str]


def read_cues(lines: list[str], path: Path) -> list[Segment]:
    cues = _cues(lines, path)
    bodies = [list(filter(None, cue.lines)) for cue in cues]
    repeats = repeated_lines([list(map(_plain, body)) for body in bodies])
    bodies = [body[1:] if is_repeat else body for body, is_repeat in zip(bodies, repeats, strict=True)]
    segments: list[Segment] = []
    for cue, body in zip(cues, _with_voices(bodies), strict=True):
        first, *rest = VOICE.split("\n".join(body))  # A cue may hold several voices.
        for speaker, said in [(None, first), *zip(rest[::2], rest[1::2], strict=True)]:
            if text := printable(join_texts(map(_plain, said.splitlines()))):
                number, name = len(segments) + 1, _plain(speaker or "") or None
                segments.append(Segment(id=number, start_ms=cue.start_ms, end_ms=cue.end_ms, text=text, speaker=name))
    return in_sentences(segments) if any(repeats) and not any(each.speaker for each in segments) else segments


def _cues(lines: list[str], path: Path) -> list[RawCue]:
    """A cue runs from its times to the next one's, since files that were edited by hand lose or gain empty lines."""
    cues: list[RawCue] = []
    is_comment = False
    for number, line in enumerate(lines, 1):
        if timing := TIMING.match(line):
            if cues:
                _drop_name(cues[-1].lines)
            rest = line[timing.end() :]
            cues.append(
                RawCue(
                    read_clock(timing[1]), read_clock(timing[2]), ["" if SETTINGS.search(rest) else rest.strip(" ]")]
                )
            )
            is_comment = False
        elif re.match(r"[-\d][\d:.,;\s]{0,30}-->", line):
            raise BadRecordingError(f"{path}, line {number}: write the times like 00:00:01,000 --> 00:00:04,000.")
        elif cues:
            body = cues[-1].lines
            opens_comment = lines[0].startswith("WEBVTT") and any(body) and not body[-1] and re.match(r"NOTE\b", line)
            is_comment = bool(line and (is_comment or opens_comment))
            if not is_comment:
                body.append(line)
    return cues


def _drop_name(body: list[str]) -> None:
    """What stands alone just before the next cue's times is that cue's number or name, and not this one's text."""
    filled = [index for index, line in enumerate(body) if line]
    # The first place holds what followed the times on their line, so the second is the cue's first line.
    if not filled or (len(filled) == 1 and filled[0] <= 1):
        return
    last = filled[-1]
    signs = [body[last].isdigit(), len(filled) > 1 and not body[last - 1], last == len(body) - 1]
    if signs.count(True) >= 2:
        del body[last:]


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
