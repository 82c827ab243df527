"""whisper.cpp as it is installed: the wheel, and the tuned build if there is one."""

import os
import platform
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from ....schemas.attempt import Decoding, WorkerSpec
from ....schemas.language import CHINESE
from ....schemas.model import Backend, EngineName, Identity, Quantization
from ....schemas.settings import Settings
from ...models.speech import Model
from ...system.machine import MB, free_gpu_memory, is_emulated
from ...text.printing import Say
from ..provider import USE_THE_CARD, Abilities, Build, Wishes
from ..sizing import Needs, can_fork
from ..whisper.rungs import whisper_abilities, whisper_rungs
from ..whisper.tokens import fitted
from .build import SOURCE, build_folder, find_build, make_build, why_no_build
from .ggml import read_header, read_vocabulary

# Workers share one GPU. Metal's figure follows the one published test.
MOST_WORKERS: dict[Backend, int] = {"CUDA": 8, "Metal": 2}
# Chinese has many words that sound alike, and only what follows tells them apart. English gains nothing.
CHINESE_BEAM_SIZE = 2
# Keys and values of 512 tokens in f16.
TOKEN_CACHE_BYTES = 2 * 512 * 2


@dataclass(frozen=True)
class WhisperCppBuild:
    backend: Backend
    folder: Path | None = None
    """Of the tuned build; None for the installed wheel."""
    is_patched: bool = False
    has_flash_attention = True

    @property
    def identity(self) -> Identity:
        return Identity(name="whisper.cpp", build="tuned" if self.folder else "wheel", backend=self.backend)

    @property
    def cure(self) -> str:
        rebuild = "Run `nightscribe tune --build --force`." if self.folder else ""
        return rebuild if self.backend == "CPU" else f"{rebuild} To use the CPU, set gpu = false.".lstrip()

    def abilities(self, model: Model, flash_attention: bool) -> Abilities:
        return whisper_abilities(read_header(model.path), aligns_words=not flash_attention, batch_size=1)

    def rungs(self, wishes: Wishes) -> Iterator[Decoding]:
        return whisper_rungs(wishes)

    def fitted(self, model: Model, prompt: str) -> str:
        return fitted(prompt, lambda: read_vocabulary(model.path))

    def default_beam_size(self, language: str) -> int:
        return CHINESE_BEAM_SIZE if self.is_patched and language in CHINESE else 1

    def needs(self, model: Model, beam_size: int) -> Needs:
        """Attention scores grow with heads, and the decoder's caches with layers and width."""
        header = read_header(model.path)
        # Beams take two more caches than their number.
        caches = 9000 + (TOKEN_CACHE_BYTES * (beam_size + 1) if beam_size > 1 else 0)
        working = 80 * MB + 14 * MB * header.audio_heads + caches * header.text_layers * header.text_width
        return Needs(working, model.size, can_fork(self.backend), MOST_WORKERS.get(self.backend))

    def worker(self, model: Model, threads: int, flash_attention: bool) -> WorkerSpec:
        # OpenBLAS must start no threads before the fork. Unpatched, word alignment asks OpenMP for four.
        limits = {"OPENBLAS_NUM_THREADS": "1"} | ({} if self.is_patched else {"OMP_THREAD_LIMIT": str(threads)})
        sharing = {"OMP_WAIT_POLICY": "passive", "OPENBLAS_THREAD_TIMEOUT": "4"} if self.folder else {}
        # Each token reads all the decoder's weights, which is quicker from huge pages.
        limits["GLIBC_TUNABLES"] = ":".join(filter(None, ["glibc.malloc.hugetlb=1", os.environ.get("GLIBC_TUNABLES")]))
        if self.backend == "CPU":  # ggml starts Metal as it loads, even when it is told to use no GPU.
            limits["GGML_METAL_DEVICES"] = "0"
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
    name: EngineName = "whisper.cpp"
    file_suffix = ".bin"

    def __init__(self, settings: Settings) -> None:
        self._may_use_gpu, self._models_dir = settings.gpu, settings.models_dir
        backends: list[Backend] = ["CUDA", "CPU"] if settings.gpu else ["CPU"]
        self._tuned = [
            WhisperCppBuild(backend, build_folder(settings.models_dir, backend), record.has_speedups)
            for backend in backends
            if (record := find_build(settings.models_dir, backend))
        ]

    def convert(self, safetensors: Path, target: Path, quantization: Quantization) -> None:
        from .convert import convert  # It imports slowly, and most runs don't need it.

        convert(safetensors, target, quantization)

    def is_multilingual(self, path: Path) -> bool:
        return read_header(path).multilingual

    def builds(self) -> list[WhisperCppBuild]:
        found = [*self._tuned, WhisperCppBuild(wheel_backend()), WhisperCppBuild("CPU")]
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
            return f"An NVIDIA card is unused. {USE_THE_CARD} Or, with nvcc on PATH, run `nightscribe tune --build`."
        return why_no_build() if not self._tuned and sys.platform == "linux" else None

    def lacks_tuned_build(self) -> bool:
        return not (self._tuned or why_no_build())

    def tuned_build(self, afresh: bool, check: Callable[[Build], None], say: Say) -> Path:
        has_card = self._may_use_gpu and free_gpu_memory()
        backend: Backend = "CUDA" if has_card and shutil.which("nvcc") else "CPU"
        if has_card and backend == "CPU":
            say("There is an NVIDIA card but no nvcc on PATH, so this build is for the CPU")
        if afresh or not find_build(self._models_dir, backend):
            make_build(
                self._models_dir,
                backend,
                lambda folder, record: check(WhisperCppBuild(record.backend, folder, record.has_speedups)),
                say,
            )
        return build_folder(self._models_dir, backend)

    def timing_key(self) -> tuple[object, ...]:
        return tuple((each.folder and each.folder.name, each.backend) for each in self.builds()[:1])


def wheel_backend() -> Backend:
    return "Metal" if (sys.platform, platform.machine()) == ("darwin", "arm64") else "CPU"
