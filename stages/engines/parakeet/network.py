"""Parakeet's layers as ONNX graphs, with their large products in 8 bits."""

from collections.abc import Callable
from typing import Any, BinaryIO

import numpy as np
from onnx import TensorProto, helper

from ...models.graph import RUNTIME, rounded
from ...models.packed import PackedGraph
from .shape import MOST_FRAMES

Read = Callable[[str], np.ndarray]
"""Gives a tensor of the checkpoint by its name."""

NORM_EPSILON = 1e-5
POSITION_BASE = 10_000.0


class Network(PackedGraph):
    def __init__(self, file: BinaryIO, config: dict[str, Any], read: Read) -> None:
        super().__init__(file)
        self.config, self.read = config, read

    def product(self, states: str, matrix: np.ndarray, bias: np.ndarray | None = None, output: str = "") -> str:
        """The matrix has a row for each output, and each row gets a scale of its own."""
        whole, scales = rounded(matrix.reshape(len(matrix), -1))
        weights = self.stored(whole.T)
        added = [] if bias is None else ["", bias]
        return self.step("DynamicQuantizeMatMul", states, weights, scales, *added, output=output, domain=RUNTIME)

    def linear(self, states: str, name: str, output: str = "") -> str:
        return self.product(states, self.read(f"{name}.weight"), self.read(f"{name}.bias"), output)

    def reshape(self, states: str, *sizes: int) -> str:
        return self.step("Reshape", states, np.array(sizes))

    def split(self, states: str, count: int) -> list[str]:
        """Equal parts of the last axis."""
        names = [f"{states}.{number}" for number in range(count)]
        self.nodes.append(helper.make_node("Split", [states], names, axis=-1))
        return names

    def finished(self, inputs: dict[str, int], outputs: list[str]) -> bytes:
        described = [helper.make_tensor_value_info(name, kind, None) for name, kind in inputs.items()]
        return self.model(described, outputs).SerializeToString()


