"""A model in one file: its weights, then a zip archive with ONNX graphs that point at them, and any small files.

ONNX can't hold more than 2 GB itself, and onnxruntime would keep a second copy of weights that lie inside a graph.
"""

import zipfile
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import onnx
from onnx import TensorProto, helper

from ..store.files import read_member
from ..system.onnx import open_model
from .graph import Graph

# A multiple of every system's page size, so that the weights can be mapped.
ALIGNMENT = 65536


class PackedGraph(Graph):
    """Writes each matrix to the file as it goes, so that only one is in memory."""

    def __init__(self, file: BinaryIO) -> None:
        super().__init__()
        self._file = file

    def stored(self, values: np.ndarray) -> str:
        offset = self._file.seek(-self._file.tell() % ALIGNMENT, 1)
        self._file.write(np.ascontiguousarray(values).data)
        tensor = TensorProto(
            name=f"stored{offset}",
            dims=values.shape,
            data_type=helper.np_dtype_to_tensor_dtype(values.dtype),
            data_location=TensorProto.EXTERNAL,
        )
        tensor.external_data.add(key="offset", value=str(offset))
        tensor.external_data.add(key="length", value=str(values.nbytes))
        self.constants.append(tensor)
        return tensor.name


def append_members(file: BinaryIO, members: dict[str, bytes]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)  # Undated, so that the hash repeats.


def open_graph(path: Path, name: str, threads: int) -> Any:
    model, path = onnx.load_from_string(read_member(path, name)), path.resolve()
    for tensor in model.graph.initializer:
        if tensor.external_data:
            tensor.external_data.add(key="location", value=path.name)
    return open_model(model.SerializeToString(), threads, weights_folder=path.parent)
