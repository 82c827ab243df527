"""Find a passage in another language within a chunk whose text looks wrong."""

import re
from statistics import fmean

from ...schemas.base import Span, clip, span, subtract, total_ms
from ...schemas.chunk import Chunk
from ...schemas.finding import Kind
from ...schemas.language import CHINESE
from ..split.language import SURE_LANGUAGE, Detect, Scores, likeliest
from ..validate.check import Checked

PROBE_MS, STEP_MS = 4000, 2000
# Whisper is this unsure of a translation, and seldom of four seconds in the right language.
LOOKS_WRONG_BELOW = 0.55
# A probe needs this much speech to tell a language.
LEAST_SPEECH_MS = 2500
# So that a name or a term changes nothing.
FEWEST_PROBES = 2
SHORTEST_PART_MS = 1000
# A probe at a passage's edge is unsure of both languages.
ANY_SIGN = 0.1
WITHOUT_TEXT = (Kind.SPEECH_WITHOUT_TEXT, Kind.SOUND_WITHOUT_TEXT, Kind.OTHER_LANGUAGE)


def trust(checked: Checked, speech: list[Span], window: Span) -> float:
    """From 0 to 1: how sure the engine is of its words, less the share of speech that has none in its language."""
    words, speech = [word for word in checked.spoken if word.time.overlap_ms(window)], clip(speech, window)
    lacking = [each.where for each in checked.findings if each.where and each.kind in WITHOUT_TEXT]
    covered = total_ms(subtract(speech, lacking)) / total_ms(speech) if speech else 1
    return fmean(word.probability for word in words) * covered if words else 0


def find_passage(chunk: Chunk, checked: Checked, detect: Detect) -> list[Chunk]:
    """The chunk in parts, each with its language; none if it is all in its own. A sound chunk costs no probe."""
    speech, last_ms = chunk.local.speech, max(chunk.length_ms - PROBE_MS, 0)
    windows = [span(start, start + PROBE_MS) for start in [*range(0, last_ms, STEP_MS), last_ms]]
    windows = [window for window in windows if total_ms(clip(speech, window)) >= LEAST_SPEECH_MS]

    def ask(places: list[Span]) -> dict[Span, Scores]:
        return dict(zip(places, detect([chunk.to_recording(place) for place in places]), strict=True))

    if not (suspects := _suspects(speech, checked, windows)):
        return []
    asked = ask(suspects)
    signs = [
        (scores[language], language, window)
        for window, scores in asked.items()
        if (language := likeliest([scores])) != chunk.language and not {language, chunk.language} <= CHINESE
    ]
    score, other, found = max(signs, key=lambda sign: sign[0], default=(0, "", None))
    if found is None or score < SURE_LANGUAGE:
        return []
    asked |= ask([window for window in windows if window not in asked])
    heard = [asked[window] for window in windows]
    marks = "".join("x" if each[other] > max(each[chunk.language], ANY_SIGN) else " " for each in heard)
    # One probe amid a passage may be misheard.
    passages = (each.span() for each in re.finditer("x( ?x)*", marks) if each.end() > windows.index(found))
    first, stop = next(passages, (0, 0))
    is_at_edge = first == 0 or stop == len(windows)  # The rest of it may be in the next chunk.
    if sum(each[other] >= SURE_LANGUAGE for each in heard[first:stop]) < (1 if is_at_edge else FEWEST_PROBES):
        return []
    start_ms = _change(speech, windows[first - 1], windows[first]) if first else 0
    end_ms = _change(speech, windows[stop - 1], windows[stop]) if stop < len(windows) else chunk.length_ms
    parts = [(0, start_ms, chunk.language), (start_ms, end_ms, other), (end_ms, chunk.length_ms, chunk.language)]
    return [chunk.part(span(start, end), language) for start, end, language in parts if start < end]


def _suspects(speech: list[Span], checked: Checked, windows: list[Span]) -> list[Span]:
    """After a passage the engine may drop its own language too, so with speech missing, any place may be the one."""
    if any(finding.kind is Kind.SPEECH_WITHOUT_TEXT for finding in checked.findings):
        return [*windows[:-1:2], *windows[-1:]]
    trusts = {window: trust(checked, speech, window) for window in windows}
    worst = min(trusts, key=trusts.__getitem__, default=None)
    return [worst] if worst and trusts[worst] < LOOKS_WRONG_BELOW else []


def _change(speech: list[Span], before: Span, after: Span) -> int:
    """The middle of the longest pause near where two probes differ."""
    near = span(before.start_ms + SHORTEST_PART_MS, after.end_ms - SHORTEST_PART_MS)
    pause = max(subtract([near], speech), key=lambda item: item.length_ms, default=near)
    return (pause.start_ms + pause.end_ms) // 2
