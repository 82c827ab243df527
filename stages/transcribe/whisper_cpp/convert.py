"""Convert a Hugging Face Whisper checkpoint (safetensors) to the ggml layout that whisper.cpp loads."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import orjson
import safetensors
from faster_whisper.feature_extractor import FeatureExtractor
from gguf import GGMLQuantizationType as TensorType
from gguf.quants import quantize

from ....schemas.chunk import FFT_SIZE, SAMPLE_RATE
from ....schemas.errors import UsageError
from ....schemas.model import Quantization
from .ggml import Header

# The thousands are ggml's quantisation format version.
FORMATS: dict[Quantization, tuple[int, TensorType]] = {
    "f16": (1, TensorType.F16),
    "q4_0": (2002, TensorType.Q4_0),
    "q8_0": (2007, TensorType.Q8_0),
}
RENAMES = [
    (r"^model\.", ""),
    (r"\.layers\.", ".blocks."),
    (r"\.self_attn_layer_norm\.", ".attn_ln."),
    (r"\.encoder_attn_layer_norm\.", ".cross_attn_ln."),
    (r"\.final_layer_norm\.", ".mlp_ln."),
    (r"\.self_attn\.", ".attn."),
    (r"\.encoder_attn\.", ".cross_attn."),
    (r"\.q_proj\.", ".query."),
    (r"\.k_proj\.", ".key."),
    (r"\.v_proj\.", ".value."),
    (r"\.out_proj\.", ".out."),
    (r"\.fc1\.", ".mlp.0."),
    (r"\.fc2\.", ".mlp.2."),
    (r"\.embed_positions\.weight", ".positional_embedding"),
    (r"\.embed_tokens\.", ".token_embedding."),
    (r"^encoder\.layer_norm\.", "encoder.ln_post."),
    (r"^decoder\.layer_norm\.", "decoder.ln."),
]
TENSORS_OUTSIDE_LAYERS, TENSORS_PER_AUDIO_LAYER, TENSORS_PER_TEXT_LAYER = 11, 15, 24


def convert(folder: Path, target: BinaryIO, quantization: Quantization) -> None:
    file_type, matrix_type = FORMATS[quantization]
    try:
        header = _header(_read_json(folder / "config.json"), file_type)
        target.write(header.pack())
        filters = FeatureExtractor.get_mel_filters(SAMPLE_RATE, FFT_SIZE, header.mel_bins).astype("<f4")
        target.write(struct.pack("<2i", *filters.shape) + filters.tobytes())
        vocabulary = _vocabulary(folder)
        target.write(struct.pack("<i", len(vocabulary)))
        target.writelines(struct.pack("<i", len(token)) + token for token in vocabulary)
        written = 0
        for name, values in _tensors(folder):
            _write_tensor(target, name, values, matrix_type)
            written += 1
    except (FileNotFoundError, KeyError, ValueError, safetensors.SafetensorError) as error:
        raise UsageError(
            f"{folder} is not a whole Whisper checkpoint ({type(error).__name__}: {error}). "
            "It needs config.json, vocab.json or tokenizer.json, and all its .safetensors files."
        ) from error
    expected = (
        TENSORS_OUTSIDE_LAYERS
        + TENSORS_PER_AUDIO_LAYER * header.audio_layers
        + TENSORS_PER_TEXT_LAYER * header.text_layers
    )
    if written != expected:
        raise UsageError(f"{folder} holds {written} of Whisper's {expected} tensors. Fetch all its .safetensors files.")


def _read_json(path: Path) -> dict[str, Any]:
    return orjson.loads(path.read_bytes())


def _header(config: dict[str, Any], file_type: int) -> Header:
    return Header(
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
        file_type=file_type,
    )


def _vocabulary(folder: Path) -> list[bytes]:
    """Each text token's bytes, by id. whisper.cpp adds the special tokens itself."""
    if (folder / "vocab.json").exists():
        ids = _read_json(folder / "vocab.json")
    else:
        ids = _read_json(folder / "tokenizer.json")["model"]["vocab"]
    # Byte-level BPE spells a printable byte as itself, and the others as code points from 256 up.
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in printable]
    byte_of = {chr(byte): byte for byte in printable} | {chr(256 + rank): byte for rank, byte in enumerate(others)}
    tokens = sorted((token for token in ids if token != "<|endoftext|>"), key=ids.__getitem__)
    return [bytes(byte_of[letter] for letter in token) for token in tokens]


def _tensors(folder: Path) -> Iterator[tuple[str, np.ndarray]]:
    index = folder / "model.safetensors.index.json"
    shards = sorted(set(_read_json(index)["weight_map"].values())) if index.exists() else ["model.safetensors"]
    for shard in shards:
        for name, values in _read_shard(folder / shard):
            for pattern, replacement in RENAMES:
                name = re.sub(pattern, replacement, name)
            # Leaves out proj_out, which is tied to the token embedding.
            if name.startswith(("encoder.", "decoder.")):
                yield name, values


def _read_shard(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    """One tensor at a time, as float32, so that a 6 GB checkpoint needs little memory."""
    with safetensors.safe_open(path, framework="numpy") as shard:
        for name in shard.keys():  # noqa: SIM118 (not a dict)
            if shard.get_slice(name).get_dtype() == "BF16":
                yield name, _read_bfloat16(path, name)
            else:
                yield name, shard.get_tensor(name).astype(np.float32)


def _read_bfloat16(path: Path, name: str) -> np.ndarray:
    """numpy has no bfloat16, so safetensors can't return one. It is the upper half of a float32."""
    with path.open("rb") as file:
        entry = orjson.loads(file.read(int.from_bytes(file.read(8), "little")))[name]
        start, end = entry["data_offsets"]
        file.seek(start, 1)
        halves = np.frombuffer(file.read(end - start), "<u2")
    return (halves.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def _write_tensor(target: BinaryIO, name: str, values: np.ndarray, matrix_type: TensorType) -> None:
    if ".conv" in name and values.ndim == 1:
        values, tensor_type = values.reshape(-1, 1), TensorType.F32
    elif ".conv" in name:
        tensor_type = TensorType.F16
    elif values.ndim == 1 or name.endswith("positional_embedding"):
        tensor_type = TensorType.F32
    else:
        tensor_type = matrix_type
    label = name.encode()
    target.write(struct.pack(f"<{3 + values.ndim}i", values.ndim, len(label), tensor_type, *reversed(values.shape)))
    target.write(label)
    target.write(quantize(values, tensor_type).tobytes())
