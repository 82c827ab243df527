"""Models and engines, and the records kept beside a converted model and a tuned build."""

import re
from typing import Literal

from .base import Record

SIZES = (
    *("tiny", "base", "small", "medium", "large-v2", "large-v3", "large-v3-turbo"),
    *("tiny.en", "base.en", "small.en", "medium.en"),
)
SIZE_ALIASES = {"large": "large-v3", "turbo": "large-v3-turbo"}
Quantization = Literal["q8_0", "f16", "q4_0"]
Backend = Literal["CPU", "Metal", "CUDA"]
WhisperEngine = Literal["whisper.cpp", "ctranslate2"]
EngineName = WhisperEngine | Literal["onnxruntime"]
AUTO = "auto"
PARAKEET_REPOSITORY = "nvidia/parakeet-tdt-0.6b-v3"
DOWNLOAD_SIZES = {
    PARAKEET_REPOSITORY: "2.5 GB",
    "openai/whisper-tiny": "0.2 GB",
    "openai/whisper-base": "0.3 GB",
    "openai/whisper-small": "1.0 GB",
    "openai/whisper-large-v3-turbo": "1.6 GB",
}


def size_named(name: str) -> str | None:
    size = SIZE_ALIASES.get(name.lower(), name.lower())
    return size if size in SIZES else None


class Identity(Record):
    """What makes the text, apart from the weights."""

    name: str
    build: Literal["tuned", "wheel"]
    backend: Backend

    def __str__(self) -> str:
        return f"{'tuned build' if self.build == 'tuned' else 'installed wheel'} of {self.name} ({self.backend})"


class ModelRecord(Record):
    format_version: Literal[1] = 1
    source: str
    quantization: Quantization
    sha256: str
    engine: EngineName = "whisper.cpp"


class HelperRecord(Record):
    format_version: Literal[1] = 1
    source: str
    sha256: str


ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
RERANKER = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
WRITER, WRITER_SIZE = "Qwen/Qwen3-4B-GGUF/Qwen3-4B-Q4_K_M.gguf", "2.5 GB"
"""The language model that we recommend."""
SMOLLM, SMOLLM_SIZE = "HuggingFaceTB/SmolLM3-3B", "6.2 GB"
"""The language model that we measured. It is kept in half of that size."""


def on_the_hub(name: str, suffix: str) -> tuple[str, str | None] | None:
    """The repository, and the file's path in it if the name gives one. None for the name of a local file."""
    ending = re.escape(suffix)
    found = re.fullmatch(rf"(\w[\w.-]*/\w[\w.-]*)(?:/(\w[\w./-]*{ending})|(?<!{ending}))", name, re.ASCII)
    return (found[1], found[2]) if found else None


class BuildRecord(Record):
    format_version: Literal[1] = 1
    backend: Backend
    has_speedups: bool
    cmake_options: list[str]


class Tuning(Record):
    """Stands in for the settings of the same names where they are unset."""

    format_version: Literal[1] = 1
    engine: EngineName | None = None
    workers: int | None = None
    threads: int | None = None
    flash_attention: bool = False
    beam_sizes: dict[str, int] = {}
    """By language, since what a narrow beam costs depends on it."""
    beam_size: int | None = None
    """For all other languages."""


class Speed(Record):
    """How fast this machine is expected to run large-v3-turbo. It is kept only if that is fast enough."""

    format_version: Literal[1] = 1
    times_real_time: float
