"""A delivered meeting's voices, heard again to recount or remember them, since no vector is stored with it."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from ...schemas.base import union
from ...schemas.errors import FieldError, NightscribeError, UsageError
from ...schemas.message import Message
from ...schemas.run import Run
from ..audio.parts import decode_meeting
from ..export.people import Person
from ..replay.erasing import original_of
from ..replay.replay import Result
from ..speakers.cluster import Pieces
from ..speakers.find import find_voices
from ..speakers.label import with_speakers
from ..speakers.listen import listen
from ..speakers.networks import Networks, load_networks
from ..speakers.remembered import LEAST_CLEAR_MS, Sample, remember
from ..split.split import Speech, find_all_speech
from ..store.home import open_home
from ..store.identity import Fingerprints
from ..store.prune import passing_audio_folder
from ..store.results import AUDIO
from .changes.change import Context

# More speech makes a voiceprint no better.
MOST_SAMPLED_SEGMENTS = 40
PADDING_MS = 200


class NoAudioError(NightscribeError):
    pass


def with_voices_heard_again(result: Result, count: int | None, context: Context) -> Result:
    """Names stay with their voices."""
    networks = load_networks(context.settings, context.say, "now")
    with _speech_of(result.run, context) as speech:
        voices = find_voices(speech, networks, count, context.settings)
    heard = with_speakers(result.heard, voices, speech.owners, result.heard, result.corrections)
    run = result.run.model_copy(update={"voices": voices.report})
    return replace(result, heard=original_of(heard, result.log), run=run)


def remember_voices(wanted: Sequence[Person], result: Result, context: Context) -> None:
    networks = load_networks(context.settings, context.say, "now")
    with _speech_of(result.run, context) as speech:
        samples = [_sample(person, speech, networks) for person in wanted]
    for person, sample in zip(wanted, samples, strict=True):
        origin = (result.run.source.sha256, person.speakers[0].id if person.speakers else None)
        remember(person.name, sample, networks.sha256, origin, context.settings.home)
        context.say(
            Message(
                "{}'s voice is remembered, on this machine only. `nightscribe voices --forget` removes it.", person.name
            )
        )


def _sample(person: Person, speech: Speech, networks: Networks) -> Sample:
    """Samples a voice from the track where they say most, and from segments that are surely theirs."""
    clear = [segment for segment in person.segments if segment.is_clear and segment.track in speech.paths]
    longest = sorted(clear, key=lambda segment: segment.length_ms)[-MOST_SAMPLED_SEGMENTS:]
    track = max(speech.paths, key=lambda number: sum(each.length_ms for each in longest if each.track == number))
    talk = union((each for each in longest if each.track == track), PADDING_MS)
    pieces = Pieces.of(listen(speech.paths[track], talk, networks))
    heard_ms = int(pieces.heard_ms.sum()) if pieces else 0
    if not pieces or heard_ms < LEAST_CLEAR_MS:
        raise FieldError(
            Message(
                "{} speaks clearly for only {} s here, and a voice needs {} s. Name them without remembering, or "
                "use another meeting.",
                person.name,
                heard_ms // 1000,
                LEAST_CLEAR_MS // 1000,
            ),
            person.name,
        )
    return Sample(pieces.voices(np.zeros(len(pieces.weights), int))[0], heard_ms, pieces.is_phone)


@contextmanager
def _speech_of(run: Run, context: Context) -> Iterator[Speech]:
    """Finds the speech in the recording, or where that is gone in the result's own copy, which holds one track."""
    settings, source, own_copy = context.settings, context.meeting.source, context.meeting.folder / AUDIO
    open_home(settings.home)
    is_there = (
        os.access(source, os.R_OK)
        and source.is_file()
        and Fingerprints(settings.home).of(source).sha256 == run.source.sha256
    )
    tracks = {chunk.track for chunk in run.chunks}
    if run.is_imported:
        raise UsageError(Message("This meeting was imported as a transcript, so it has no voices to hear."))
    if not tracks:
        raise UsageError(Message("No speech was found in this recording, so it has no voices."))
    if not is_there and not (len(tracks) == 1 and own_copy.exists()):
        raise NoAudioError(
            Message("Voices need the recording, and {} is gone or has changed. Put it back.", run.source.path)
        )
    channels = run.settings.get("channels", "auto") if is_there else "mix"
    with passing_audio_folder(settings.home) as folder:
        audio = decode_meeting([source if is_there else own_copy], folder, math.inf, channels)
        if not is_there:
            audio = audio.model_copy(update={"tracks": [audio.tracks[0].model_copy(update={"number": min(tracks)})]})
        speech = find_all_speech(audio, channels)
        if not speech.activities:
            raise NoAudioError(
                Message("No voice can be heard in {}. Run the recording again.", source if is_there else AUDIO)
            )
        yield speech
