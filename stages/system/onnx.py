"""Open the small helper models."""

import os
from pathlib import Path
from typing import Any


def open_model(path: Path) -> Any:
    """Each call of it takes one thread, which costs the least CPU time. Several threads may call it at once."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.inter_op_num_threads = options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(os.fsdecode(path), options, providers=["CPUExecutionProvider"])
