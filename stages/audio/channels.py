"""Mix channels to mono without losing a voice, and tell when each holds a speaker of its own."""

from itertools import combinations

import numpy as np

from ...schemas.chunk import SAMPLES_PER_MS

FRAME_MS = 100
# 10 dB. Two microphones in one room hear a voice within a few dB of each other.
APART_POWER_RATIO = 10
# The rest may be people talking at once.
APART_SHARE = 0.75
# A word or two, so that a knock on one microphone makes no speaker.
SHORTEST_OWN_MS = 500
# Unrelated channels stay near 0, and an inverted copy near -1.
INVERTED_BELOW_CORRELATION = -0.3
# A channel 20 dB down would only dilute the average.
SILENT_BELOW_POWER_SHARE = 0.01
# Subtracting the sample half a millisecond earlier removes hum and rumble, and keeps speech.
SPEECH_BAND_LAG = 8


def mix_to_mono(block: np.ndarray) -> np.ndarray:
    """A plain average would cancel phase-inverted stereo, and thin out speech that is on few channels."""
    if block.shape[1] == 1 or len(block) <= SPEECH_BAND_LAG:
        return block[:, 0]
    band = block[SPEECH_BAND_LAG:] - block[:-SPEECH_BAND_LAG]
    covariance = (band.T @ band).astype(np.float64)
    power = np.diag(covariance) + np.finfo(np.float32).tiny
    correlation = covariance / np.sqrt(np.outer(power, power))
    signs, loudest_first = np.ones(len(power), np.float32), np.argsort(-power, kind="stable")
    for rank, channel in enumerate(loudest_first[1:], 1):
        twin = loudest_first[np.abs(correlation[channel, loudest_first[:rank]]).argmax()]
        signs[channel] = -signs[twin] if correlation[channel, twin] < INVERTED_BELOW_CORRELATION else signs[twin]
    return block @ signs / int(np.count_nonzero(power >= SILENT_BELOW_POWER_SHARE * power.max()))


class ChannelMeter:
    """Follows the blocks of one stream."""

    def __init__(self) -> None:
        self._powers: list[np.ndarray] = []
        self.count = 0

    def add(self, block: np.ndarray) -> None:
        self.count, size = block.shape[1], FRAME_MS * SAMPLES_PER_MS
        if self.count > 1:
            frames = block[: len(block) // size * size].reshape(-1, size, self.count)
            band = frames[:, SPEECH_BAND_LAG:] - frames[:, :-SPEECH_BAND_LAG]
            self._powers.append(np.einsum("fsc,fsc->fc", band, band))

    def holds_separate_voices(self) -> bool:
        """One pair is enough: a channel that is silent, a copy or a mix is left out later, as such a track is."""
        powers = np.concatenate(self._powers).T if self._powers else []
        return any(_are_apart(first, second) for first, second in combinations(powers, 2))


def _are_apart(first: np.ndarray, second: np.ndarray) -> bool:
    # Frames count by loudness, so that pauses, and a third voice that both hear faintly, count for little.
    weight = np.sqrt(np.maximum(first, second))
    own = [first > APART_POWER_RATIO * second, second > APART_POWER_RATIO * first]
    is_loud = weight > weight.mean() / 2 if len(weight) else weight > 0
    has_both = all(np.count_nonzero(frames & is_loud) * FRAME_MS >= SHORTEST_OWN_MS for frames in own)
    return has_both and bool(weight[own[0] | own[1]].sum() >= APART_SHARE * weight.sum())
