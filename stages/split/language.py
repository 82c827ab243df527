"""Decide which language is spoken where, from short probes of speech all over a track."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from itertools import groupby, pairwise
from pathlib import Path

from ...schemas.base import Span, span
from ...schemas.chunk import WINDOW_MS, Timeline
from ...schemas.errors import NightscribeError
from ...schemas.transcript import Transcript
from ..store.ledger import Ledger
from ..store.records import read_record
from ..store.results import TRANSCRIPT
from .activity import Activity

Scores = dict[str, float]
Detect = Callable[[Sequence[list[Span]]], list[Scores]]

# Lengths count speech only. A probe costs about a twelfth of a chunk.
PROBE_MS = 6000
PROBE_EVERY_MS = 60_000
MIN_PROBES = 3
# Another language must be this likely in probes on both sides too, so that a few foreign terms change nothing.
SURE_LANGUAGE = 0.7
CONFIRM_OFFSETS_MS = (-2 * PROBE_MS, -PROBE_MS, PROBE_MS, 2 * PROBE_MS)
MIN_CONFIRMATIONS = 2
# Shorter probes place a change more exactly. The cut then moves to a pause.
BOUNDARY_PROBE_MS = 3000
BOUNDARY_PRECISION_MS = 1500
# The user's own languages, then the others by how much of them Whisper has heard.
USUAL_ODDS, RARE_ODDS = 15, 0.01
ODDS = {
    **dict.fromkeys(
        ("ca", "cs", "da", "el", "fi", "hu", "id", "nl", "no", "pl", "ro", "sv", "th", "tr", "uk", "vi"), 0.3
    ),
    **dict.fromkeys(("ar", "de", "es", "fr", "hi", "it", "ja", "ko", "pt", "ru"), 1),
    **{"en": 3, "zh": 2},
}
LATEST = 10
# The language of a shorter one may itself have been a guess.
FEWEST_WORDS = 50


def find_languages(
    activity: Activity, detect: Detect, usual: Callable[[], Collection[str]] = set
) -> list[tuple[Span, str]]:
    """Parts that cover the track, each with its language. Empty where nothing is worth transcribing."""
    speech = Timeline(pieces=activity.sure_speech() or activity.worth_transcribing())
    if not speech.pieces:
        return []

    def probe(centres: Sequence[int], length_ms: int = PROBE_MS) -> list[Scores]:
        starts = [max(0, min(centre - length_ms // 2, speech.length_ms - length_ms)) for centre in centres]
        return detect([speech.to_recording(span(start, start + length_ms)) for start in starts])

    length = speech.length_ms
    count = max(round(length / PROBE_EVERY_MS), min(MIN_PROBES, length // PROBE_MS), 1)
    centres = [(2 * index + 1) * length // (2 * count) for index in range(count)]
    # A few words are told better with the sound around them than cut out and joined.
    kept = Timeline(pieces=activity.worth_transcribing())
    scores = probe(centres) if length >= PROBE_MS else detect([kept.to_recording(span(0, WINDOW_MS))])
    is_unsure = max(max(score.values()) for score in scores) < SURE_LANGUAGE
    if length < PROBE_MS or (length < MIN_PROBES * PROBE_MS and is_unsure):
        return [(span(0, activity.track.duration_ms), _likeliest_for_user(scores, usual()))]
    main = likeliest(scores)

    def confirmed(centre: int, language: str) -> bool:
        beside = [centre + offset for offset in CONFIRM_OFFSETS_MS if 0 <= centre + offset <= length]
        return sum(item.get(language, 0) >= SURE_LANGUAGE for item in probe(beside)) >= MIN_CONFIRMATIONS

    labels: list[tuple[int, str]] = []
    for centre, score in zip(centres, scores, strict=True):
        language = likeliest([score])
        goes_on = bool(labels) and labels[-1][1] == language
        if language == main or goes_on or (score[language] >= SURE_LANGUAGE and confirmed(centre, language)):
            labels.append((centre, language))
    runs = [list(run) for _, run in groupby(labels or [(0, main)], key=lambda label: label[1])]

    edges = [0]
    for earlier, later in pairwise(runs):
        (low, before), (high, after) = earlier[-1], later[0]
        while high - low > BOUNDARY_PRECISION_MS:
            middle = (low + high) // 2
            [score] = probe([middle], PROBE_MS if high - low > 2 * PROBE_MS else BOUNDARY_PROBE_MS)
            low, high = (middle, high) if score.get(before, 0) >= score.get(after, 0) else (low, middle)
        edges.append(max(edges[-1], _nearest_pause(speech, (low + high) // 2)))
    edges.append(activity.track.duration_ms)
    parts = zip(pairwise(edges), runs, strict=True)
    return [(span(start, end), run[0][1]) for (start, end), run in parts if start < end]


def likeliest(scores: list[Scores]) -> str:
    totals: Counter[str] = Counter()
    for score in scores:
        totals.update(score)
    return totals.most_common(1)[0][0]


def _likeliest_for_user(scores: list[Scores], usual: Collection[str]) -> str:
    """On a few words Whisper's guess is little better than chance, so it counts what is likely beforehand."""

    def odds(language: str) -> float:
        return USUAL_ODDS if language in usual else ODDS.get(language, RARE_ODDS)

    return likeliest([{language: value * odds(language) for language, value in score.items()} for score in scores])


def _nearest_pause(speech: Timeline, local_ms: int) -> int:
    """The middle of the longest pause near a point, in the recording's time."""
    near = speech.to_recording(span(local_ms - BOUNDARY_PROBE_MS, local_ms + BOUNDARY_PROBE_MS))
    pauses = [span(earlier.end_ms, later.start_ms) for earlier, later in pairwise(near)]
    pause = max(pauses, key=lambda item: item.length_ms, default=speech.place(span(local_ms, local_ms)))
    return (pause.start_ms + pause.end_ms) // 2


def usual_languages(output: Path) -> set[str]:
    """The languages of this user's latest meetings."""
    found = set()
    for folder in [entry.folder for entry in Ledger(output).entries(skip_newer=True) if entry.folder][-LATEST:]:
        with suppress(NightscribeError, OSError):
            transcript = read_record(output / folder / TRANSCRIPT, Transcript)
            if transcript.language and sum(len(segment.words) for segment in transcript.segments) >= FEWEST_WORDS:
                found.add(transcript.language)
    return found
