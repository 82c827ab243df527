"""Checks for words that are not there: sound with no text over it, and text that the engine cut short."""

import re
from collections.abc import Iterator, Sequence

from ...schemas.attempt import AttemptFile
from ...schemas.base import Span, clip, span, subtract, total_ms, union
from ...schemas.chunk import WINDOW_MS, LocalSounds
from ...schemas.finding import Finding, Kind
from .content import ALIGNMENT_SLACK_MS
from .words import RawWord

# So much speech with no text is worth a retry. Less may be fillers, which Whisper leaves out by habit.
LONG_SPEECH_MS = 4000
UNHEARD_BRIDGE_MS = 1500
# This much, beyond the reach of any word, has room for four words and gets a doubt.
DOUBT_MS, WORD_REACH_MS = 600, 300
# With a pause this long on both sides, a sound of any length may be an answer.
APART_MS = 600
# Music has sounds like words. With no word written, the engine's tag for it settles the matter.
MUSIC = re.compile("m[uú][sz]i|музык|音[乐樂楽]|음악|[♪♫🎵🎶]", re.IGNORECASE)
# A beam that reaches the limit is dropped, so one that stopped early wins, with no sign of it but its pace.
NEAR_LIMIT_SHARE = 0.88
# The tuned build stops a text that ends in so many tokens and so many repeats of them, as native/decoding.h says.
LOOP_TOKENS, LOOP_REPEATS = 48, 4


def check_coverage(words: Sequence[RawWord], sounds: LocalSounds, written: str) -> Iterator[Finding]:
    """words are those taken for speech, and written is all the engine's text."""
    is_talk = bool(words or ((sounds.speech or sounds.loud) and not MUSIC.search(written)))
    lost: list[Span] = []
    for stretch, speech_ms in _without_text(sounds.speech, words, ALIGNMENT_SLACK_MS, UNHEARD_BRIDGE_MS):
        if speech_ms >= LONG_SPEECH_MS or (not words and speech_ms >= LONG_SPEECH_MS // 2):
            lost.append(stretch)
            message = f"{speech_ms / 1000:.1f} s of speech have no text"
            yield Finding(kind=Kind.SPEECH_WITHOUT_TEXT, message=message, where=stretch)
    audible = union([*sounds.speech, *sounds.loud])
    unheard = _without_text(audible, words, WORD_REACH_MS, APART_MS)
    doubtful = [stretch for stretch, length_ms in unheard if length_ms >= DOUBT_MS]
    said = _widened(words, ALIGNMENT_SLACK_MS)
    doubtful += [item for item in union([*audible, *sounds.faint], APART_MS) if not clip(said, item)]
    # Pieces are far apart in the recording, so a word in one says nothing for the sound in the next.
    for piece in sounds.pieces:
        if not any(2 * word.time.overlap_ms(piece) > word.time.length_ms for word in words):
            doubtful += clip([*audible, *sounds.faint], piece)
    for stretch in union(doubtful if is_talk else []):
        for part in subtract([stretch], lost):
            if part.length_ms >= min(DOUBT_MS, stretch.length_ms):
                message = f"{part.length_ms / 1000:.1f} s of what may be speech have no text"
                yield Finding(kind=Kind.SOUND_WITHOUT_TEXT, message=message, where=part)


def check_token_limit(attempt: AttemptFile, words: Sequence[RawWord]) -> Iterator[Finding]:
    if words and (problem := _limit_problem(attempt)):
        # Alignment stretches the last words over the audio that was never reached, so the doubt covers them too.
        start_ms = min(words[len(words) * 9 // 10].time.start_ms, attempt.audio_ms)
        yield Finding(kind=Kind.TOKEN_LIMIT, message=f"the engine {problem}", where=span(start_ms, attempt.audio_ms))


def ends_in_loop(tokens: Sequence[object]) -> bool:
    lengths = {unit: max(LOOP_TOKENS, unit * LOOP_REPEATS) for unit in range(1, len(tokens) // LOOP_REPEATS + 1)}
    return any(
        length <= len(tokens) and tokens[unit - length :] == tokens[-length:-unit] for unit, length in lengths.items()
    )


def _limit_problem(attempt: AttemptFile) -> str | None:
    """The limit is for one window, and counts the two timestamp tokens of each segment."""
    if attempt.token_limit is None:
        return None
    counts = [len(segment.tokens) + 2 * attempt.decoding.timestamp_tokens for segment in attempt.segments]
    used = sum(counts) if attempt.audio_ms <= WINDOW_MS else max(counts)
    limit = f"its limit of {attempt.token_limit} tokens"
    if used >= attempt.token_limit:
        return f"stopped at {limit}"
    may_stop_loops = not attempt.decoding.timestamp_tokens and attempt.decoding.temperature == 0
    if may_stop_loops and any(ends_in_loop([token.hex for token in each.tokens]) for each in attempt.segments):
        return "stopped in a loop"
    times = [token.end_ms for segment in attempt.segments for token in segment.tokens if token.end_ms is not None]
    pace = 2 * sum(time <= attempt.audio_ms // 2 for time in times) if attempt.audio_ms <= WINDOW_MS else 0
    is_near = used >= NEAR_LIMIT_SHARE * attempt.token_limit or pace >= attempt.token_limit
    return f"may have stopped short of {limit}" if is_near and attempt.decoding.is_search else None


def _without_text(sound: list[Span], words: Sequence[RawWord], reach_ms: int, bridge_ms: int) -> list[tuple[Span, int]]:
    """Each stretch, and how much sound it holds."""
    unheard = subtract(sound, _widened(words, reach_ms))
    return [(stretch, total_ms(clip(unheard, stretch))) for stretch in union(unheard, bridge_ms)]


def _widened(words: Sequence[RawWord], reach_ms: int) -> list[Span]:
    return [span(word.time.start_ms - reach_ms, word.time.end_ms + reach_ms) for word in words]
