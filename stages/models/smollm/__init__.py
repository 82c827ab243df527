"""SmolLM3, the writer that runs on onnxruntime: its conversion, and the loop that makes it answer."""
