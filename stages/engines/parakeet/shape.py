"""Parakeet's sizes, and the parts of its converted file."""

from ....schemas.chunk import WINDOW_MS

ENCODER, PREDICTOR, JOINT = "encoder.onnx", "predictor.onnx", "joint.onnx"
CONFIG, TOKENIZER, FILTERS = "config.json", "tokenizer.json", "mel.npy"
FFT_SIZE, FRAME_MS = 512, 80
MOST_FRAMES = WINDOW_MS // FRAME_MS
