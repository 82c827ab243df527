"""How Parakeet hears a chunk: as a log-mel spectrogram with each bin normalised."""

import numpy as np

from ....schemas.chunk import HOP
from .shape import FFT_SIZE

WINDOW_SIZE, EMPHASIS = 400, 0.97
LEAST_POWER, LEAST_SPREAD = 2.0**-24, 1e-5


def features(samples: np.ndarray, filters: np.ndarray) -> np.ndarray:
    """Hops by mel bins."""
    emphasised = np.concatenate([samples[:1], samples[1:] - EMPHASIS * samples[:-1]])
    hops = np.lib.stride_tricks.sliding_window_view(np.pad(emphasised, WINDOW_SIZE // 2), WINDOW_SIZE)[::HOP]
    spectrum = np.fft.rfft(hops[: len(samples) // HOP] * np.hanning(WINDOW_SIZE).astype(np.float32), FFT_SIZE)
    mel = np.log((spectrum.real**2 + spectrum.imag**2) @ filters.T + LEAST_POWER)
    return (mel - mel.mean(axis=0)) / (mel.std(axis=0, ddof=1) + LEAST_SPREAD)
