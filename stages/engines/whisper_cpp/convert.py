"""Convert a Hugging Face Whisper checkpoint (safetensors) to the ggml layout that whisper.cpp loads."""

import re
import struct
from pathlib import Path
from typing import BinaryIO

import numpy as np
from gguf import GGMLQuantizationType as TensorType
from gguf.quants import quantize

from ....schemas.model import Quantization
from ...store.files import atomic_file
from ..whisper.source import mel_filters, must_be_whole, read_shape, read_spellings, read_tensors
from ..whisper.tokens import token_bytes
from .ggml import Header

# The thousands are ggml's quantisation format version.
FORMATS: dict[Quantization, tuple[int, TensorType]] = {
    "f16": (1, TensorType.F16),
    "q4_0": (2002, TensorType.Q4_0),
    "q8_0": (2007, TensorType.Q8_0),
}
RENAMES = [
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


def convert(folder: Path, target: Path, quantization: Quantization) -> None:
    file_type, matrix_type = FORMATS[quantization]
    with atomic_file(target) as file, must_be_whole(folder):
        shape, filters = read_shape(folder), mel_filters(folder)
        file.write(Header(**vars(shape), file_type=file_type).pack())
        file.write(struct.pack("<2i", *filters.shape) + filters.tobytes())
        vocabulary = list(map(token_bytes, read_spellings(folder)))  # whisper.cpp adds the special tokens itself.
        file.write(struct.pack("<i", len(vocabulary)))
        file.writelines(struct.pack("<i", len(token)) + token for token in vocabulary)
        for name, values in read_tensors(folder):
            for pattern, replacement in RENAMES:
                name = re.sub(pattern, replacement, name)
            _write_tensor(file, name, values, matrix_type)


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
