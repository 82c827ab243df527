"""What a program writes around the speech: a header, notices, a footer, and marks for pauses and overlaps."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ....schemas.message import Message
from ...text.printing import read_clock
from ...text.terms import length_in_words
from ...text.titles import title_in_name
from ...text.words import ends_sentence
from .labels import LABEL
from .names import Likeness, is_field, likeness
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
# Meet's, Zoom's and Fathom's own lines, and the sentences in which programs say who wrote a transcript.
DISCLAIMER = re.compile(
    r"(?i)(?:Meeting|Transcription) ended after [\d:]+.{0,4}|This editable transcript was computer generated.*"
    r"|.{0,60}\b(?:computer|AI|auto(?:matically)?)[- ]generated.{0,60}(?:errors|incorrect|inaccura|mistakes).{0,80}"
    r"|(?-i:[A-Z][A-Z ]{3,30}): .{0,300} - (?-i:WATCH): https?://\S+"
    r"|(?:Replying to|Reacted to|Removed a .{1,8} reaction from) [\"“].{0,200}[\"”](?: with .{1,8})?"
    r"|Transcribed (?:by|with) .{0,100}(?:https?://|\w\.(?:ai|com|io)\b).{0,100}"
)
NOTES_BELOW = re.compile(
    r"(?i)(?:(?:AI|meeting) )?(?:summary|action items|next steps|key takeaways)[:：]?|(?:会议|會議"
    r"|AI ?)?(?:[总總][结結]|摘要|[纪紀]要|待[办辦](?:事[项項])?)[:：]?"
)
ADDRESS = re.compile(
    r"(?:(?i:powered|generated|created|made|exported) (?:by|with|from) \S+(?: \S+)?)|(?:https?://)?(?:[\w-]+\.)+[a-z]{2,6}(?:/\S*)?"
)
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


def count_fields_on_top(lines: Sequence[str]) -> int:
    """The lines of a header such as "Date: …" and "Chair: Ann Lee", whose labels would pass for speakers."""
    count = 0
    for index, line in enumerate(lines[: min(MOST_HEADER_LINES, len(lines) - 1)]):
        label = LABEL.match(line)
        names = re.split(r"\s*[,，、;]\s*", line[label.end() :]) if label else []
        has_names = all(map(_is_full_name, names))
        if label and is_field(label["plain"] or ""):
            is_header = bool(count) or not ends_sentence(line) or label["plain"].lower() == "purpose"
        elif re.search(STAMP, line):
            is_header = False
        else:
            is_header = has_names and bool(count) if label else _is_fact(line)
        if is_header:
            count = index + 1
        elif (label and not has_names) or ends_sentence(line) or not _is_short(line) or re.search(STAMP, line):
            break
    return count


def without_frame(turns: Sequence[Turn], fields: list[str], titles: set[str], reading: Reading) -> list[Turn]:
    """Puts the header into reading, and notes there what was left out."""
    start = _first_spoken(turns)
    reading.header = fields + [turn.text for turn in turns[:start] if turn.text]
    end = _after_last_spoken(turns)
    body, speakers = turns[start:end], tuple({turn.speaker for turn in turns if turn.speaker})
    kept, notices = [], []
    for index, turn in enumerate(body):
        before = body[index - 1] if index else None
        goes_on = before is not None and bool(before.text) and turn.start_ms is None and turn.speaker == before.speaker
        is_title = turn.text in titles and turn.start_ms is None
        if (
            is_title
            or DISCLAIMER.fullmatch(turn.text)
            or (goes_on and _is_notice(turn.text, speakers, len(body) - index))
        ):
            notices.append(turn.text)
        elif not RULE.fullmatch(turn.text):
            kept.append(turn)
    below = [turn.text for turn in turns[end:] if turn.text]
    for lines, where in (
        (reading.header, Message("above the first turn")),
        (notices, Message("by the program")),
        (below, Message("at the end")),
    ):
        if lines:
            reading.notes.append(
                Message("{} line(s) {} were not read as speech, from “{}” on.", len(lines), where, lines[0][:50])
            )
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
        return 0
    has_heading = any(re.search(TRANSCRIBING, turn.text) and _is_short(turn.text) for turn in turns[:start][-4:])
    if start > MOST_HEADER_LINES and not has_heading:
        return 0
    has_sentences = sum(ends_sentence(turn.text) for turn in turns) > len(turns) / 4
    while start and _is_speech(turns[start - 1].text, has_sentences):
        start -= 1
    return start


def _after_last_spoken(turns: Sequence[Turn]) -> int:
    """Where a summary below the transcript begins, or else the end."""
    last_timed = max((index for index, turn in enumerate(turns) if turn.start_ms is not None), default=0)
    for index in range(max(last_timed + 1, len(turns) // 3), len(turns) - 1):
        before = turns[index - 1]
        if NOTES_BELOW.fullmatch(turns[index].text) and before.text and before.speaker:
            return index
    return len(turns)


def _is_full_name(text: str) -> bool:
    """One word alone may as well be a greeting."""
    return (" " in text or not text.isascii()) and likeness(text) == Likeness.NAME and not ends_sentence(text)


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
