"""How an engine steps through a chunk, window by window."""

import math

from ....schemas.chunk import WINDOW_MS

# Of the encoder's frames, and of timestamp tokens.
STEP_MS = 20
# Word alignment aborts the process on about 0.15 s of audio or less.
MIN_AUDIO_MS = 1000
# A shorter rest holds no word, and the engine would invent some for it.
MIN_TAIL_MS = 300
MOST_PASSES = 3


def most_windows(audio_ms: int) -> int:
    """A model that stamps a whole window as half a second would have it encoded sixty times."""
    return MOST_PASSES * math.ceil(audio_ms / WINDOW_MS) + 1
