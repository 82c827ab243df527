"""The stage as a whole: who speaks when on each track, and whose voice is known. No vector leaves it."""

import numpy as np

from ...schemas.base import union
from ...schemas.run import VoicesReport
from ...schemas.settings import Settings
from ..split.split import Speech
from ..text.printing import printable
from .cluster import LEAST_VOICE_MS, Pieces, find_labels, sums_by
from .count import with_count
from .listen import Hearing, listen
from .networks import Networks
from .remembered import Sample, recognise
from .voices import Turn, Voices

# Where each track is meant for one person, it takes more to find a second one there.
LEAST_SECOND_VOICE_MS = 4000
CROSSTALK_BRIDGE_MS = 300


def find_voices(speech: Speech, networks: Networks, count: int | None, settings: Settings) -> Voices:
    hearings = {
        each.track.number: listen(each.track.path, each.worth_transcribing(), networks) for each in speech.activities
    }
    least_ms = LEAST_SECOND_VOICE_MS if len(hearings) > 1 else LEAST_VOICE_MS
    tracks = {
        track: (pieces, find_labels(pieces, least_ms))
        for track, hearing in hearings.items()
        if (pieces := Pieces.of(hearing))
    }
    if count:
        tracks = with_count(tracks, count - (len(hearings) - len(tracks)))
    samples = {
        (track, voice): Sample(vector, int(heard_ms), pieces.is_phone)
        for track, (pieces, labels) in tracks.items()
        for voice, (vector, heard_ms) in enumerate(
            zip(pieces.voices(labels), sums_by(labels, pieces.heard_ms).sum(axis=1), strict=True)
        )
    }
    return Voices(
        VoicesReport(model=printable(settings.voice_model), model_sha256=networks.sha256, count=count),
        turns={track: _turns(hearings[track], *found) for track, found in tracks.items()},
        crosstalk={track: union(hearing.crosstalk, CROSSTALK_BRIDGE_MS) for track, hearing in hearings.items()},
        matches=recognise(samples, networks.sha256, settings.home),
    )


def _turns(hearing: Hearing, pieces: Pieces, labels: np.ndarray) -> list[Turn]:
    turns = [
        Turn(start_ms=item.start_ms, end_ms=item.end_ms, voice=voice, is_sure=is_sure)
        for piece, voice, is_sure in zip(hearing.pieces, labels.tolist(), pieces.are_sure(labels).tolist(), strict=True)
        for item in piece.spans
    ]
    return sorted(turns, key=lambda turn: turn.start_ms)
