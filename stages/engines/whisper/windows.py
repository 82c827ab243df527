"""How an engine hears a chunk: as a log-mel spectrogram, window by window."""

import math

import numpy as np

from ....schemas.chunk import FFT_SIZE, HOP, SAMPLES_PER_MS, WINDOW_MS

# Of the encoder's frames, and of timestamp tokens.
STEP_MS = 20
# Word alignment aborts the process on about 0.15 s of audio or less.
MIN_AUDIO_MS = 1000
# A shorter rest holds no word, and the engine would invent some for it.
MIN_TAIL_MS = 300
MOST_PASSES = 3
FLOOR, RANGE = -10.0, 8.0


def most_windows(audio_ms: int) -> int:
    """A model that stamps a whole window as half a second would have it encoded sixty times."""
    return MOST_PASSES * math.ceil(audio_ms / WINDOW_MS) + 1


def log_mel(samples: np.ndarray, filters: np.ndarray) -> np.ndarray:
    """Bins by frames, followed by a window of silence. numpy's FFT is several times faster than whisper.cpp's."""
    padded = np.pad(np.pad(samples, (FFT_SIZE // 2, 0), mode="reflect"), (0, FFT_SIZE))
    frames = np.lib.stride_tricks.sliding_window_view(padded, FFT_SIZE)[::HOP]
    spectrum = np.fft.rfft(frames * np.hanning(FFT_SIZE + 1)[:-1].astype(np.float32))
    mel = np.log10(np.maximum(filters @ (spectrum.real**2 + spectrum.imag**2).T, 10**FLOOR))
    mel = np.pad(mel, ((0, 0), (0, WINDOW_MS * SAMPLES_PER_MS // HOP)), constant_values=FLOOR)
    return np.ascontiguousarray((np.maximum(mel, mel.max() - RANGE) + 4) / 4, np.float32)
