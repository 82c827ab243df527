"""A converted model as one file: CTranslate2's model.bin, and after it a zip archive of the small files."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from pathlib import Path

import numpy as np
import orjson

from ...store.files import read_member
from ..whisper.shape import Shape
from ..whisper.tokens import END_OF_TEXT, token_bytes

WEIGHTS, CONFIG, VOCABULARY, SHAPE, FILTERS = "model.bin", "config.json", "vocabulary.json", "shape.json", "mel.npy"


def read_shape(path: Path) -> Shape:
    return Shape(**orjson.loads(read_member(path, SHAPE)))


def read_filters(path: Path) -> np.ndarray:
    return np.load(BytesIO(read_member(path, FILTERS)))


def read_spellings(path: Path) -> list[str]:
    """The spelling of every token, by id."""
    return orjson.loads(read_member(path, VOCABULARY))


@cache
def read_token_ids(path: Path) -> dict[bytes, int]:
    """The id of each text token, by its bytes."""
    spellings = read_spellings(path)
    return {token_bytes(spelling): index for index, spelling in enumerate(spellings[: spellings.index(END_OF_TEXT)])}


@contextmanager
def as_folder(path: Path) -> Iterator[str]:
    """Shows the file as a model folder. The engine stops where the weights end, and would copy them if given bytes."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, WEIGHTS).symlink_to(path.absolute())
        for name in (CONFIG, VOCABULARY):
            Path(folder, name).write_bytes(read_member(path, name))
        yield folder
