"""Silence a track where it only picks up another track's speaker."""

import numpy as np

from ...schemas.message import Message
from .activity import POSSIBLE_SPEECH, SURE_SPEECH, Activity
from .frames import FRAME_MS, around

# A voice that is nearly as loud on both tracks has no home. Merging marks its second copy.
LOUDER_POWER_RATIO = 3
# About a second; a correlation over less is chance.
FEWEST_FRAMES = 30
# Bleed rises and falls with the voice; noise and another person's talk do not.
FOLLOWING_CORRELATION = 0.5
# Sound with this many times the power that bleed explains is the track's own.
OWN_POWER_RATIO = 4
# Echo, reverberation and the soft ends of words reach about this many frames.
REACH_FRAMES = 8


def without_bleed(activities: list[Activity]) -> tuple[list[Activity], list[str]]:
    if len(activities) < 2:
        return activities, []
    cleaned, notes = [], []
    for activity in activities:
        is_bleed = _bleed(activity, [other for other in activities if other is not activity])
        if seconds := round(np.count_nonzero(is_bleed & (activity.probability >= POSSIBLE_SPEECH)) * FRAME_MS / 1000):
            notes.append(
                Message("On track {}, {} s of other tracks' voices were left out.", activity.track.number, seconds)
            )
        cleaned.append(_silenced(activity, is_bleed) if seconds else activity)
    return [activity for activity in cleaned if activity.worth_transcribing()], notes


def _bleed(activity: Activity, others: list[Activity]) -> np.ndarray:
    frames = len(activity.power)
    own, expected, is_covered = activity.envelope(frames), np.zeros(frames), np.zeros(frames, bool)
    for other in others:
        theirs = other.envelope(frames)
        is_speech = np.pad(other.probability[:frames], (0, max(0, frames - len(other.probability)))) >= SURE_SPEECH
        leads = is_speech & (theirs > LOUDER_POWER_RATIO * own) & (own > 0)
        if np.count_nonzero(leads) < FEWEST_FRAMES:
            continue
        levels = np.log([own[leads], theirs[leads]])
        if levels.std(axis=1).all() and np.corrcoef(levels)[0, 1] >= FOLLOWING_CORRELATION:
            expected += np.median(own[leads] / theirs[leads]) * _widened(theirs)
            is_covered |= _widened(leads)
    return is_covered & ~_widened((own > OWN_POWER_RATIO * expected) & (activity.probability >= POSSIBLE_SPEECH))


def _widened(values: np.ndarray) -> np.ndarray:
    return around(values, REACH_FRAMES)


def _silenced(activity: Activity, is_bleed: np.ndarray) -> Activity:
    gain = (~is_bleed).astype(np.float32)
    return Activity(activity.amplified(gain, ".own"), activity.probability * gain, activity.power * gain)
