"""Convert Parakeet's safetensors to one packed file."""

from functools import partial
from io import BytesIO
from pathlib import Path

import numpy as np
import orjson
import safetensors
from faster_whisper.feature_extractor import FeatureExtractor

from ....schemas.chunk import SAMPLE_RATE
from ....schemas.errors import UsageError
from ...models.packed import append_members
from ...models.tensors import read_tensor
from . import shape
from .network import Encoder, Joint, Predictor


def convert(folder: Path, target: Path) -> None:
    try:
        _convert(folder, target)
    except (FileNotFoundError, KeyError, ValueError, safetensors.SafetensorError) as error:
        raise UsageError(
            f"{folder} is not a whole Parakeet checkpoint ({type(error).__name__}: {error}). "
            "It needs config.json, tokenizer.json and model.safetensors."
        ) from error


def _convert(folder: Path, target: Path) -> None:
    members = {name: (folder / name).read_bytes() for name in (shape.CONFIG, shape.TOKENIZER)}
    config = orjson.loads(members[shape.CONFIG])
    filters = FeatureExtractor.get_mel_filters(SAMPLE_RATE, shape.FFT_SIZE, config["encoder_config"]["num_mel_bins"])
    np.save(saved := BytesIO(), filters.astype("<f4"))
    members[shape.FILTERS] = saved.getvalue()
    with target.open("wb") as file:
        for name, network in {shape.ENCODER: Encoder, shape.PREDICTOR: Predictor, shape.JOINT: Joint}.items():
            members[name] = network(file, config, partial(read_tensor, folder / "model.safetensors")).build()
        append_members(file, members)
