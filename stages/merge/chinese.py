"""Chinese in one script, and punctuated where the model wrote no punctuation."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise

from ...schemas.base import Span, span
from ...schemas.language import CHINESE, Script
from ...schemas.transcript import Word
from ..text import HAN, WIDE_MARKS, converter
from ..transcribe.result import Heard

CONVERSIONS: dict[Script, str] = {"Hant": "s2tw", "Hans": "tw2s"}
COMMON_BIG5 = (b"\xa4\x40", b"\xc6\x7e")
WIDE_FORMS = str.maketrans(",.!?;:", "，。！？；：")

FULL_STOP_PAUSE_MS = 700
ALIGNMENT_ERROR_MS = 800
LATENESS_MS = 60
SHORTEST_CLAUSE = 4
# A stretch this long without a mark gets ours; around shorter ones the model's own punctuation stands.
UNPUNCTUATED_WORDS = 16


@cache
def script_of(character: str) -> Script | None:
    """None for a character that is at home in both, such as 范 or 里."""
    big5 = character.encode("big5", "ignore")
    if converter("s2t").convert(character) != character and not COMMON_BIG5[0] <= big5 <= COMMON_BIG5[1]:
        # A few variants, such as 峰, are standard in Taiwan although OpenCC's general table changes them.
        return "Hans" if converter("s2tw").convert(character) != character else None
    if converter("t2s").convert(character) != character and not character.encode("gb2312", "ignore"):
        return "Hant"
    return None


def prevailing_script(text: str) -> Script:
    scripts = [script_of(character) for character in re.findall(f"[{HAN}]", text)]
    return "Hant" if scripts.count("Hant") > scripts.count("Hans") else "Hans"


def to_script(text: str, script: Script) -> str:
    """Character for character. One that is valid in both scripts changes only amid text in the other script."""
    converted = converter(CONVERSIONS[script]).convert(text)
    if len(converted) != len(text):
        converted = "".join(converter(CONVERSIONS[script]).convert(character)[0] for character in text)
    telling = [index for index, character in enumerate(text) if not character.isascii() and script_of(character)]

    def is_foreign(index: int) -> bool:
        after = bisect_left(telling, index)
        nearest = min(telling[max(0, after - 1) : after + 1], key=lambda other: abs(other - index), default=None)
        return nearest is not None and script_of(text[nearest]) != script

    return "".join(
        new if is_foreign(index) else old for index, (old, new) in enumerate(zip(text, converted, strict=True))
    )


def polish(heard: Heard, script: Script, followed_by_pause: bool) -> Heard:
    if heard.chunk.language not in CHINESE or not heard.words:
        return heard
    text = to_script("".join(word.text for word in heard.words), script)
    texts, offset = [], 0
    for word in heard.words:
        texts.append(text[offset : offset + len(word.text)])
        offset += len(word.text)
    texts = _punctuate(_widen_marks(texts), heard.words, heard.chunk.speech, followed_by_pause)
    words = [word.model_copy(update={"text": new}) for word, new in zip(heard.words, texts, strict=True)]
    return Heard(heard.chunk, words)


def _widen_marks(texts: list[str]) -> list[str]:
    """Whisper mixes ASCII and full-width marks, and sometimes writes a space where a comma belongs."""
    texts = [re.sub(f"(?<=[{HAN}])[,.!?;:]$", lambda mark: mark[0].translate(WIDE_FORMS), text) for text in texts]
    for index, (before, text) in enumerate(pairwise(list(texts)), 1):
        if re.match(rf"\s+[{HAN}]", text) and re.search(f"[{HAN}{WIDE_MARKS}]$", before):
            texts[index - 1] += "" if before[-1] in WIDE_MARKS else "，"
            texts[index] = text.lstrip()
    return texts


def _punctuate(texts: list[str], words: Sequence[Word], speech: Sequence[Span], followed_by_pause: bool) -> list[str]:
    marked = [-1, *(index for index, text in enumerate(texts) if not text[-1].isalnum()), len(texts) - 1]
    bare = {
        index
        for before, after in pairwise(marked)
        if after - before >= UNPUNCTUATED_WORDS
        for index in range(before + 1, after)
    }
    breaks = dictionary_breaks(texts)
    pauses = [span(earlier.end_ms, later.start_ms) for earlier, later in pairwise(speech)]
    for pause in sorted(pauses, key=lambda pause: -pause.length_ms):
        index = _word_before(pause, words, breaks)
        if index in bare and index is not None and min(abs(index - other) for other in marked) >= SHORTEST_CLAUSE:
            texts[index] += "。" if pause.length_ms >= FULL_STOP_PAUSE_MS else "，"
            marked.append(index)
    if followed_by_pause and texts[-1][-1].isalnum():
        texts[-1] += "。"
    return texts


def _word_before(pause: Span, words: Sequence[Word], breaks: set[int]) -> int | None:
    """Alignment can be a character off, so the dictionary decides among the neighbours."""
    last = sum(word.end_ms <= (pause.start_ms + pause.end_ms) // 2 + LATENESS_MS for word in words) - 1
    if last < 0 or words[last].end_ms < pause.start_ms - ALIGNMENT_ERROR_MS:
        return None
    return next((index for index in (last, last + 1, last - 1) if index in breaks), None)


def dictionary_breaks(texts: list[str]) -> set[int]:
    """The indexes of the characters that end a dictionary word."""
    import rjieba  # Loads its dictionary, which other languages don't need.

    ends = set(accumulate(map(len, rjieba.cut(to_script("".join(texts), "Hans"), False))))
    return {index for index, end in enumerate(accumulate(map(len, texts))) if end in ends}
