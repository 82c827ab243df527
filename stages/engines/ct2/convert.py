"""Convert a Hugging Face Whisper checkpoint through CTranslate2's model specification, which needs no torch."""

import shutil
import tempfile
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from ctranslate2.specs.whisper_spec import WhisperSpec

from ....schemas.chunk import WINDOW_MS
from ....schemas.model import Quantization
from ...store.files import atomic_file
from ..whisper.shape import Shape
from ..whisper.source import mel_filters, must_be_whole, read_json, read_shape, read_spellings, read_tensors
from ..whisper.tokens import END_OF_TEXT
from ..whisper.windows import STEP_MS
from .bundle import CONFIG, FILTERS, SHAPE, VOCABULARY, WEIGHTS

TASK_TOKENS = ("translate", "transcribe", "startoflm", "startofprev", "nospeech", "notimestamps")
# The attention heads that follow the speech in OpenAI's models, by layer. Many fine-tunes don't list their own.
ALIGNING = {
    "tiny": {2: [2], 3: [0, 2, 3, 4, 5]},
    "base": {3: [1], 4: [2, 3, 7], 5: [1, 2, 4, 6]},
    "small": {5: [3, 9], 8: [0, 4, 7, 8], 9: [0, 7, 9], 10: [5]},
    "medium": {13: [15], 15: [4, 15], 16: [1], 20: [0], 23: [4]},
    "large-v2": {10: [12], 13: [17], 16: [11, 12, 13], 17: [15, 16], 18: [4, 11, 19], 19: [11], 21: [2, 3]}
    | {22: [3, 9, 12], 23: [5, 7, 13], 25: [5], 26: [1, 12], 27: [15]},
    "large-v3": {7: [0], 10: [17], 12: [18], 13: [12], 16: [1], 17: [14], 19: [11], 21: [4], 24: [1], 25: [6]},
    "large-v3-turbo": {2: [4, 11], 3: [3, 6, 11, 14]},
}


def convert(folder: Path, target: Path, quantization: Quantization) -> None:
    with must_be_whole(folder):
        spec = _specification(folder)
        spec.validate()
    spec.optimize("float16" if quantization == "f16" else "int8_float16")
    with atomic_file(target) as file, tempfile.TemporaryDirectory(dir=target.parent) as saved:
        spec.save(saved)
        with Path(saved, WEIGHTS).open("rb") as weights:
            shutil.copyfileobj(weights, file)
        np.save(Path(saved, FILTERS), mel_filters(folder))
        Path(saved, SHAPE).write_bytes(orjson.dumps(read_shape(folder)))
        with zipfile.ZipFile(file, "w") as archive:
            for name in (CONFIG, VOCABULARY, SHAPE, FILTERS):
                archive.writestr(zipfile.ZipInfo(name), Path(saved, name).read_bytes())  # Undated, so the hash repeats.


def alignment_heads(folder: Path, shape: Shape) -> list[list[int]]:
    generation = folder / "generation_config.json"
    listed = read_json(generation).get("alignment_heads") if generation.exists() else None
    # A distilled model may list its teacher's.
    if listed and all(layer < shape.text_layers and head < shape.text_heads for layer, head in listed):
        return listed
    by_layer = ALIGNING.get(shape.original or "", {shape.text_layers - 1: range(shape.text_heads)})
    return [[layer, head] for layer, heads in by_layer.items() for head in heads]


def _specification(folder: Path) -> Any:
    shape, text = read_shape(folder), read_spellings(folder)
    spec: Any = WhisperSpec(shape.audio_layers, shape.audio_heads, shape.text_layers, shape.text_heads)
    stamps = [f"{time_ms / 1000:.2f}" for time_ms in range(0, WINDOW_MS + 1, STEP_MS)]
    special = ["startoftranscript", *shape.language_tokens, *TASK_TOKENS, *stamps]
    spec.register_vocabulary([*text, END_OF_TEXT, *(f"<|{name}|>" for name in special)])
    spec.config.lang_ids = [len(text) + 2 + place for place in range(len(shape.language_tokens))]
    spec.config.suppress_ids, spec.config.suppress_ids_begin = [], [text.index("Ġ"), len(text)]
    spec.config.alignment_heads = alignment_heads(folder, shape)
    # Whisper was trained in 16 bits. In 32, a large model would take 6 GB here.
    _fill(spec, {name: values.astype(np.float16) for name, values in read_tensors(folder)})
    return spec


def _fill(spec: Any, tensors: dict[str, np.ndarray]) -> None:
    def linear(part: Any, *names: str) -> None:
        """Several are joined into one product. Whisper's keys have no bias."""
        part.weight = np.concatenate([tensors.pop(f"{name}.weight") for name in names])
        no_bias = np.zeros(len(part.weight) // len(names), np.float16)
        part.bias = np.concatenate([tensors.pop(f"{name}.bias", no_bias) for name in names])

    def norm(part: Any, name: str) -> None:
        part.gamma, part.beta = tensors.pop(f"{name}.weight"), tensors.pop(f"{name}.bias")

    def attention(part: Any, name: str, *joined: str) -> None:
        for product, letters in zip(part.linear, [*joined, "out"], strict=True):
            linear(product, *(f"{name}.{each}_proj" for each in letters.split()))
        norm(part.layer_norm, f"{name}_layer_norm")

    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = tensors.pop("decoder.embed_tokens.weight")
    for side, half in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        half.position_encodings.encodings = tensors.pop(f"{side}.embed_positions.weight")
        norm(half.layer_norm, f"{side}.layer_norm")
        for index, layer in enumerate(half.layer):
            name = f"{side}.layers.{index}"
            attention(layer.self_attention, f"{name}.self_attn", "q k v")
            if side == "decoder":
                attention(layer.attention, f"{name}.encoder_attn", "q", "k v")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
