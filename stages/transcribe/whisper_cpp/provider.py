"""whisper.cpp as it is installed: the wheel, and the tuned build if there is one."""

import os
import platform
import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import BinaryIO

from ....schemas.attempt import WorkerSpec
from ....schemas.language import CHINESE
from ....schemas.model import Backend, Identity, Quantization
from ....schemas.settings import Settings
from ...system.machine import MB, free_gpu_memory, is_emulated
from ...text.printing import Say
from ...weights.models import Model
from ..provider import Abilities, Build
from ..sizing import can_fork
from .build import SOURCE, build_folder, find_build, make_build, why_no_build
from .ggml import count_tokens, read_header, read_vocabulary

TOKEN_LIMIT, PROMPT_TOKENS = 220, 223
# In the one published test on Metal, greedy decoding was slower than this.
METAL_BEAM_SIZE = 5
# Chinese has many words that sound alike, and only what follows tells them apart. English gains nothing.
CHINESE_BEAM_SIZE = 2


@dataclass(frozen=True)
class WhisperCppBuild:
    backend: Backend
    folder: Path | None = None
    """Of the tuned build; None for the installed wheel."""
    is_patched: bool = False

    @property
    def identity(self) -> Identity:
        return Identity(name="whisper.cpp", build="tuned" if self.folder else "wheel", backend=self.backend)

    @property
    def cure(self) -> str:
        rebuild = ["Run `nightscribe tune --build --force`."] * bool(self.folder)
        return " ".join(rebuild + ["To use the CPU, set gpu = false."] * (self.backend != "CPU"))

    def abilities(self, model: Model, flash_attention: bool) -> Abilities:
        languages = read_header(model.path).languages
        return Abilities(aligns_words=not flash_attention, token_limit=TOKEN_LIMIT, languages=languages, batch_size=1)

    def prompt_fits(self, model: Model, prompt: str) -> bool:
        return (
            len(prompt.encode()) <= PROMPT_TOKENS or count_tokens(prompt, read_vocabulary(model.path)) <= PROMPT_TOKENS
        )

    def default_beam_size(self, backend: Backend, language: str) -> int:
        if backend == "Metal":
            return METAL_BEAM_SIZE
        return CHINESE_BEAM_SIZE if self.is_patched and language in CHINESE else 1

    def working_bytes(self, model: Model) -> int:
        """Attention scores grow with heads, the cross-attention cache with layers and width."""
        header = read_header(model.path)
        return 80 * MB + 14 * MB * header.audio_heads + 9000 * header.text_layers * header.text_width

    def worker(self, model: Model, threads: int, flash_attention: bool) -> WorkerSpec:
        # OpenBLAS must start no threads before the fork. Unpatched, word alignment asks OpenMP for four.
        limits = {"OPENBLAS_NUM_THREADS": "1"} | ({} if self.is_patched else {"OMP_THREAD_LIMIT": str(threads)})
        sharing = {"OMP_WAIT_POLICY": "passive", "OPENBLAS_THREAD_TIMEOUT": "4"} if self.folder else {}
        # Each token reads all the decoder's weights, which is quicker from huge pages.
        limits["GLIBC_TUNABLES"] = ":".join(filter(None, ["glibc.malloc.hugetlb=1", os.environ.get("GLIBC_TUNABLES")]))
        return WorkerSpec(
            recognizer=f"{__package__}.binding:WhisperCppRecognizer",
            options={
                "model_path": str(model.path),
                "build_folder": self.folder and str(self.folder),
                "threads": threads,
                "use_gpu": self.backend != "CPU",
                "flash_attention": flash_attention,
                "is_patched": self.is_patched,
            },
            environment=limits | sharing,
            forks=can_fork(self.backend),
        )


class WhisperCpp:
    def __init__(self, settings: Settings) -> None:
        self._may_use_gpu, self._models_dir = settings.gpu, settings.models_dir
        self._folder, self._built = build_folder(settings.models_dir), find_build(settings.models_dir)

    def convert(self, safetensors: Path, target: BinaryIO, quantization: Quantization) -> None:
        from .convert import convert  # It imports slowly, and most runs don't need it.

        convert(safetensors, target, quantization)

    def is_multilingual(self, path: Path) -> bool:
        return read_header(path).multilingual

    def builds(self) -> list[WhisperCppBuild]:
        found = [WhisperCppBuild(self._built.backend, self._folder, self._built.has_speedups)] if self._built else []
        found += [WhisperCppBuild(wheel_backend()), WhisperCppBuild("CPU")]
        return [each for each in dict.fromkeys(found) if self._may_use_gpu or each.backend == "CPU"]

    def versions(self) -> dict[str, str]:
        return {"pywhispercpp": version("pywhispercpp")}

    def fault(self) -> str | None:
        if f"pywhispercpp=={version('pywhispercpp')}" != SOURCE:
            return f"pywhispercpp is {version('pywhispercpp')}. Reinstall nightscribe, which needs {SOURCE}."
        return None

    def advice(self) -> str | None:
        if is_emulated():
            return "This Python is for Intel Macs, so Metal is unused. Reinstall with an arm64 Python."
        if self._may_use_gpu and self.builds()[0].backend == "CPU" and free_gpu_memory():
            return "An NVIDIA card is unused. With nvcc on PATH, run `nightscribe tune --build --force`."
        if not self._built and sys.platform == "linux":
            cure = why_no_build() or "`nightscribe tune --build` compiles a faster one."
            return f"The installed wheel runs, on the CPU. {cure}"
        return None

    def lacks_tuned_build(self) -> bool:
        return not (self._built or why_no_build())

    def tuned_build(self, afresh: bool, check: Callable[[Build], None], say: Say) -> Path:
        if afresh or not self._built:
            make_build(
                self._models_dir,
                lambda folder, record: check(WhisperCppBuild(record.backend, folder, record.has_speedups)),
                say,
            )
        return self._folder

    def timing_key(self) -> tuple[object, ...]:
        return self._folder.name, self._built


def wheel_backend() -> Backend:
    return "Metal" if (sys.platform, platform.machine()) == ("darwin", "arm64") else "CPU"
