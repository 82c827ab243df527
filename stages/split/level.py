"""Raise quiet voices to the level of loud ones near them. Otherwise Whisper takes them for background."""

from dataclasses import replace

import numpy as np

from ...schemas.base import union
from ..audio.samples import MAX_GAIN_DB
from .activity import SURE_SPEECH, Activity
from .frames import FRAME_MS, around, runs, smoothed, to_span

# A voice's level is that of its loudest syllable within this reach.
VOICE_REACH = 400 // FRAME_MS
# It is compared with the loud speech that may share its window.
NEIGHBOURHOOD, STEP = 20_000 // FRAME_MS, 2000 // FRAME_MS
LOUD_PERCENTILE = 90
# One voice varies by this much, and is left as it is. Beyond it the gain rises until it is level.
OWN_RANGE_DB, GAIN_PER_DB = 12, 2.5
# So many dB down for so many frames is another voice. Less is a phrase's soft end, and raising that adds errors.
QUIET_VOICE = ((OWN_RANGE_DB, 1200 // FRAME_MS), (28, 200 // FRAME_MS))
DISTANT_DB, DISTANT_BRIDGE_MS = 25, 1000
FADE_REACH = 2


def with_level_voices(activity: Activity) -> Activity:
    """Its powers stay those of the recording."""
    spoken = np.flatnonzero(activity.probability >= SURE_SPEECH)
    if not len(spoken):
        return activity
    level, frames = 10 * np.log10(around(smoothed(activity.power), VOICE_REACH)), np.arange(len(activity.power))
    marks = spoken[::STEP]
    bounds = np.searchsorted(spoken, [marks - NEIGHBOURHOOD, marks + NEIGHBOURHOOD]).T
    loud = np.interp(
        frames, marks, [np.percentile(level[spoken[start:stop]], LOUD_PERCENTILE) for start, stop in bounds]
    )
    below = loud - level
    gain_db = np.clip(np.minimum(below, GAIN_PER_DB * (below - OWN_RANGE_DB)), 0, MAX_GAIN_DB)
    is_speech, is_quiet_voice = activity.probability >= SURE_SPEECH, np.zeros(len(frames), bool)
    for part in runs(gain_db > 0):
        said = below[part][is_speech[part]]
        is_quiet_voice[part] = any(np.count_nonzero(said >= least_db) >= least for least_db, least in QUIET_VOICE)
    gain_db *= is_quiet_voice
    # A pause gets no more than the speech around it, or the room would be as loud as a voice.
    gain_db = np.minimum(gain_db, np.interp(frames, spoken, gain_db[spoken]))
    gain_db = around(around(gain_db, FADE_REACH, np.min), FADE_REACH, np.mean)
    if not gain_db.any():
        return activity
    distant = union(map(to_span, runs(gain_db >= DISTANT_DB)), DISTANT_BRIDGE_MS)
    return replace(
        activity, track=activity.amplified((10 ** (gain_db / 20)).astype(np.float32), ".level"), distant=distant
    )
