"""Chinese in one script, with no stray spaces, and punctuated where the model wrote no punctuation."""

import re
from collections.abc import Sequence
from itertools import pairwise

from ...schemas.base import Span, span
from ...schemas.language import CHINESE, Script
from ...schemas.transcript import Word
from ..text.chinese import HAN, dictionary_words, has_han, to_script
from ..text.words import ABBREVIATION, WIDE_MARKS
from ..transcribe.result import Heard
from .clauses import REACH, ending_odds

WIDE_FORMS = str.maketrans(",.!?;:", "，。！？；：")
# The number of a list's item, or an English abbreviation.
KEEPS_ITS_DOT = re.compile(rf"^\s*\d\.$|{ABBREVIATION.pattern}")
PARTICLES = re.compile("[的地得了着过吗呢吧啊嘛呀啦们么]|的话|的时候")

# Aligned times end a little late, can be well before a pause, and can be this many words off.
LATENESS_MS, ALIGNMENT_ERROR_MS, MOST_WORDS_OFF = 60, 800, 2
# In log-odds, as the words' own sign of an end is. People pause in mid-sentence too, so a pause alone is not enough.
ODDS_OF_A_PAUSE, ODDS_A_SECOND, MOST_PAUSE_ODDS, ODDS_A_WORD_OFF = 2.0, 2.0, 4.0, 1.0
ENOUGH_FOR_COMMA, ENOUGH_FOR_SHORT_STOP = 0.5, 2.0
# The pause that makes a mark a full stop, where the signs are clear and where they are not.
SHORT_STOP_MS, LONG_STOP_MS = 600, 1000
# In characters. Marks any closer would follow hesitations.
SHORTEST_CLAUSE = 4
# A stretch this long without a mark gets ours; around shorter ones the model's own punctuation stands.
UNPUNCTUATED_WORDS = 16


def polish(heard: Heard, script: Script, following: Heard | None) -> Heard:
    """following comes right after it, and its first words show whether this one's last sentence goes on."""
    if heard.chunk.language not in CHINESE or not heard.words:
        return heard
    text = to_script("".join(word.text for word in heard.words), script)
    texts, offset = [], 0
    for word in heard.words:
        texts.append(text[offset : offset + len(word.text)])
        offset += len(word.text)
    next_texts = [word.text for word in following.words[:REACH]] if following else []
    texts = _with_commas_for_spaces(_widened(texts, next_texts))
    texts = _without_spaces(_punctuated(texts, next_texts, heard, _pauses(heard, following)))
    words = [word.model_copy(update={"text": new}) for word, new in zip(heard.words, texts, strict=True)]
    return Heard(heard.chunk, words)


def _widened(texts: list[str], next_texts: list[str]) -> list[str]:
    """Whisper mixes ASCII and full-width marks."""
    widened = []
    for text, after in zip(texts, [*texts[1:], *next_texts, ""], strict=False):
        is_amid_chinese = has_han(text) or (has_han(after) and not KEEPS_ITS_DOT.search(text))
        widened.append(
            re.sub(r"(?<=\w)[,.!?;:]$", lambda mark: mark[0].translate(WIDE_FORMS), text) if is_amid_chinese else text
        )
    return widened


def _without_spaces(texts: list[str]) -> list[str]:
    """A space stays only between two words in other letters."""
    kept = [texts[0].lstrip() if has_han(texts[0]) else texts[0]]
    for before, text in pairwise(texts):
        is_stray = has_han(before) or has_han(text) or before[-1] in WIDE_MARKS
        kept.append(text.lstrip() if is_stray else text)
    return kept


def _punctuated(texts: list[str], next_texts: list[str], heard: Heard, pauses: list[Span]) -> list[str]:
    marked = [-1, *(index for index, text in enumerate(texts) if not text[-1].isalnum())]
    open_places = _open_places(texts, next_texts, marked)
    odds = ending_odds([*texts, *next_texts])
    signs = {index: (odds[index], 0) for index in open_places}
    for pause in pauses:
        near = _words_near(pause, heard.words)
        scored = [(odds[index] - ODDS_A_WORD_OFF * off, index) for index, off in near.items() if index in open_places]
        if scored:
            own, index = max(scored)
            by_pause = min(ODDS_OF_A_PAUSE + ODDS_A_SECOND * pause.length_ms / 1000, MOST_PAUSE_ODDS)
            signs[index] = max(signs[index], (own + by_pause, pause.length_ms))
    texts = list(texts)
    for index in sorted(signs, key=signs.__getitem__, reverse=True):
        sign, pause_ms = signs[index]
        if sign >= ENOUGH_FOR_COMMA and min(abs(index - other) for other in marked) >= SHORTEST_CLAUSE:
            is_sentence = pause_ms >= (SHORT_STOP_MS if sign >= ENOUGH_FOR_SHORT_STOP else LONG_STOP_MS)
            texts[index] += _mark(texts[index], is_sentence)
            marked.append(index)
    if not next_texts and texts[-1][-1].isalnum():
        texts[-1] += _mark(texts[-1], is_sentence=True)
    return texts


def _open_places(texts: list[str], next_texts: list[str], marked: list[int]) -> set[int]:
    """The words that may get a mark. None falls inside a word, before a particle, or amid English."""
    bare: set[int] = set()
    for before, after in pairwise([*marked, len(texts)]):
        if after - before >= UNPUNCTUATED_WORDS:
            bare.update(range(before + 1, after))
    everything = [*texts, *next_texts]
    return {
        start - 1
        for start, word in dictionary_words(everything).items()
        if start - 1 in bare.difference(marked)
        and not PARTICLES.fullmatch(word)
        and has_han(everything[start - 1] + everything[start])
    }


def _with_commas_for_spaces(texts: list[str]) -> list[str]:
    """Whisper sometimes writes a space where a comma belongs."""
    texts = list(texts)
    for start, word in dictionary_words(texts).items():
        is_spaced = start > 0 and re.match(rf"\s*[{HAN}]\s+[{HAN}]", texts[start - 1] + texts[start])
        if is_spaced and not PARTICLES.fullmatch(word):
            texts[start - 1] += "，"
    return texts


def _mark(text: str, is_sentence: bool) -> str:
    if text.strip() in "吗嗎":
        return "？"
    return "。" if is_sentence else "，"


def _pauses(heard: Heard, following: Heard | None) -> list[Span]:
    speech = [*heard.chunk.speech, *(following.chunk.speech[:1] if following else [])]
    return [
        span(earlier.end_ms, later.start_ms) for earlier, later in pairwise(speech) if earlier.end_ms < later.start_ms
    ]


def _words_near(pause: Span, words: Sequence[Word]) -> dict[int, int]:
    """Those that may be the last before it, each with how many words it is from the one that alignment names."""
    last = sum(word.end_ms <= (pause.start_ms + pause.end_ms) // 2 + LATENESS_MS for word in words) - 1
    if last < 0 or words[last].end_ms < pause.start_ms - ALIGNMENT_ERROR_MS:
        return {}
    return {last + step: abs(step) for step in range(-MOST_WORDS_OFF, MOST_WORDS_OFF + 1)}
