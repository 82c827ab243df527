"""CTranslate2 as it is installed. Its one wheel serves the CPU and NVIDIA's cards."""

import ctypes.util
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from ....schemas.attempt import Decoding, WorkerSpec
from ....schemas.model import Backend, EngineName, Identity, Quantization
from ....schemas.settings import Settings
from ...models.speech import Model
from ...system.machine import MB, ask_card, free_gpu_memory
from ..provider import USE_THE_CARD, Abilities, Wishes
from ..sizing import CUDA_CONTEXT_BYTES, Needs
from ..whisper.rungs import whisper_abilities, whisper_rungs
from ..whisper.shape import Shape
from ..whisper.tokens import TOKEN_LIMIT, fitted
from .bundle import read_shape, read_token_ids

# A larger batch gains little, and after a crash each of its chunks is done alone.
LARGEST_BATCH: dict[Backend, int] = {"CUDA": 32, "CPU": 4}
CPU_BATCH_BYTES = 800 * MB
# Freed memory that the engine keeps. Without it, a third of the encoder's time goes to page faults.
CACHE_MB = 400
# The wheel holds no finished code for cards from the H100 on. Their driver compiles it, and must know CUDA 12.8.
FIRST_UNCOMPILED_CARD, OLDEST_COMPILING_DRIVER = 9.0, 570


@dataclass(frozen=True)
class CTranslate2Build:
    backend: Backend
    quantization: Quantization
    has_flash_attention = False

    @property
    def identity(self) -> Identity:
        return Identity(name="ctranslate2", build="wheel", backend=self.backend)

    @property
    def cure(self) -> str:
        if self.backend == "CPU":
            return 'To use the other engine, set engine = "whisper.cpp".'
        first = (driver_advice() or "Check its driver.") if has_cublas() else USE_THE_CARD
        return f"{first} To use the CPU, set gpu = false."

    def abilities(self, model: Model, flash_attention: bool) -> Abilities:
        shape, room = read_shape(model.path), CPU_BATCH_BYTES
        if self.backend == "CUDA":
            room = (free_gpu_memory() or 0) - CUDA_CONTEXT_BYTES - model.size
        batch_size = max(1, min(room // chunk_bytes(shape, 1), LARGEST_BATCH[self.backend]))
        return whisper_abilities(shape, aligns_words=True, batch_size=batch_size)

    def rungs(self, wishes: Wishes) -> Iterator[Decoding]:
        return whisper_rungs(wishes)

    def fitted(self, model: Model, prompt: str) -> str:
        return fitted(prompt, lambda: read_token_ids(model.path))

    def default_beam_size(self, language: str) -> int:
        return 1

    def needs(self, model: Model, beam_size: int) -> Needs:
        shape = read_shape(model.path)
        if self.backend == "CUDA":  # The batch takes what is left.
            return Needs(chunk_bytes(shape, beam_size), model.size, shares_weights=False, most_workers=1)
        others = (self.abilities(model, False).batch_size - 1) * chunk_bytes(shape, 1)
        # It starts threads as it loads, so it can't be forked. On a CPU it widens 16-bit floats to 32.
        weights = model.size * (2 if self.quantization == "f16" else 1)
        return Needs(CACHE_MB * MB + chunk_bytes(shape, beam_size) + others, weights, shares_weights=False)

    def worker(self, model: Model, threads: int, flash_attention: bool) -> WorkerSpec:
        environment = {"OPENBLAS_NUM_THREADS": "1", "CT2_CPU_ALLOCATOR_CACHE_MB": str(CACHE_MB)}
        if self.backend == "CUDA" and (folders := extra_libraries()):
            environment["LD_LIBRARY_PATH"] = ":".join(filter(None, [*folders, os.environ.get("LD_LIBRARY_PATH")]))
        return WorkerSpec(
            recognizer=f"{__package__}.binding:CTranslate2Recognizer",
            options={"model_path": str(model.path), "threads": threads, "use_gpu": self.backend == "CUDA"},
            environment=environment,
            forks=False,
        )


class CTranslate2:
    name: EngineName = "ctranslate2"
    file_suffix = "-ct2.bin"

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def convert(self, safetensors: Path, target: Path, quantization: Quantization) -> None:
        from .convert import convert  # It imports slowly, and most runs don't need it.

        convert(safetensors, target, quantization)

    def is_multilingual(self, path: Path) -> bool:
        return read_shape(path).multilingual

    def builds(self) -> list[CTranslate2Build]:
        has_card = self._settings.gpu and free_gpu_memory() is not None
        backends: list[Backend] = ["CUDA", "CPU"] if has_card else ["CPU"]
        return [CTranslate2Build(backend, self._settings.quantization) for backend in backends]

    def versions(self) -> dict[str, str]:
        return {"ctranslate2": version("ctranslate2")}

    def fault(self) -> str | None:
        return None

    def advice(self) -> str | None:
        if self.builds()[0].backend == "CUDA" and not has_cublas():
            return f"An NVIDIA card is unused. {USE_THE_CARD}"
        return driver_advice() if self.builds()[0].backend == "CUDA" else None

    def timing_key(self) -> tuple[object, ...]:
        return version("ctranslate2"), self.builds()[0].backend


def chunk_bytes(shape: Shape, beam_size: int) -> int:
    """The encoder's attention scores or the decoder's caches, whichever is more, and alignment's scores."""
    scores = shape.audio_heads * shape.audio_context**2
    caches = 2 * shape.text_layers * shape.text_width * (shape.audio_context + shape.text_context * beam_size)
    return 4 * (max(scores, caches) + TOKEN_LIMIT * shape.vocabulary)


def extra_libraries() -> list[str]:
    """Where the extra `cuda` puts cuBLAS."""
    return [str(folder) for root in sys.path if (folder := Path(root, "nvidia/cublas/lib")).is_dir()]


def driver_advice() -> str | None:
    card, driver = ask_card("compute_cap"), ask_card("driver_version")
    if card and driver and card >= FIRST_UNCOMPILED_CARD and driver < OLDEST_COMPILING_DRIVER:
        return f"This NVIDIA card needs driver {OLDEST_COMPILING_DRIVER} or later, and has {driver:.0f}. Upgrade it."
    return None


def has_cublas() -> bool:
    return bool(extra_libraries()) or ctypes.util.find_library("cublas") == "libcublas.so.12"
