"""Open the helper models."""

import os
from pathlib import Path
from typing import Any


def runtime() -> Any:
    """Imports onnxruntime, with its telemetry off."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def open_model(model: Path | bytes, threads: int = 1, weights_folder: Path | None = None) -> Any:
    """One thread for each call costs the least CPU time. Several threads may call a model at once."""
    options = runtime().SessionOptions()
    options.inter_op_num_threads, options.intra_op_num_threads = 1, threads
    options.log_severity_level = 4
    if weights_folder:
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", str(weights_folder))
    source = model if isinstance(model, bytes) else os.fsdecode(model)
    return runtime().InferenceSession(source, options, providers=["CPUExecutionProvider"])
