"""Subtitles. webvtt-py parses WebVTT, and SRT and SBV once they are spelt like it. pysubs2 parses the rarer kinds.

pysubs2 is not used for SRT, since it drops a cue's last line if that is a number.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ....schemas.errors import BadRecordingError
from ....schemas.message import Message
from ...text.printing import clock, read_clock
from ...text.words import join_texts
from .labels import count_labelled, with_labels
from .names import Likeness, likeness
from .rolling import in_sentences, repeated_lines
from .stamps import STAMP
from .turns import Hints, Reading, Turn

SETTINGS = r"(?:\s+(?:align|position|line|size|region|vertical|[XY][12]):\S*)*"
TIMING = re.compile(rf"({STAMP})(?:\s*-+>\s*|(?<=\.\d{{3}}),)({STAMP})(?!\d){SETTINGS}")
NO_CUE = re.compile(r"NOTE\b|(?:STYLE|REGION)$")
OTHER_KINDS = {".ass": "ass", ".ssa": "ssa", ".ttml": "ttml"}
# A tag's length is bounded, or a cue of unclosed ones would take quadratic time.
VOICE = re.compile(r"<v(?:\.[^\s<>]{1,40})?\s([^<>]{1,200})>")
MARKUP = re.compile(rf"(?i)</?(?:[biuvc]|font|ruby|rt|lang)(?:[ .][^<>]{{0,200}})?>|<{STAMP}>|\{{\\[^{{}}]{{0,200}}\}}")
# Webex writes: 1 "Ann Lee" (1804312576)
QUOTED_NAME = re.compile(r'\d*\s*"(.+)"(?:\s*\(\d+\))?')


class Cue(NamedTuple):
    start_ms: int
    end_ms: int
    name: str
    lines: list[str]


def has_cues(lines: list[str]) -> bool:
    timings = [found for line in lines if (found := TIMING.match(line))]
    stand_alone = sum(found.end() == len(found.string) for found in timings)
    return lines[0].startswith("WEBVTT") or stand_alone > len(timings) / 2


def read_cues(lines: list[str], path: Path, hints: Hints) -> Reading:
    kind = OTHER_KINDS.get(path.suffix.lower())
    cues = _other_cues("\n".join(lines), kind, path) if kind else _cues(lines, path)
    repeats = repeated_lines([list(map(_plain, cue.lines)) for cue in cues])
    bodies = [cue.lines[1:] if is_repeat else cue.lines for cue, is_repeat in zip(cues, repeats, strict=True)]
    reading = Reading()
    for cue, name, body in zip(cues, _speakers_in_names(cues), _with_voices(bodies), strict=True):
        first, *rest = VOICE.split("\n".join(body))  # A cue may hold several voices.
        for speaker, said in [(name, first), *zip(map(_plain, rest[::2]), rest[1::2], strict=True)]:
            for part in _by_label(list(map(_plain, said.splitlines()))):
                # noScribe repeats the speaker before the words.
                if text := join_texts(part).removeprefix(f"{speaker}:").strip():
                    reading.turns.append(Turn(text, speaker or None, cue.start_ms, cue.end_ms))
    if not any(turn.speaker for turn in reading.turns):
        turns = in_sentences(reading.turns) if any(repeats) else reading.turns
        labelled = with_labels(turns, [None] * len(turns), hints, reading.notes, are_cues=True)
        reading.turns = [turn for turn in labelled if turn.text]
    first_cue = next((index for index, line in enumerate(lines) if TIMING.match(line)), 0)
    reading.header = [re.sub(r"^(?:WEBVTT|NOTE)\b", "", line).strip() for line in lines[:first_cue]]
    return reading


def _cues(lines: list[str], path: Path) -> list[Cue]:
    import webvtt

    captions = webvtt.from_string("\n".join(_as_webvtt(lines, path))).captions
    return [Cue(read_clock(each.start), read_clock(each.end), each.identifier or "", each.lines) for each in captions]


def _other_cues(text: str, kind: str, path: Path) -> list[Cue]:
    import pysubs2

    try:
        events = pysubs2.SSAFile.from_string(text, kind)
    except Exception as error:  # It raises whatever its own parsers do.
        raise BadRecordingError(
            Message("{} is not a whole {} file. Export it again, or as SRT.", path, kind.upper())
        ) from error
    spoken = [each for each in events if each.is_text]
    return [Cue(each.start, each.end, each.name and f'"{each.name}"', each.plaintext.splitlines()) for each in spoken]


def _as_webvtt(lines: list[str], path: Path) -> Iterator[str]:
    """Files that were edited by hand lose or gain empty lines, and a parser would drop their words without a sign."""
    filled = [(number, line) for number, line in enumerate(lines, 1) if line]
    is_webvtt, body_lines, is_named = lines[0].startswith("WEBVTT"), None, False
    yield "WEBVTT"
    for index, (number, line) in enumerate(filled):
        following_number, following = filled[index + 1] if index + 1 < len(filled) else (0, "")
        is_after_gap = number == 1 or not lines[number - 2]
        if timing := TIMING.match(line):
            yield from [] if is_named else [""]
            yield " --> ".join(f"{clock(ms)}.{ms % 1000:03}" for ms in map(read_clock, timing.groups()))
            yield from filter(None, [line[timing.end() :].strip(" ]")])
            body_lines, is_named = 0, False
        elif re.match(r"[-\d][\d:.,;\s]{0,30}-->", line):
            raise BadRecordingError(
                Message("{}, line {}: write the times like 00:00:01,000 --> 00:00:04,000.", path, number)
            )
        elif is_webvtt and is_after_gap and body_lines != 0 and NO_CUE.match(line):
            yield from ("", line)
            body_lines = None
        else:
            # What stands alone just before a cue's times is that cue's number or name, and not the last one's text.
            signs = [line.isdigit(), is_after_gap, following_number == number + 1]
            is_named = bool(TIMING.match(following)) and signs.count(True) >= 2 and (body_lines != 0 or is_after_gap)
            is_named = is_named and not line.startswith("WEBVTT")
            yield from [""] if is_named else []
            if is_named or body_lines is not None:
                yield line.replace("-->", "--&gt;")
                body_lines = (body_lines or 0) + 1


def _by_label(lines: list[str]) -> list[list[str]]:
    """A cue's lines, divided where one begins with another name."""
    parts: list[list[str]] = []
    for line in lines:
        if not parts or count_labelled([line]):
            parts.append([])
        parts[-1].append(line)
    return parts


