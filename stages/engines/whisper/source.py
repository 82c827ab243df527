"""Read a Whisper checkpoint as Hugging Face keeps it: safetensors, with JSON files beside them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import safetensors
from faster_whisper.feature_extractor import FeatureExtractor

from ....schemas.chunk import FFT_SIZE, SAMPLE_RATE
from ....schemas.errors import UsageError
from ...models.tensors import read_tensor, tensor_names
from .shape import Shape
from .tokens import END_OF_TEXT

TENSORS_OUTSIDE_LAYERS, TENSORS_PER_AUDIO_LAYER, TENSORS_PER_TEXT_LAYER = 11, 15, 24


@contextmanager
def must_be_whole(folder: Path) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, KeyError, ValueError, safetensors.SafetensorError) as error:
        raise UsageError(
            f"{folder} is not a whole Whisper checkpoint ({type(error).__name__}: {error}). "
            "It needs config.json, vocab.json or tokenizer.json, and all its .safetensors files."
        ) from error


def read_json(path: Path) -> dict[str, Any]:
    return orjson.loads(path.read_bytes())


def read_shape(folder: Path) -> Shape:
    config = read_json(folder / "config.json")
    return Shape(
        vocabulary=config["vocab_size"],
        audio_context=config["max_source_positions"],
        audio_width=config["d_model"],
        audio_heads=config["encoder_attention_heads"],
        audio_layers=config["encoder_layers"],
        text_context=config["max_target_positions"],
        text_width=config["d_model"],
        text_heads=config["decoder_attention_heads"],
        text_layers=config["decoder_layers"],
        mel_bins=config["num_mel_bins"],
    )


def mel_filters(folder: Path) -> np.ndarray:
    return FeatureExtractor.get_mel_filters(SAMPLE_RATE, FFT_SIZE, read_shape(folder).mel_bins).astype("<f4")


def read_spellings(folder: Path) -> list[str]:
    """The spelling of each text token, by id."""
    if (folder / "vocab.json").exists():
        ids = read_json(folder / "vocab.json")
    else:
        ids = read_json(folder / "tokenizer.json")["model"]["vocab"]
    return sorted((token for token in ids if token != END_OF_TEXT), key=ids.__getitem__)


def read_tensors(folder: Path) -> Iterator[tuple[str, np.ndarray]]:
    index, shape, count = folder / "model.safetensors.index.json", read_shape(folder), 0
    for shard in sorted(set(read_json(index)["weight_map"].values())) if index.exists() else ["model.safetensors"]:
        for stored in tensor_names(folder / shard):
            # Leaves out proj_out, which is tied to the token embedding.
            if (name := stored.removeprefix("model.")).startswith(("encoder.", "decoder.")):
                count += 1
                yield name, read_tensor(folder / shard, stored)
    in_layers = TENSORS_PER_AUDIO_LAYER * shape.audio_layers + TENSORS_PER_TEXT_LAYER * shape.text_layers
    if count != (expected := TENSORS_OUTSIDE_LAYERS + in_layers):
        raise UsageError(f"{folder} holds {count} of Whisper's {expected} tensors. Fetch all its .safetensors files.")
