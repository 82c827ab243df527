"""Read a safetensors file one tensor at a time, so that a checkpoint of 6 GB needs little memory."""

from pathlib import Path

import numpy as np
import orjson
import safetensors


def tensor_names(path: Path) -> list[str]:
    with safetensors.safe_open(path, framework="numpy") as file:
        return list(file.keys())


def read_tensor(path: Path, name: str) -> np.ndarray:
    """As float32. It opens the file anew, since all that was read through one mapping would stay in memory."""
    with safetensors.safe_open(path, framework="numpy") as file:
        if file.get_slice(name).get_dtype() != "BF16":
            return file.get_tensor(name).astype(np.float32, copy=False)
    return _read_bfloat16(path, name)


def _read_bfloat16(path: Path, name: str) -> np.ndarray:
    """numpy has no bfloat16, so safetensors can't return one. It is the upper half of a float32."""
    with path.open("rb") as file:
        entry = orjson.loads(file.read(int.from_bytes(file.read(8), "little")))[name]
        start, end = entry["data_offsets"]
        file.seek(start, 1)
        bits = np.frombuffer(file.read(end - start), "<u2").astype(np.uint32)
    bits <<= 16
    return bits.view(np.float32).reshape(entry["shape"])
