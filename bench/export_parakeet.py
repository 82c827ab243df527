"""Parakeet as its users put it on onnxruntime: exported from torch, and quantized with the library's own call.

parakeet.py runs this in an environment of its own, since it needs torch. Usage: export_parakeet.py FOLDER
"""

import sys
import tempfile
from pathlib import Path

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from transformers import ParakeetForTDT


class Encoder(torch.nn.Module):
    def __init__(self, model: ParakeetForTDT) -> None:
        super().__init__()
        self.model = model

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return self.model.encoder_projector(self.model.encoder(features).last_hidden_state)


class Step(torch.nn.Module):
    def __init__(self, model: ParakeetForTDT) -> None:
        super().__init__()
        self.decoder, self.joint = model.decoder, model.joint

    def forward(self, frame: torch.Tensor, token: torch.Tensor, *memory: torch.Tensor) -> tuple[torch.Tensor, ...]:
        states, memory = self.decoder.lstm(self.decoder.embedding(token), memory)
        return self.joint.head(torch.relu(frame + self.decoder.decoder_projector(states))), *memory


def export(network: torch.nn.Module, inputs: dict[str, torch.Tensor], target: Path, **options: object) -> None:
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        whole = f"{folder}/whole.onnx"  # Over 2 GB, torch takes no Path.
        torch.onnx.export(network, tuple(inputs.values()), whole, input_names=list(inputs), dynamo=False, **options)
        # Convolutions are slower in 8 bits than in floats, so they stay as they are.
        quantize_dynamic(
            whole, target, ["MatMul", "LSTM"], per_channel=True, reduce_range=True, weight_type=QuantType.QInt8
        )


def main() -> None:
    folder = Path(sys.argv[1])
    model = ParakeetForTDT.from_pretrained("nvidia/parakeet-tdt-0.6b-v3", attn_implementation="eager").eval()
    memory = {name: torch.zeros(2, 1, 640) for name in ("hidden", "cell")}
    export(Step(model), {"frame": torch.zeros(1, 1, 640), "token": torch.tensor([[0]]), **memory}, folder / "step.onnx")
    export(
        Encoder(model), {"features": torch.zeros(1, 200, 128)}, folder / "encoder.onnx", dynamic_axes={"features": [1]}
    )


if __name__ == "__main__":
    main()
