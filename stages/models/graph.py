"""Build an ONNX graph step by step."""

from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

# The domain of onnxruntime's own operators.
RUNTIME = "com.microsoft"
# Without VNNI, x86 adds two products in 16 bits. With seven bits of weight, that sum can't overflow.
LARGEST_WEIGHT = 63


def rounded(rows: np.ndarray, largest: int = LARGEST_WEIGHT) -> tuple[np.ndarray, np.ndarray]:
    """Whole numbers of 8 bits, and each row's scale."""
    scales = np.maximum(rows.max(axis=1), -rows.min(axis=1)).clip(1e-12) / largest
    return np.rint(rows / scales[:, None]).astype(np.int8), scales


class Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def step(self, kind: str, *inputs: str | np.ndarray, output: str = "", **attributes: Any) -> str:
        """Adds an operator, and returns the name of its output."""
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        self.nodes.append(helper.make_node(kind, names, [output or f"step{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def constant(self, values: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(values, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def model(self, inputs: list[onnx.ValueInfoProto], outputs: list[str]) -> onnx.ModelProto:
        results = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs]
        return helper.make_model(
            helper.make_graph(self.nodes, "model", inputs, results, self.constants),
            ir_version=9,
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)],
        )
