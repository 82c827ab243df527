"""What stands before the weights in a whisper.cpp model file."""

import re
import struct
from dataclasses import astuple, dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ....schemas.errors import UsageError
from ....schemas.language import WHISPER_LANGUAGES

MAGIC = 0x67676D6C
LAYOUT = struct.Struct("<12i")
ENGLISH_ONLY_VOCABULARY = 51864
LARGE_V3_VOCABULARY = 51866


@dataclass(frozen=True)
class Header:
    vocabulary: int
    audio_context: int
    audio_width: int
    audio_heads: int
    audio_layers: int
    text_context: int
    text_width: int
    text_heads: int
    text_layers: int
    mel_bins: int
    file_type: int

    @property
    def multilingual(self) -> bool:
        return self.vocabulary > ENGLISH_ONLY_VOCABULARY

    @property
    def languages(self) -> frozenset[str]:
        """Before large-v3, the place of Cantonese holds the token that asks for a translation."""
        if not self.multilingual:
            return frozenset({"en"})
        return WHISPER_LANGUAGES if self.vocabulary >= LARGE_V3_VOCABULARY else WHISPER_LANGUAGES - {"yue"}

    def pack(self) -> bytes:
        return LAYOUT.pack(MAGIC, *astuple(self))


def read_header(path: Path) -> Header:
    with path.open("rb") as file:
        data = file.read(LAYOUT.size)
    if len(data) < LAYOUT.size or LAYOUT.unpack(data)[0] != MAGIC:
        raise UsageError(
            f"{path} is not a whisper.cpp (ggml) model. Name a ggml .bin file, a folder of safetensors or a size."
        )
    return Header(*LAYOUT.unpack(data)[1:])


def read_mel_filters(path: Path) -> np.ndarray:
    bins, frequencies = np.fromfile(path, "<i4", 2, offset=LAYOUT.size).tolist()
    return np.fromfile(path, "<f4", bins * frequencies, offset=LAYOUT.size + 8).reshape(bins, frequencies)


@cache
def read_vocabulary(path: Path) -> frozenset[bytes]:
    with path.open("rb") as file:

        def number() -> int:
            return int.from_bytes(file.read(4), "little")

        file.seek(LAYOUT.size + 8 + read_mel_filters(path).nbytes)
        return frozenset(file.read(number()) for _ in range(number()))


def count_tokens(text: str, vocabulary: frozenset[bytes]) -> int:
    """As whisper.cpp does: by the longest match within each word. The binding's own count overruns its buffer."""
    count = 0
    for word in re.findall(rb"'(?:[stmd]|re|ve|ll)| ?[A-Za-z]+| ?\d+| ?[^\sA-Za-z\d]+|\s+", text.encode()):
        start = 0
        while start < len(word):
            start = next((end for end in range(len(word), start, -1) if word[start:end] in vocabulary), start + 1)
            count += 1
    return count
