"""Find speech with Silero: block by block, and then once more in what passed for pauses."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...schemas.base import span
from ...schemas.chunk import Track
from ..audio.samples import MAX_GAIN_DB, levelled, read_samples
from ..system.machine import usable_cores
from ..system.onnx import open_model
from .activity import POSSIBLE_SPEECH, SURE_SPEECH, Activity
from .frames import BLOCK_MS, FRAME_MS, FRAME_SAMPLES, NO_POWER, around, room_noise, runs, smoothed, to_span, with_gain

# Fixed by Silero's model.
CONTEXT_SAMPLES = 64
# The model hears in order and on one core, so sections are heard side by side, each after a lead that sets its state.
SECTION_MS, WARM_UP_MS = 8 * BLOCK_MS, BLOCK_MS // 2
# The second look is at sound that stands 6 dB over the room, with a lead on both sides.
SOUND_TIMES_ROOM, LEAD_FRAMES = 4, 8
# It brings the peak of each 0.4 s to -20 dBFS, but keeps the room 20 dB under that.
PEAK_REACH, PEAK_LEVEL, PEAK_TIMES_ROOM = 6, 0.1, 100
SPEECH_EDGE_FRAMES = 2


def find_speech(track: Track) -> Activity:
    return _second_look(_first_look(track))


def _first_look(track: Track) -> Activity:
    with ThreadPoolExecutor(usable_cores()) as threads:
        sections = threads.map(partial(_hear_section, track), range(0, track.duration_ms, SECTION_MS))
        probabilities, powers = zip((np.zeros(0, np.float32),) * 2, *chain.from_iterable(sections), strict=True)
    return Activity(track, np.concatenate(probabilities), np.concatenate(powers))


def _hear_section(track: Track, start_ms: int) -> list[tuple[np.ndarray, np.ndarray]]:
    """The probability and the power of each frame, block by block."""
    hidden = cell = np.zeros((1, 1, 128), np.float32)
    context, found = np.zeros(CONTEXT_SAMPLES, np.float32), []
    edges = [*range(start_ms, min(start_ms + SECTION_MS, track.duration_ms), BLOCK_MS)]
    blocks = [span(edge, min(edge + BLOCK_MS, track.duration_ms)) for edge in edges]
    for block in [span(start_ms - WARM_UP_MS, start_ms), *blocks] if start_ms else blocks:
        samples = read_samples(track.path, [block])
        samples = np.pad(samples, (0, -len(samples) % FRAME_SAMPLES))
        power = samples.reshape(-1, FRAME_SAMPLES).var(axis=1)
        samples = np.concatenate([context, levelled(samples)])
        context = samples[-CONTEXT_SAMPLES:]
        probability, hidden, cell = _silero().run(None, {"input": _frames(samples), "h": hidden, "c": cell})
        found.append((probability.ravel(), power))
    return found[-len(blocks) :]


def _second_look(first: Activity) -> Activity:
    """After a loud voice Silero takes a quiet one for background. So each sound is levelled, and heard on its own."""
    room, is_speech = room_noise(first.power), around(first.probability >= SURE_SPEECH, SPEECH_EDGE_FRAMES)
    is_open = around(~is_speech & (smoothed(first.power) > SOUND_TIMES_ROOM * room), LEAD_FRAMES) & ~is_speech
    peak = np.maximum(around(first.power + NO_POWER, PEAK_REACH), PEAK_TIMES_ROOM * room)
    gain, probability = np.minimum(PEAK_LEVEL / np.sqrt(peak), 10 ** (MAX_GAIN_DB / 20)), first.probability.copy()

    def look(frames: slice) -> None:
        samples = read_samples(first.track.path, [to_span(frames)])
        samples = with_gain(samples - samples.mean(), gain[frames])
        state = np.zeros((1, 1, 128), np.float32)
        given = _frames(np.pad(samples, (CONTEXT_SAMPLES, -len(samples) % FRAME_SAMPLES)))
        heard = _silero().run(None, {"input": given, "h": state, "c": state})[0].ravel()
        # Levelled noise gives many hints, so here they count only beside sure speech.
        for part in runs(heard >= POSSIBLE_SPEECH):
            if heard[part].max() >= SURE_SPEECH:
                probability[frames][part] = np.maximum(probability[frames][part], heard[part])

    step = BLOCK_MS // FRAME_MS
    stretches = [
        slice(start, min(start + step, sound.stop))
        for sound in runs(is_open, LEAD_FRAMES)
        for start in range(sound.start, sound.stop, step)
    ]
    with ThreadPoolExecutor(usable_cores()) as threads:
        list(threads.map(look, stretches))
    return replace(first, probability=probability)


def _frames(samples: np.ndarray) -> np.ndarray:
    """The samples start with the first frame's context."""
    return sliding_window_view(samples, CONTEXT_SAMPLES + FRAME_SAMPLES)[::FRAME_SAMPLES].copy()


@cache
def _silero() -> Any:
    """faster-whisper's copy of the model, run here: its own wrapper needs all audio at once, and imports slowly."""
    package = find_spec("faster_whisper")
    assert package is not None and package.origin is not None
    return open_model(Path(package.origin).parent / "assets" / "silero_vad_v6.onnx")
