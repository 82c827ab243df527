"""The header of a whisper.cpp model file."""

import struct
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np

from ....schemas.errors import UsageError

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