class Encoder(Network):
    """From `features`, shaped 1 x 1 x hops x mel bins, to `frames`, which the joint network reads."""

    def build(self) -> bytes:
        config = self.config["encoder_config"]
        self._width, self._heads = config["hidden_size"], config["num_attention_heads"]
        states = self._subsampled("features")
        self._length = self.step("Shape", states, start=1, end=2)
        for number in range(config["num_hidden_layers"]):
            name = f"encoder.layers.{number}"
            states = self.step("Add", states, self._feed_forward(states, name, 1))
            states = self.step("Add", states, self._attention(states, name))
            states = self.step("Add", states, self._convolution(states, name))
            states = self.step("Add", states, self._feed_forward(states, name, 2))
            states = self._norm(states, f"{name}.norm_out")
        self.linear(states, "encoder_projector", output="frames")
        model = self.model(
            [helper.make_tensor_value_info("features", TensorProto.FLOAT, [1, 1, None, config["num_mel_bins"]])],
            ["frames"],
        )
        return model.SerializeToString()

    def _subsampled(self, features: str) -> str:
        """Halves the hops and the bins three times."""

        def convolved(image: str, layer: int, **how: Any) -> str:
            name = f"encoder.subsampling.layers.{layer}"
            return self.step("Conv", image, self.read(f"{name}.weight"), self.read(f"{name}.bias"), **how)

        halving = {"strides": [2, 2], "pads": [1, 1, 1, 1]}
        channels = self.config["encoder_config"]["subsampling_conv_channels"]
        image = self.step("Relu", convolved(features, 0, **halving))
        for layer in (2, 5):
            image = self.step("Relu", convolved(convolved(image, layer, group=channels, **halving), layer + 1))
        rows = self.reshape(self.step("Transpose", image, perm=[0, 2, 1, 3]), 0, 0, -1)
        return self.linear(rows, "encoder.subsampling.linear")

    def _norm(self, states: str, name: str) -> str:
        weight, bias = self.read(f"{name}.weight"), self.read(f"{name}.bias")
        return self.step("LayerNormalization", states, weight, bias, epsilon=NORM_EPSILON)

    def _silu(self, states: str) -> str:
        return self.step("QuickGelu", states, alpha=1.0, domain=RUNTIME)

    def _feed_forward(self, states: str, layer: str, number: int) -> str:
        name = f"{layer}.feed_forward{number}"
        normed = self._norm(states, f"{layer}.norm_feed_forward{number}")
        wide = self._silu(self.product(normed, self.read(f"{name}.linear1.weight")))
        return self.product(wide, self.read(f"{name}.linear2.weight") / 2)

    def _attention(self, states: str, layer: str) -> str:
        name, normed = f"{layer}.self_attn", self._norm(states, f"{layer}.norm_self_att")
        queries, keys, values = (self.product(normed, self.read(f"{name}.{part}_proj.weight")) for part in "qkv")
        for_words = self.step("Add", queries, self.read(f"{name}.bias_u").ravel())
        by_place = self._scores_by_place(queries, name)
        heard = self.step(
            "MultiHeadAttention", for_words, keys, values, "", "", by_place, num_heads=self._heads, domain=RUNTIME
        )
        return self.product(heard, self.read(f"{name}.o_proj.weight"))

    def _scores_by_place(self, queries: str, name: str) -> str:
        """What each pair of frames scores for the distance between them."""
        length, one = self._length, np.array([1])
        asking = self.reshape(self.step("Add", queries, self.read(f"{name}.bias_v").ravel()), 0, 0, self._heads, -1)
        first = self.step("Sub", np.array([MOST_FRAMES]), length)
        stop = self.step("Add", np.array([MOST_FRAMES]), length)
        distances = self.step("Slice", self.stored(self._distances(name)), first, stop, np.array([2]))
        scores = self.step("MatMul", self.step("Transpose", asking, perm=[0, 2, 1, 3]), distances)
        # Each frame's row starts one column further left. Rows that are cut one shorter line them up.
        flat = self.step("Slice", self.reshape(scores, 0, 0, -1), length, np.array([2**62]), np.array([2]))
        sizes = self.step("Concat", np.array([1, self._heads]), length, -one, axis=0)
        return self.step("Slice", self.step("Reshape", flat, sizes), np.array([0]), length, np.array([3]))

    def _distances(self, name: str) -> np.ndarray:
        """The keys of all distances, from MOST_FRAMES down, as heads x width x distances. They never change."""
        rates = POSITION_BASE ** -(np.arange(0, self._width, 2) / self._width)
        angles = np.outer(np.arange(MOST_FRAMES, -MOST_FRAMES, -1), rates)
        waves = np.stack([np.sin(angles), np.cos(angles)], axis=-1).reshape(len(angles), -1).astype(np.float32)
        keys = self.read(f"{name}.relative_k_proj.weight") @ waves.T
        return keys.reshape(self._heads, -1, len(angles)) * (self._width / self._heads) ** -0.5

    def _convolution(self, states: str, layer: str) -> str:
        name, normed = f"{layer}.conv", self._norm(states, f"{layer}.norm_conv")
        values, gates = (
            self.product(normed, half) for half in np.split(self.read(f"{name}.pointwise_conv1.weight"), 2)
        )
        gated = self.step("Mul", values, self.step("Sigmoid", gates))
        # The batch norm is folded into the filters.
        scales = self.read(f"{name}.norm.weight") / np.sqrt(self.read(f"{name}.norm.running_var") + NORM_EPSILON)
        bias = self.read(f"{name}.norm.bias") - self.read(f"{name}.norm.running_mean") * scales
        filters = (self.read(f"{name}.depthwise_conv.weight") * scales[:, None, None])[:, :, None]
        reach = filters.shape[-1] // 2
        # onnxruntime has fast kernels only for images.
        image = self.step("Transpose", self.reshape(gated, 1, 1, -1, self._width), perm=[0, 3, 1, 2])
        image = self.step("Conv", image, filters, bias, group=self._width, pads=[0, reach, 0, reach])
        rows = self.reshape(self.step("Transpose", image, perm=[0, 2, 3, 1]), 1, -1, self._width)
        return self.product(self._silu(rows), self.read(f"{name}.pointwise_conv2.weight"))


class Predictor(Network):
    """From a `token` and the `memory` of those before it, to the `prediction` of the next and a `new_memory`."""

    def build(self) -> bytes:
        states, memory = self.step("Gather", self.stored(self.read("decoder.embedding.weight")), "token"), []
        for layer in range(self.config["num_decoder_layers"]):
            hidden, cell = (self.step("Gather", "memory", np.array([2 * layer + part])) for part in (0, 1))
            states, cell = self._lstm(states, hidden, cell, layer)
            memory += [states, cell]
        self.step("Concat", *memory, axis=0, output="new_memory")
        self.linear(states, "decoder.decoder_projector", output="prediction")
        return self.finished({"token": TensorProto.INT64, "memory": TensorProto.FLOAT}, ["prediction", "new_memory"])

    def _lstm(self, states: str, hidden: str, cell: str, layer: int) -> tuple[str, str]:
        def gates_from(source: str, kind: str) -> str:
            weight, bias = (self.read(f"decoder.lstm.{part}_{kind}_l{layer}") for part in ("weight", "bias"))
            return self.product(source, weight, bias)

        taken, kept, new, shown = self.split(self.step("Add", gates_from(states, "ih"), gates_from(hidden, "hh")), 4)
        old_part = self.step("Mul", self.step("Sigmoid", kept), cell)
        cell = self.step("Add", old_part, self.step("Mul", self.step("Sigmoid", taken), self.step("Tanh", new)))
        return self.step("Mul", self.step("Sigmoid", shown), self.step("Tanh", cell)), cell


class Joint(Network):
    """From `frames` and a `prediction`, to each frame's `scores`: those of the tokens, then those of the durations."""

    def build(self) -> bytes:
        self.linear(self.step("Relu", self.step("Add", "frames", "prediction")), "joint.head", output="scores")
        return self.finished(dict.fromkeys(("frames", "prediction"), TensorProto.FLOAT), ["scores"])
