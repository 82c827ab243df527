"""What the detector made of one track, and what follows from it."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from ...schemas.base import Span, clip, span, union
from ...schemas.chunk import Sounds, Track
from ..audio.samples import MAX_GAIN_DB, read_samples, read_stored, to_stored
from .frames import BLOCK_MS, FRAME_MS, NO_POWER, around, room_noise, runs, smoothed, to_span, with_gain

# Silero's usual 0.5 with 0.4 s of padding loses about one meeting word in 25, so audio is kept on a hint of speech.
POSSIBLE_SPEECH = 0.15
PADDING_MS = 750
# Dropping a shorter pause saves little, and adds a seam.
SHORTEST_DROPPED_MS = 1000
# The checks hold the engine to this speech, so it takes Silero's usual threshold, and no clicks.
SURE_SPEECH = 0.5
SURE_BRIDGE_MS = 200
MIN_SURE_MS = 190
# A lone word has 10 dB more power than most of the second or two around it.
STANDING_OUT, BESIDE_FRAMES, WORD_LIKE = 10, 1500 // FRAME_MS, 0.25
# Silero is deaf to words under laughter or clatter. So amid talk, a sound with half its power is kept too.
AMID_TALK_FRAMES = 10_000 // FRAME_MS
LOUD_SHARE_OF_SPEECH, LOUD_TIMES_ROOM, SHORTEST_LOUD_FRAMES = 0.5, 30, 8
LOUD_PADDING_MS = 200
# Of those, one that is far louder may hide words, and a brief one may be a word.
HIDING_TIMES_SPEECH, LONE_WORD_MS = 2.5, 600
# A quarter of a second hides the delay between two tracks.
SMOOTHING_FRAMES = 8
# -23 dBFS, as in broadcasting.
LISTENING_LEVEL = 0.07


@dataclass(frozen=True)
class Activity:
    """One track, frame by frame."""

    track: Track
    probability: np.ndarray
    power: np.ndarray
    distant: list[Span] = field(default_factory=list)

    def above(self, threshold: float) -> list[Span]:
        return self._within_track([to_span(frames) for frames in runs(self.probability >= threshold)])

    def sure_speech(self) -> list[Span]:
        return [item for item in union(self.above(SURE_SPEECH), SURE_BRIDGE_MS) if item.length_ms >= MIN_SURE_MS]

    def worth_transcribing(self) -> list[Span]:
        kept = [(item, PADDING_MS) for item in self.above(POSSIBLE_SPEECH)]
        kept += [(to_span(frames), LOUD_PADDING_MS) for frames, _ in self._loud_amid_talk]
        padded = [span(item.start_ms - padding, item.end_ms + padding) for item, padding in kept]
        return self._within_track(union(padded, SHORTEST_DROPPED_MS))

    def sounds(self) -> Sounds:
        level, faint = smoothed(self.power), []
        for frames in runs(self.probability >= POSSIBLE_SPEECH):
            beside = level[max(0, frames.start - BESIDE_FRAMES) : frames.stop + BESIDE_FRAMES]
            if self.probability[frames].max() >= WORD_LIKE and level[frames].max() > STANDING_OUT * np.percentile(
                beside, 30
            ):
                faint.append(to_span(frames))
        loud = [
            to_span(frames)
            for frames, peak in self._loud_amid_talk
            if peak >= HIDING_TIMES_SPEECH or to_span(frames).length_ms <= LONE_WORD_MS
        ]
        return Sounds(
            speech=self.sure_speech(),
            faint=self._within_track(faint),
            loud=self._within_track(loud),
            distant=self.distant,
        )

    def envelope(self, frames: int) -> np.ndarray:
        """Smoothed power, cut or padded to compare with another track's."""
        power = np.pad(self.power[:frames], (SMOOTHING_FRAMES // 2, frames + SMOOTHING_FRAMES))
        return np.convolve(power.astype(np.float64), np.ones(SMOOTHING_FRAMES), "valid")[:frames]

    def listening_gain(self) -> float:
        speech = self.power[self.probability >= SURE_SPEECH]
        return min(LISTENING_LEVEL / float(np.sqrt(speech.mean())), 10 ** (MAX_GAIN_DB / 20)) if speech.any() else 1.0

    def amplified(self, gain: np.ndarray, suffix: str) -> Track:
        """With a gain for each frame, as a new file."""
        path = Path(self.track.path).with_suffix(suffix)
        with path.open("wb") as file:
            for start_ms in range(0, self.track.duration_ms, BLOCK_MS):
                block, part = (
                    [span(start_ms, start_ms + BLOCK_MS)],
                    gain[start_ms // FRAME_MS :][: BLOCK_MS // FRAME_MS],
                )
                if (part == 1).all():
                    file.write(read_stored(self.track.path, block))
                else:
                    file.write(to_stored(with_gain(read_samples(self.track.path, block), part)))
        return self.track.model_copy(update={"path": str(path)})

    @cached_property
    def _loud_amid_talk(self) -> list[tuple[slice, float]]:
        """Each sound, and how many times its peak has the power of the talk."""
        is_speech = np.zeros(len(self.power), bool)
        for item in self.sure_speech():
            is_speech[item.start_ms // FRAME_MS : item.end_ms // FRAME_MS] = True
        if not is_speech.any():
            return []
        level, talk = smoothed(self.power), float(np.median(self.power[is_speech])) + NO_POWER
        is_loud = level > np.maximum(LOUD_SHARE_OF_SPEECH * talk, LOUD_TIMES_ROOM * room_noise(self.power))
        is_loud &= around(is_speech, AMID_TALK_FRAMES)
        return [(frames, level[frames].max() / talk) for frames in runs(is_loud, SHORTEST_LOUD_FRAMES)]

    def _within_track(self, spans: list[Span]) -> list[Span]:
        return clip(spans, span(0, self.track.duration_ms))