def _plain(line: str) -> str:
    return " ".join(html.unescape(MARKUP.sub("", line)).split())


def _speakers_in_names(cues: list[Cue]) -> list[str | None]:
    """A cue's name is mostly a number or an id. Only a speaker's is quoted, or comes again."""
    names = [re.sub(r"^\d+\s+|\s+\(\d+\)$", "", cue.name) for cue in cues]
    counts = Counter(name for name in names if re.search(r"[^\W\d]", name) and likeness(name))
    are_speakers = counts.total() > len(cues) / 2 and len(counts) < counts.total()
    return [
        quoted[1] if (quoted := QUOTED_NAME.fullmatch(cue.name)) else name if are_speakers and name else None
        for cue, name in zip(cues, names, strict=True)
    ]


def _with_voices(bodies: list[list[str]]) -> list[list[str]]:
    """Older Teams files have the speaker on a cue's first line, and Meet's have them there in brackets."""
    bracketed = [body[0] for body in bodies if len(body) > 1 and re.fullmatch(r"\(.{1,60}\)", body[0])]
    firsts = Counter(body[0] for body in bodies if len(body) > 1)
    are_names = all(
        likeness(line) >= (Likeness.POSSIBLE if count > 1 else Likeness.NAME) for line, count in firsts.items()
    )
    if len(bracketed) > len(bodies) / 2:
        names = {line: line[1:-1] for line in bracketed}
    elif firsts.total() == len(bodies) and len(firsts) < len(bodies) and are_names:
        names = {line: line.rstrip(":：") for line in firsts}
    else:
        return bodies
    return [[f"<v {names[body[0]]}>", *body[1:]] if body and body[0] in names else body for body in bodies]
