"""Parakeet as it is installed. onnxruntime's wheels run it on the CPU of any machine."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from ....schemas.attempt import Decoding, Habits, WorkerSpec
from ....schemas.chunk import WINDOW_MS
from ....schemas.model import EngineName, Identity, Quantization
from ...models.speech import Model
from ...system.machine import MB
from ..provider import Abilities, Wishes
from ..sizing import Needs, can_fork

LANGUAGES = frozenset(
    {"bg", "cs", "da", "de", "el", "en", "es", "et", "fi", "fr", "hr", "hu", "it"}
    | {"lt", "lv", "mt", "nl", "pl", "pt", "ro", "ru", "sk", "sl", "sv", "uk"}
)
WORKING_BYTES = 350 * MB
# Where each worker needs its own weights, a few with several threads do about as much in less memory.
MOST_UNFORKED_WORKERS = 2


@dataclass(frozen=True)
class ParakeetBuild:
    identity = Identity(name="onnxruntime", build="wheel", backend="CPU")
    cure = "To use Whisper, add --model small."
    has_flash_attention = False

    def abilities(self, model: Model, flash_attention: bool) -> Abilities:
        return Abilities(
            window_ms=WINDOW_MS,  # It could take more, but Whisper must be able to hear its chunks again.
            languages=LANGUAGES,
            batch_size=1,
            aligns_words=True,
            may_write_timestamps=False,
            habits=Habits(token_limit=None, obeys_language=False, has_word_confidence=True),
        )

    def rungs(self, wishes: Wishes) -> Iterator[Decoding]:
        yield Decoding(prompt=wishes.prompt)

    def fitted(self, model: Model, prompt: str) -> str:
        return prompt

    def default_beam_size(self, language: str) -> int:
        return 1

    def needs(self, model: Model, beam_size: int) -> Needs:
        if can_fork("CPU"):
            return Needs(WORKING_BYTES, model.size, shares_weights=True, shares_only_with_one_thread=True)
        return Needs(WORKING_BYTES, model.size, shares_weights=False, most_workers=MOST_UNFORKED_WORKERS)

    def worker(self, model: Model, threads: int, flash_attention: bool) -> WorkerSpec:
        return WorkerSpec(
            recognizer=f"{__package__}.binding:ParakeetRecognizer",
            options={"model_path": str(model.path), "threads": threads},
            environment={"OPENBLAS_NUM_THREADS": "1"},
            forks=can_fork("CPU") and threads == 1,  # onnxruntime starts its threads as it loads.
        )


class Parakeet:
    name: EngineName = "onnxruntime"
    file_suffix = "-onnx.bin"

    def convert(self, safetensors: Path, target: Path, quantization: Quantization) -> None:
        from .convert import convert  # It imports slowly, and most runs don't need it.

        convert(safetensors, target)

    def is_multilingual(self, path: Path) -> bool:
        return True

    def builds(self) -> list[ParakeetBuild]:
        return [ParakeetBuild()]

    def versions(self) -> dict[str, str]:
        return {"onnxruntime": version("onnxruntime")}

    def fault(self) -> str | None:
        return None

    def advice(self) -> str | None:
        return None

    def timing_key(self) -> tuple[object, ...]:
        return (version("onnxruntime"),)
