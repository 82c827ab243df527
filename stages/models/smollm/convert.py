"""Convert SmolLM3's checkpoint to one packed file, with 8-bit weights."""

from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
import orjson
from onnx import TensorProto, helper

from ...text.printing import Say
from ..chat.chat import USUAL_WINDOW
from ..download import download_checkpoint
from ..graph import RUNTIME
from ..packed import PackedGraph, append_members
from ..tensors import read_tensor, tensor_names

CONFIG, TOKENIZER, GRAPH = "config.json", "tokenizer.json", "graph.onnx"
MOST_TOKENS = USUAL_WINDOW
# Each block of a row has a scale of its own, and so has each block of the input. A few large inputs then spoil little.
BLOCK, LARGEST_WEIGHT, ZERO = 128, 127, 128
EIGHT_BIT_INPUTS = 4


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        self._shards = {name: path for path in folder.glob("*.safetensors") for name in tensor_names(path)}

    def read(self, name: str) -> np.ndarray:
        stored = f"model.{name}.weight"
        return read_tensor(self._shards[stored], stored)


class Decoder(PackedGraph):
    def __init__(self, config: dict[str, Any], checkpoint: Checkpoint, file: BinaryIO) -> None:
        super().__init__(file)
        self._config, self._checkpoint = config, checkpoint
        self._shapes: dict[str, dict[str, int]] = {}
        half = config["hidden_size"] // config["num_attention_heads"] // 2
        angles = np.outer(np.arange(MOST_TOKENS), config["rope_theta"] ** -(np.arange(half) / half))
        self._rotation = [self.constant(part(angles).astype(np.float32)) for part in (np.cos, np.sin)]

    def build(self) -> None:
        words = self._matrix("embed_tokens")
        rows = self.step("Cast", self.step("Gather", words[0], "ids"), to=TensorProto.FLOAT)
        scales = self.step("Unsqueeze", self.step("Gather", words[1], "ids"), np.array([-1]))
        rows = self.step("Mul", self.step("Sub", rows, np.array(ZERO, np.float32)), scales)
        states = self.step("Reshape", rows, np.array([0, 0, -1]))
        for number in range(self._config["num_hidden_layers"]):
            states = self.step("Add", states, self._attention(states, number))
            states = self.step("Add", states, self._feed_forward(states, f"layers.{number}"))
        last = self.step("Gather", states, np.array(-1), axis=1)
        self._product(self._norm(last, "norm"), words, output="scores")

    def _attention(self, states: str, number: int) -> str:
        name, config = f"layers.{number}", self._config
        joined = self._matrix(*(f"{name}.self_attn.{letter}_proj" for letter in "qkv"))
        asked = self._product(self._norm(states, f"{name}.input_layernorm"), joined)
        has_positions = config["no_rope_layers"][number]  # Despite the name, a 1 says that it has them.
        inputs = [asked, "", "", f"keys{number}", f"values{number}", "last_places", "longest"]
        node = helper.make_node(
            "GroupQueryAttention",
            inputs + self._rotation if has_positions else inputs,
            [f"attended{number}", f"new_keys{number}", f"new_values{number}"],
            domain=RUNTIME,
            num_heads=config["num_attention_heads"],
            kv_num_heads=config["num_key_value_heads"],
            do_rotary=has_positions,
        )
        self.nodes.append(node)
        return self._product(node.output[0], self._matrix(f"{name}.self_attn.o_proj"))

    def _feed_forward(self, states: str, name: str) -> str:
        normed = self._norm(states, f"{name}.post_attention_layernorm")
        gate, up = (self._product(normed, self._matrix(f"{name}.mlp.{part}_proj")) for part in ("gate", "up"))
        wide = self.step("Mul", self.step("Mul", gate, self.step("Sigmoid", gate)), up)
        return self._product(wide, self._matrix(f"{name}.mlp.down_proj"))

    def _norm(self, states: str, name: str) -> str:
        weight = self._checkpoint.read(name)
        return self.step("SimplifiedLayerNormalization", states, weight, epsilon=self._config["rms_norm_eps"])

    def _product(self, states: str, matrix: tuple[str, str], output: str = "") -> str:
        how = {"bits": 8, "block_size": BLOCK, "accuracy_level": EIGHT_BIT_INPUTS, **self._shapes[matrix[0]]}
        return self.step("MatMulNBits", states, *matrix, output=output, domain=RUNTIME, **how)

    def _matrix(self, *names: str) -> tuple[str, str]:
        """Joins matrices into one. Returns the names of its whole numbers and of its scales."""
        rows = np.concatenate([self._checkpoint.read(name) for name in names])
        blocks = rows.reshape(len(rows), -1, BLOCK)
        scales = np.maximum(blocks.max(axis=2), -blocks.min(axis=2)).clip(1e-9) / LARGEST_WEIGHT
        blocks /= scales[..., None]
        blocks += ZERO
        whole = self.stored(np.rint(blocks, out=blocks).astype(np.uint8))
        self._shapes[whole] = {"N": rows.shape[0], "K": rows.shape[1]}
        return whole, self.stored(scales)


def fetch_and_convert(repository: str, folder: Path, say: Say) -> Path:
    download_checkpoint(repository, [CONFIG, TOKENIZER], folder, say)
    say("Converting it (once)")
    return convert(folder)


def convert(folder: Path) -> Path:
    config, target = orjson.loads((folder / CONFIG).read_bytes()), folder / "writer"
    with target.open("wb") as file:
        decoder = Decoder(config, Checkpoint(folder), file)
        decoder.build()
        members = {name: (folder / name).read_bytes() for name in (CONFIG, TOKENIZER)}
        members[GRAPH] = _model(decoder, config["num_hidden_layers"]).SerializeToString()
        append_members(file, members)
    return target


def _model(decoder: Decoder, layers: int) -> onnx.ModelProto:
    caches = [f"{part}{number}" for number in range(layers) for part in ("keys", "values")]
    inputs = {"ids": TensorProto.INT64, "last_places": TensorProto.INT32, "longest": TensorProto.INT32}
    inputs |= dict.fromkeys(caches, TensorProto.FLOAT)
    return decoder.model(
        [helper.make_tensor_value_info(name, kind, None) for name, kind in inputs.items()],
        ["scores", *(f"new_{name}" for name in caches)],
    )
