"""Turn an encoder's checkpoint into one ONNX file with 8-bit weights, which runs twice as fast as the original."""

from pathlib import Path

import numpy as np
import onnx
import orjson
from onnx import helper
from safetensors.numpy import load_file

from ...text.printing import Say
from ..download import download_files
from ..graph import RUNTIME, Graph, rounded

CHECKPOINT = ["config.json", "model.safetensors"]
LARGEST_EMBEDDING = 127


class EncoderGraph(Graph):
    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        super().__init__()
        self.weights = weights

    def embed(self) -> str:
        words, places, kinds = (
            self.weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
        )
        whole, scales = rounded(words, LARGEST_EMBEDDING)
        rows = self.step("Cast", self.step("Gather", whole, "ids"), to=onnx.TensorProto.FLOAT)
        rows = self.step("Mul", rows, self.step("Gather", scales[:, None], "ids"))
        return self.norm(rows, self.step("Gather", places + kinds[0], "places"), "embeddings")

    def layer(self, states: str, number: int, heads: int) -> str:
        name = f"encoder.layer.{number}"
        parts = [self.dense(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = self.step("MultiHeadAttention", *parts, domain=RUNTIME, num_heads=heads)
        states = self.norm(states, self.dense(attended, f"{name}.attention.output.dense"), f"{name}.attention.output")
        wide = self.step("Gelu", self.dense(states, f"{name}.intermediate.dense"), domain=RUNTIME)
        return self.norm(states, self.dense(wide, f"{name}.output.dense"), f"{name}.output", f"layer{number + 1}")

    def dense(self, states: str, name: str) -> str:
        (whole, scales), bias = rounded(self.weights[f"{name}.weight"]), self.weights[f"{name}.bias"]
        return self.step("DynamicQuantizeMatMul", states, whole.T, scales, "", bias, domain=RUNTIME)

    def exact(self, states: str, name: str) -> str:
        return self.step("Gemm", states, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"], transB=1)

    def norm(self, first: str, second: str, name: str, output: str = "") -> str:
        weight, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self.step(
            "LayerNormalization", self.step("Add", first, second), weight, bias, output=output, epsilon=1e-12
        )


def make_encoder(repository: str, folder: Path, say: Say) -> Path:
    *checkpoint, tokenizer = download_files(repository, [*CHECKPOINT, "tokenizer.json"], folder, say)
    graph, layers = _layers(*checkpoint)
    model = graph.model(_inputs(), layers[1:])
    helper.set_model_props(model, {"tokenizer": tokenizer.read_text("utf-8")})
    onnx.save(model, path := folder / "encoder.onnx")
    return path


def make_reranker(repository: str, folder: Path, say: Say) -> Path:
    """It has the encoder's shape and pieces, and a small network on its first piece."""
    graph, layers = _layers(*download_files(repository, CHECKPOINT, folder, say))
    first = graph.step("Gather", layers[-1], np.array(0), axis=1)
    hidden = graph.step("Tanh", graph.exact(first, "classifier.dense"))
    onnx.save(graph.model(_inputs(), [graph.exact(hidden, "classifier.out_proj")]), path := folder / "reranker.onnx")
    return path


def _layers(config: Path, weights: Path) -> tuple[EncoderGraph, list[str]]:
    graph = EncoderGraph({name.removeprefix("roberta."): values for name, values in load_file(weights).items()})
    shape, layers = orjson.loads(config.read_bytes()), [graph.embed()]
    for number in range(shape["num_hidden_layers"]):
        layers.append(graph.layer(layers[-1], number, shape["num_attention_heads"]))
    return graph, layers


def _inputs() -> list[onnx.ValueInfoProto]:
    return [helper.make_tensor_value_info(name, onnx.TensorProto.INT64, [1, "tokens"]) for name in ("ids", "places")]
