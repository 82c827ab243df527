"""A delivered meeting's voices, heard again to recount or remember them, since no vector is stored with it."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ...schemas.base import union
from ...schemas.errors import NightscribeError, UsageError
from ..audio.parts import decode_meeting
from ..export.people import Person
from ..speakers.cluster import Pieces
from ..speakers.find import find_voices
from ..speakers.label import with_speakers
from ..speakers.listen import listen
from ..speakers.networks import Networks
from ..speakers.remembered import LEAST_CLEAR_MS, Sample
from ..split.split import Speech, find_all_speech
from ..store.home import open_home
from ..store.identity import Fingerprints
from ..store.paths import path_from_uri
from ..store.prune import passing_audio_folder
from ..store.results import AUDIO
from .delivered import Delivered

# More speech makes a voiceprint no better.
MOST_SAMPLED_SEGMENTS = 40
PADDING_MS = 200


class NoAudioError(NightscribeError):
    pass


def redo_voices(result: Delivered, networks: Networks, count: int | None) -> None:
    """Names stay with their voices. Call it while holding the result."""
    heard = result.uncorrected()
    with _speech_of(result) as speech:
        voices = find_voices(speech, networks, count, result.settings)
    assert voices.report is not None
    result.replace_speakers(with_speakers(heard, voices, speech.owners, heard, result.corrections()), voices.report)


def take_samples(result: Delivered, wanted: Sequence[Person], networks: Networks) -> list[Sample]:
    with _speech_of(result) as speech:
        return [_sample(person, speech, networks) for person in wanted]


def _sample(person: Person, speech: Speech, networks: Networks) -> Sample:
    """From the track where they say most, and from segments that are surely theirs."""
    clear = [segment for segment in person.segments if segment.is_clear and segment.track in speech.paths]
    longest = sorted(clear, key=lambda segment: segment.length_ms)[-MOST_SAMPLED_SEGMENTS:]
    track = max(speech.paths, key=lambda number: sum(each.length_ms for each in longest if each.track == number))
    talk = union((each for each in longest if each.track == track), PADDING_MS)
    pieces = Pieces.of(listen(speech.paths[track], talk, networks))
    heard_ms = int(pieces.heard_ms.sum()) if pieces else 0
    if not pieces or heard_ms < LEAST_CLEAR_MS:
        raise UsageError(
            f"{person.name} speaks clearly for only {heard_ms // 1000} s here, and a voice needs "
            f"{LEAST_CLEAR_MS // 1000} s. Name them without remembering, or use another meeting."
        )
    return Sample(pieces.voices(np.zeros(len(pieces.weights), int))[0], heard_ms, pieces.is_phone)


@contextmanager
def _speech_of(result: Delivered) -> Iterator[Speech]:
    """From the recording; where that is gone, from the result's own copy, which holds one track."""
    settings, run, entry = result.settings, result.run(), result.entry()
    open_home(settings.home)
    source = path_from_uri(entry.source_uri) if entry else Path(run.source.path)
    is_there = (
        os.access(source, os.R_OK)
        and source.is_file()
        and Fingerprints(settings.home).of(source).sha256 == run.source.sha256
    )
    tracks = {chunk.track for chunk in run.chunks}
    if run.is_imported:
        raise UsageError("This meeting was imported as a transcript, so it has no voices to hear.")
    if not tracks:
        raise UsageError("No speech was found in this recording, so it has no voices.")
    if not is_there and not (len(tracks) == 1 and result.folder.has(AUDIO)):
        raise NoAudioError(f"Voices need the recording, and {run.source.path} is gone or has changed. Put it back.")
    channels = run.settings.get("channels", "auto") if is_there else "mix"
    with passing_audio_folder(settings.home) as folder:
        audio = decode_meeting([source if is_there else result.folder.path / AUDIO], folder, math.inf, channels)
        if not is_there:
            audio = audio.model_copy(update={"tracks": [audio.tracks[0].model_copy(update={"number": min(tracks)})]})
        speech = find_all_speech(audio, channels)
        if not speech.activities:
            raise NoAudioError(f"No voice can be heard in {source if is_there else AUDIO}. Run the recording again.")
        yield speech
