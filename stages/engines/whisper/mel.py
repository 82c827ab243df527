"""Whisper's log-mel spectrogram. numpy's FFT makes it several times faster than whisper.cpp's own."""

import numpy as np

from ....schemas.chunk import FFT_SIZE, HOP, SAMPLES_PER_MS, WINDOW_MS

FLOOR, RANGE = -10.0, 8.0


def log_mel(samples: np.ndarray, filters: np.ndarray) -> np.ndarray:
    """Bins by frames, followed by a window of silence, since the engine reads whole windows."""
    padded = np.pad(np.pad(samples, (FFT_SIZE // 2, 0), mode="reflect"), (0, FFT_SIZE))
    frames = np.lib.stride_tricks.sliding_window_view(padded, FFT_SIZE)[::HOP]
    spectrum = np.fft.rfft(frames * np.hanning(FFT_SIZE + 1)[:-1].astype(np.float32))
    mel = np.log10(np.maximum(filters @ (spectrum.real**2 + spectrum.imag**2).T, 10**FLOOR))
    mel = np.pad(mel, ((0, 0), (0, WINDOW_MS * SAMPLES_PER_MS // HOP)), constant_values=FLOOR)
    return np.ascontiguousarray((np.maximum(mel, mel.max() - RANGE) + 4) / 4, np.float32)
