"""What a program writes around the speech: a header, notices, a footer, and marks for pauses and overlaps."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...text.printing import read_clock
from ...text.terms import length_in_words
from ...text.titles import title_in_name
from ...text.words import ends_sentence
from .labels import LABEL
from .names import is_field
from .stamps import STAMP
from .turns import Reading, Turn

TRANSCRIBING = (
    r"(?i:trans[ck]r[iy]|trascri|транскри|расшифров|litteroin|přepis|átír|döküm"
    r"|[听聽转轉]录|轉錄|謄寫|转写|逐字稿|文字[记記紀][录錄]|文字起こし|トランスクリプ|전사|대화 ?(?:내용 ?)?기록)"
)
COMING_AND_GOING = (
    r"(?:joined|left) the (?:meeting|call)|(?:started|stopped) recording"
    r"|[加进進]入了?[会會][议議]|[离離][开開]了?[会會][议議]"
)
# Google Meet's and Fathom's own lines, and the sentences in which programs say who wrote a transcript.
DISCLAIMER = re.compile(
    r"(?i)(?:Meeting|Transcription) ended after [\d:]+.{0,4}|This editable transcript was computer generated.*"
    r"|.{0,60}\b(?:computer|AI|auto(?:matically)?)[- ]generated.{0,60}(?:errors|incorrect|inaccura|mistakes).{0,80}"
    r"|(?-i:[A-Z][A-Z ]{3,30}): .{0,300} - (?-i:WATCH): https?://\S+"
    r"|Transcribed (?:by|with) .{0,100}(?:https?://|\w\.(?:ai|com|io)\b).{0,100}"
)
ADDRESS = re.compile(r"(?:https?://)?(?:[\w-]+\.)+[a-z]{2,6}(?:/\S*)?")
RULE = re.compile(r"[-=_*─—]{3,}")
PAUSE = re.compile(r"\s?(?:\(\d{1,4} \w{1,12} (?:d[ei] )?(?i:paus\w{1,2})\)|\(\.{1,10}\))")
OVERLAP_OR_TIME = re.compile(rf"//(?P<who>[^/:]{{1,40}}): (?P<words>[^/]{{1,2000}}?)\s?//|\[(?P<time>{STAMP})\]")
PROGRAM_ADDS = re.compile(
    r"(?i)\s*[-–]\s*(?:Transcript|Meeting Recording|Meeting Transcript|会议录制|會議錄製)$"
    r"|-\d{8}_\d{6}(?:UTC)?-.{1,40}$"
)
MOST_HEADER_LINES, LONGEST_NOTICE_WORDS, SHORTEST_SPEECH_WORDS = 12, 12, 5
# If the first time is earlier, nothing was said before it.
ROOM_FOR_SPEECH_MS = 10_000


def without_frame(turns: Sequence[Turn], reading: Reading) -> list[Turn]:
    """Puts the header into reading, and notes there what was left out."""
    start = _first_spoken(turns)
    reading.header = [turn.text for turn in turns[:start] if turn.text]
    body, speakers = turns[start:], tuple({turn.speaker for turn in turns if turn.speaker})
    kept, notices = [], []
    for index, turn in enumerate(body):
        before = body[index - 1] if index else None
        goes_on = before is not None and bool(before.text) and turn.start_ms is None and turn.speaker == before.speaker
        if DISCLAIMER.fullmatch(turn.text) or (goes_on and _is_notice(turn.text, speakers, len(body) - index)):
            notices.append(turn.text)
        elif not RULE.fullmatch(turn.text):
            kept.append(turn)
    for lines, where in ((reading.header, "above the first turn"), (notices, "by the program")):
        if lines:
            reading.notes.append(f"{len(lines)} line(s) {where} were not read as speech, from “{lines[0][:50]}” on.")
    return kept


def title_in(header: Sequence[str]) -> str | None:
    """The title, if Teams or Meet marks one. Other lines there hold keywords and people."""
    return next((title_in_name(PROGRAM_ADDS.sub("", line)) for line in header if PROGRAM_ADDS.search(line)), None)


def without_marks(turns: Sequence[Turn]) -> Iterator[Turn]:
    """Leaves out pauses. Another's words between "//", and a time within the words, each begin a turn."""
    for turn in turns:
        text, at = PAUSE.sub("", turn.text), 0
        for mark in OVERLAP_OR_TIME.finditer(text):
            if said := text[at : mark.start()].strip():
                yield replace(turn, text=said, end_ms=None)
                turn = replace(turn, start_ms=None)
            if mark["who"]:
                yield Turn(mark["words"], mark["who"], line=turn.line)
            elif turn.start_ms is None:
                turn = replace(turn, start_ms=read_clock(mark["time"]), end_ms=None)
            at = mark.end()
        if said := text[at:].strip():
            yield replace(turn, text=said)


