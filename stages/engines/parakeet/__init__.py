"""NVIDIA's Parakeet on onnxruntime: a FastConformer encoder with a token-and-duration transducer."""
