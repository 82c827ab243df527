"""Mark a voice that two tracks both caught."""

from bisect import bisect_left, bisect_right
from difflib import SequenceMatcher
from statistics import fmean

from ...schemas.transcript import Segment, Transcript, Word
from ..text.words import is_unspaced, word_key

# Someone who repeats a sentence comes later than this.
ECHO_MS = 500
# The fainter copy is misheard more often.
ECHOED_SHARE = 0.8
# Two people may well say "yes, thanks" at once.
FEWEST_WORDS, FEWEST_CHARACTERS = 4, 6


def with_echoes_marked(transcript: Transcript) -> Transcript:
    if len({segment.track for segment in transcript.spoken}) < 2:
        return transcript
    echoes = _echoes(transcript.spoken)
    segments = [
        segment.model_copy(update={"duplicate_of": echoes.get(segment.id, segment.duplicate_of)})
        for segment in transcript.segments
    ]
    return transcript.model_copy(update={"segments": segments})


def _echoes(spoken: list[Segment]) -> dict[int, int]:
    """Each echo's id, and that of the segment it repeats. The copy that the engine was surer of stays."""
    heard = sorted(((word, each) for each in spoken for word in each.words), key=lambda pair: pair[0].end_ms)
    ends, tracks = [word.end_ms for word, _ in heard], {segment.track for segment in spoken}
    echoes: dict[int, int] = {}
    originals: set[int] = set()
    for segment in sorted(spoken, key=lambda segment: fmean(word.probability for word in segment.words)):
        fewest = FEWEST_CHARACTERS if is_unspaced(segment.text) else FEWEST_WORDS
        if segment.id in originals or len(segment.words) < fewest:
            continue
        near = heard[bisect_left(ends, segment.start_ms - ECHO_MS) : bisect_right(ends, segment.end_ms + ECHO_MS)]
        for track in sorted(tracks - {segment.track}):
            theirs = [(word, each.id) for word, each in near if each.track == track and each.id not in echoes]
            if repeated := [theirs[at][1] for at in _twins(segment.words, [word for word, _ in theirs])]:
                echoes[segment.id] = max(repeated, key=repeated.count)
                originals.update(repeated)
                break
    return echoes


def _twins(own: list[Word], theirs: list[Word]) -> list[int]:
    """Their indexes for the same words at the same time, if own adds nothing but another hearing of a few."""
    keys = ([word_key(word.text) for word in words] for words in (own, theirs))
    steps = SequenceMatcher(None, *keys, autojunk=False).get_opcodes()
    twins = [
        other + at - start
        for kind, start, stop, other, _ in steps
        for at in range(start, stop)
        if kind == "equal" and abs(own[at].end_ms - theirs[other + at - start].end_ms) <= ECHO_MS
    ]
    return twins if len(twins) >= ECHOED_SHARE * len(own) and all(step[0] != "delete" for step in steps) else []
