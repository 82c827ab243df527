"""The two neural networks: who speaks within ten seconds, and what a voice sounds like."""

from pathlib import Path
from typing import Any

import numpy as np

from ...schemas.chunk import SAMPLE_RATE, SAMPLES_PER_MS
from ...schemas.errors import UnavailableError
from ...schemas.message import Message
from ...schemas.settings import Settings
from ..models.helpers import Fetching, get_helper
from ..store.identity import hash_file
from ..system.onnx import open_model
from ..text.printing import Say

SEGMENTATION_MODEL = "onnx-community/pyannote-segmentation-3.0/onnx/model.onnx"
# Fixed by that model, whose classes are nobody, one of three voices, or a pair of them.
WINDOW_MS = 10_000
STEP_SAMPLES, FIRST_EDGE_SAMPLES = 270, 360
CLASSES = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0], [1, 0, 1], [0, 1, 1]], bool)
FILTERBANKS = 80
# So much of any two voices' likeness on a telephone is the line's.
PHONE_LIKENESS = 0.35


def edge_ms(frame: int) -> int:
    """Where a frame of a window begins."""
    return (FIRST_EDGE_SAMPLES + frame * STEP_SAMPLES) // SAMPLES_PER_MS if frame else 0


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def without_line(likeness: np.ndarray, is_phone: bool) -> np.ndarray:
    return (likeness - PHONE_LIKENESS) / (1 - PHONE_LIKENESS) if is_phone else likeness


def load_networks(settings: Settings, say: Say, fetching: Fetching) -> "Networks":
    embedding, segmentation = (
        get_helper(name, settings.models_dir, say, fetching) for name in (settings.voice_model, SEGMENTATION_MODEL)
    )
    return Networks(segmentation, embedding)


class Networks:
    def __init__(self, segmentation: Path, embedding: Path) -> None:
        self.sha256 = hash_file(embedding).sha256
        """Vectors can be compared only if one model made them."""
        try:
            self._segmenter, self._embedder = open_model(segmentation), open_model(embedding)
            trial = self.embed(np.sin(np.arange(SAMPLE_RATE) ** 2 / SAMPLE_RATE))
        except Exception as error:  # onnxruntime's errors have no common base.
            raise UnavailableError(_unfit(embedding)) from error
        if trial.ndim != 1 or not np.isfinite(trial).all():
            raise UnavailableError(_unfit(embedding))

    def segment(self, samples: np.ndarray) -> np.ndarray:
        """For each frame, which of the window's three voices speak."""
        scores = _run(self._segmenter, np.pad(samples, (0, WINDOW_MS * SAMPLES_PER_MS - len(samples)))[None])
        return CLASSES[scores.argmax(axis=1)][: len(samples) // STEP_SAMPLES]

    def embed(self, samples: np.ndarray) -> np.ndarray:
        """A vector of length 1. The product of two says how alike the voices are."""
        import kaldi_native_fbank

        options = kaldi_native_fbank.FbankOptions()
        options.frame_opts.dither, options.mel_opts.num_bins = 0, FILTERBANKS
        bank = kaldi_native_fbank.OnlineFbank(options)
        # At one level, so that a quiet voice stays above the filterbank's floor.
        bank.accept_waveform(SAMPLE_RATE, (samples / (samples.std() or 1)).tolist())
        frames = np.stack([bank.get_frame(index) for index in range(bank.num_frames_ready)])
        return unit(_run(self._embedder, frames - frames.mean(axis=0)))


def _run(model: Any, given: np.ndarray) -> np.ndarray:
    """Exports of one model differ in what they call its input and output."""
    return model.run(None, {model.get_inputs()[0].name: given[None]})[-1][0]


def _unfit(path: Path) -> str:
    return Message(
        "{} is no speaker model that takes {} filterbanks. Set voice_model to one, or unset it.", path, FILTERBANKS
    )
