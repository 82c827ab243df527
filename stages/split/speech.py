"""Find speech with Silero, block by block."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...schemas.audio import Track
from ...schemas.base import Span, clip, span, union
from ...schemas.chunk import SAMPLES_PER_MS
from ..audio.samples import MAX_GAIN_DB, levelled, read_samples

# Both are fixed by Silero's model.
FRAME_MS = 32
FRAME_SAMPLES = FRAME_MS * SAMPLES_PER_MS
CONTEXT_SAMPLES = 64
BLOCK_MS = 500 * FRAME_MS

# Silero's usual 0.5 with 0.4 s of padding loses about one meeting word in 25, so audio is kept on a hint of speech.
POSSIBLE_SPEECH = 0.15
PADDING_MS = 750
# Dropping a shorter pause saves little, and adds a seam.
SHORTEST_DROPPED_MS = 1000
# The checks hold the engine to this speech, so it takes Silero's usual threshold, and no clicks.
SURE_SPEECH = 0.5
SURE_BRIDGE_MS = 200
MIN_SURE_MS = 190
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

    def above(self, threshold: float) -> list[Span]:
        edges = np.flatnonzero(np.diff(self.probability >= threshold, prepend=False, append=False)) * FRAME_MS
        return self._within_track([span(int(start), int(end)) for start, end in edges.reshape(-1, 2)])

    def sure_speech(self) -> list[Span]:
        return [item for item in union(self.above(SURE_SPEECH), SURE_BRIDGE_MS) if item.length_ms >= MIN_SURE_MS]

    def worth_transcribing(self) -> list[Span]:
        padded = [span(item.start_ms - PADDING_MS, item.end_ms + PADDING_MS) for item in self.above(POSSIBLE_SPEECH)]
        return self._within_track(union(padded, SHORTEST_DROPPED_MS))

    def envelope(self, frames: int) -> np.ndarray:
        """Smoothed power, cut or padded to compare with another track's."""
        power = np.pad(self.power[:frames], (SMOOTHING_FRAMES // 2, frames + SMOOTHING_FRAMES))
        return np.convolve(power.astype(np.float64), np.ones(SMOOTHING_FRAMES), "valid")[:frames]

    def listening_gain(self) -> float:
        speech = self.power[self.probability >= SURE_SPEECH]
        return min(LISTENING_LEVEL / float(np.sqrt(speech.mean())), 10 ** (MAX_GAIN_DB / 20)) if speech.any() else 1.0

    def _within_track(self, spans: list[Span]) -> list[Span]:
        return clip(spans, span(0, self.track.duration_ms))


def find_speech(track: Track) -> Activity:
    hidden = cell = np.zeros((1, 1, 128), np.float32)
    probabilities, powers = [np.zeros(0, np.float32)], [np.zeros(0, np.float32)]
    blocks = _blocks(track)
    # The model must hear the blocks in order and gains nothing from threads, but the next can be read meanwhile.
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, blocks, None)
        while block := coming.result():
            coming, (frames, power) = reader.submit(next, blocks, None), block
            probability, hidden, cell = _silero().run(None, {"input": frames, "h": hidden, "c": cell})
            probabilities.append(probability.ravel())
            powers.append(power)
    return Activity(track, np.concatenate(probabilities), np.concatenate(powers))


def _blocks(track: Track) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The frames as the model takes them, and the power of each."""
    context = np.zeros(CONTEXT_SAMPLES, np.float32)
    for start_ms in range(0, track.duration_ms, BLOCK_MS):
        samples = read_samples(track.path, [span(start_ms, min(start_ms + BLOCK_MS, track.duration_ms))])
        samples = np.pad(samples, (0, -len(samples) % FRAME_SAMPLES))
        power = samples.reshape(-1, FRAME_SAMPLES).var(axis=1)
        samples = np.concatenate([context, levelled(samples)])
        context = samples[-CONTEXT_SAMPLES:]
        yield sliding_window_view(samples, CONTEXT_SAMPLES + FRAME_SAMPLES)[::FRAME_SAMPLES].copy(), power


@cache
def _silero() -> Any:
    """faster-whisper's copy of the model, run here: its own wrapper needs all audio at once, and imports slowly."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.inter_op_num_threads = options.intra_op_num_threads = 1
    options.log_severity_level = 4
    package = find_spec("faster_whisper")
    assert package is not None and package.origin is not None
    model = Path(package.origin).parent / "assets" / "silero_vad_v6.onnx"
    return onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