def _first_spoken(turns: Sequence[Turn]) -> int:
    """The index of the first turn that is no part of the header."""
    timed = next((index for index, turn in enumerate(turns) if turn.start_ms is not None), None)
    named = next((index for index, turn in enumerate(turns) if turn.speaker), None)
    if timed is not None and ((turns[timed].start_ms or 0) < ROOM_FOR_SPEECH_MS or turns[timed].speaker):
        is_midway = named is not None and sum(bool(turn.speaker) for turn in turns[:timed]) > len(turns[timed:]) / 2
        if not (is_midway and turns[timed].start_ms):
            return timed
    start = min((index for index in (timed, named) if index is not None), default=None)
    if start is None:
        return _facts_on_top(turns)
    has_heading = any(re.search(TRANSCRIBING, turn.text) and _is_short(turn.text) for turn in turns[:start][-4:])
    if start > MOST_HEADER_LINES and not has_heading:
        return _facts_on_top(turns)
    has_sentences = sum(ends_sentence(turn.text) for turn in turns) > len(turns) / 4
    while start and _is_speech(turns[start - 1].text, has_sentences):
        start -= 1
    return start


def _facts_on_top(turns: Sequence[Turn]) -> int:
    """Where nothing marks the first turn, the header ends with its last date or field."""
    end = 0
    for index, turn in enumerate(turns[:MOST_HEADER_LINES]):
        if ends_sentence(turn.text) or not _is_short(turn.text):
            break
        if _is_fact(turn.text) and all(length_in_words(each.text) < 8 for each in turns[:index]):
            end = index + 1
    return end if end < len(turns) else 0


def _is_speech(text: str, has_sentences: bool) -> bool:
    if _is_fact(text) or DISCLAIMER.fullmatch(text):
        return False
    return ends_sentence(text) if has_sentences else length_in_words(text) >= SHORTEST_SPEECH_WORDS


def _is_fact(text: str) -> bool:
    label = LABEL.match(text)
    is_date = re.search(r"20\d\d", text) and len(re.findall(r"\d+", text)) > 1 and length_in_words(text) < 8
    return bool(is_date or (label and label["plain"] and is_field(label["plain"]) and not ends_sentence(text)))


def _is_short(text: str) -> bool:
    return length_in_words(text) <= LONGEST_NOTICE_WORDS


def _is_notice(text: str, speakers: tuple[str, ...], lines_left: int) -> bool:
    """Such as "Ann Lee stopped transcription" in any language, or the program's address at the end."""
    if len(text) > 200 or not _is_short(text):
        return False
    is_about_transcribing = re.search(TRANSCRIBING, text) and not ends_sentence(text)
    if text.startswith(speakers) and (is_about_transcribing or re.search(f"(?:{COMING_AND_GOING})$", text)):
        return True
    is_at_the_end = bool(speakers) and lines_left <= 2
    return is_at_the_end and bool(ADDRESS.fullmatch(text) or (is_about_transcribing and not text[0].islower()))
