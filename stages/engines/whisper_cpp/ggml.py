"""What stands before the weights in a whisper.cpp model file."""

import struct
from dataclasses import astuple, dataclass
from functools import cache
from pathlib import Path

import numpy as np

from ....schemas.errors import UsageError
from ..whisper.shape import Shape

MAGIC = 0x67676D6C
LAYOUT = struct.Struct("<12i")


@dataclass(frozen=True)
class Header(Shape):
    file_type: int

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
