"""Leave out a track that only repeats others, so that its speech does not appear twice."""

import numpy as np

from ...schemas.message import Message
from .activity import SURE_SPEECH, Activity
from .frames import FRAME_MS

# High, since a track that is wrongly left out loses speech.
SAME_SHAPE_CORRELATION = 0.95
# More speech than this that no other track has, and the track is kept whatever else it repeats.
MOST_OWN_SPEECH_MS = 500
OWN_SPEECH_FACTOR = 2.5
# A voice with this many times less power on another track has only bled into it.
FAINTEST_COPY = 10


def distinct_tracks(activities: list[Activity]) -> tuple[list[Activity], list[str]]:
    """The tracks to transcribe, and a note for each one left out."""
    kept = [activity for activity in activities if activity.worth_transcribing()]
    notes = []
    # First a mix of others goes, since separate tracks are clearer. Then a track that a remaining mix contains.
    for only_its_speech in (False, True):
        for activity in sorted(kept, key=lambda item: (-_speech_seconds(item), -item.track.number)):
            others = [other for other in kept if other is not activity]
            if others and _is_explained(activity, others, only_its_speech):
                kept = others
                notes.append(
                    Message("Track {} repeats what other tracks hold, and was left out.", activity.track.number)
                )
    return kept, notes


def _speech_seconds(activity: Activity) -> int:
    return round(np.count_nonzero(activity.probability >= SURE_SPEECH) * FRAME_MS / 5000) * 5


def _is_explained(activity: Activity, others: list[Activity], only_its_speech: bool) -> bool:
    """Compares loudness over time, which codecs and small delays leave alone, unlike the waveform."""
    frames = len(activity.power)

    is_speech = activity.probability >= SURE_SPEECH
    compared = is_speech if only_its_speech and is_speech.any() else np.ones(frames, bool)
    target = activity.envelope(frames)[compared]
    sources = np.stack([other.envelope(frames)[compared] for other in others], axis=1)
    weights = np.linalg.lstsq(sources, target)[0].clip(min=0)
    if only_its_speech and weights.max() > FAINTEST_COPY:
        return False
    fitted, loudness = np.sqrt(sources @ weights), np.sqrt(target)
    if not fitted.std() or not loudness.std() or np.corrcoef(loudness, fitted)[0, 1] < SAME_SHAPE_CORRELATION:
        return False
    own_speech = is_speech[compared] & (loudness > OWN_SPEECH_FACTOR * fitted)
    return bool(np.count_nonzero(own_speech) * FRAME_MS <= MOST_OWN_SPEECH_MS)
