"""The split stage as a whole: the speech on all tracks of a recording, then its chunks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from ...schemas.base import Span, span
from ...schemas.chunk import Audio, Channels, Chunk
from ...schemas.message import Message
from ...schemas.settings import Settings
from ..audio.blend import Levelled, blend
from .activity import Activity
from .bleed import without_bleed
from .language import Scores, find_languages, usual_languages
from .level import with_level_voices
from .plan import plan_chunks
from .speech import find_speech
from .tracks import distinct_tracks

Detect = Callable[[str, Sequence[list[Span]]], list[Scores]]
"""The languages of some probes of a track's file."""
Languages = list[list[tuple[Span, str]]]
"""For each track, its parts and their languages."""


@dataclass(frozen=True)
class Speech:
    activities: list[Activity]
    """Of the tracks to transcribe."""
    audible: Levelled
    """The tracks to listen to."""
    notes: list[str]

    @property
    def paths(self) -> dict[int, str]:
        return {activity.track.number: activity.track.path for activity in self.activities}

    @property
    def owners(self) -> dict[int, str | None]:
        """By track, whose own file it is."""
        return {activity.track.number: activity.track.speaker for activity in self.activities}


def find_all_speech(audio: Audio, channels: Channels) -> Speech:
    activities, notes = distinct_tracks([find_speech(track) for track in audio.tracks])
    if any(track.speaker for track in audio.tracks):
        mix, notes = [activity for activity in activities if not activity.track.speaker], []
        if mix:  # With the people's files beside it, their words would appear twice.
            activities, notes = (
                mix,
                [Message("The mix holds more than the people's own files, so it was transcribed alone.")],
            )
    audible = [(activity.track, activity.listening_gain()) for activity in activities]
    if len(activities) > 1 and channels == "mix":
        activities = [find_speech(blend(audible))]
    activities, bled = without_bleed(activities)
    activities = [with_level_voices(activity) for activity in activities]
    if len(audible) == 1:  # Whoever checks a doubt must hear the quiet voice too.
        audible = [(activity.track, activity.listening_gain()) for activity in activities]
    return Speech(activities, audible or [(audio.tracks[0], 1.0)], notes + bled)


def find_all_languages(speech: Speech, settings: Settings, given: str | None, detect: Detect) -> Languages:
    """With no language given, it is detected."""
    if given:
        return [[(span(0, activity.track.duration_ms), given)] for activity in speech.activities]
    usual = partial(usual_languages, settings.output)
    return [find_languages(activity, partial(detect, activity.track.path), usual) for activity in speech.activities]


def plan_all_chunks(
    speech: Speech, languages: Languages, settings: Settings, window_ms: Callable[[str], int]
) -> list[Chunk]:
    chunks: list[Chunk] = []
    for activity, parts in zip(speech.activities, languages, strict=True):
        chunks += plan_chunks(activity, parts, settings.chunk_ms, settings.overlap_ms, len(chunks), window_ms)
    return chunks
