"""Turn what --model names into the file that an engine loads. Once it is there, nothing touches the network."""

import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ...schemas.errors import UnavailableError, UsageError
from ...schemas.message import Message
from ...schemas.model import PARAKEET_REPOSITORY, SIZES, EngineName, ModelRecord, Quantization, size_named
from ...schemas.settings import Settings, full_path
from ..store.files import UNFINISHED, short_key, write_atomic
from ..store.identity import Fingerprints, hash_file
from ..store.locks import file_lock
from ..store.paths import NOT_HIDDEN
from ..store.records import read_if_sound, to_json
from ..text.printing import Say, printable
from .download import download_speech_model

REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


@dataclass(frozen=True)
class Model:
    name: str
    path: Path
    sha256: str
    multilingual: bool
    size: int
    engine: EngineName


class WeightsFormat(Protocol):
    name: EngineName
    file_suffix: str

    def convert(self, safetensors: Path, target: Path, quantization: Quantization) -> None:
        """The target's folder is scratch space."""
        ...

    def is_multilingual(self, path: Path) -> bool:
        """Raises for a file of another format."""
        ...


@dataclass(frozen=True)
class Origin:
    """Where weights come from: a file that the engine loads as it is, a folder of safetensors, or a repository."""

    name: str
    local: Path | None = None

    @property
    def is_file(self) -> bool:
        return self.local is not None and self.local.is_file()

    @property
    def is_parakeet(self) -> bool:
        """Any other model is taken for Whisper."""
        config = self.local and self.local / "config.json"
        return self.name == PARAKEET_REPOSITORY or bool(
            config and config.is_file() and b'"parakeet_tdt"' in config.read_bytes()
        )

    def quantization(self, settings: Settings) -> Quantization:
        return "q8_0" if self.is_parakeet else settings.quantization

    def stored_at(self, settings: Settings, stored_as: WeightsFormat) -> Path:
        if self.local and self.is_file:
            return self.local
        stem = self.name.replace("/", "--")
        if self.local:  # A folder's files may be replaced by newer weights.
            files = sorted(self.local.glob(f"{NOT_HIDDEN}.safetensors"))
            stamps = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
            stem = f"folder-{short_key(self.name, stamps)}"
        return settings.models_dir / f"{stem}.{self.quantization(settings)}{stored_as.file_suffix}"

    def needs_download(self, settings: Settings, stored_as: WeightsFormat) -> bool:
        return not (self.local or _record(self.stored_at(settings, stored_as)))


def find_origin(name: str) -> Origin:
    if size := size_named(name):
        return Origin(f"openai/whisper-{size}")
    if name.lower() in ("parakeet", PARAKEET_REPOSITORY):
        return Origin(PARAKEET_REPOSITORY)
    path = full_path(name)
    if path.exists():
        return Origin(printable(path), path)
    if REPOSITORY.fullmatch(name) and not name.endswith(".bin"):
        return Origin(name)
    raise UsageError(
        Message(
            "There is no model {}. Use auto, parakeet, a size ({}), a Hugging Face repository (owner/name), a"
            " folder of safetensors or a ggml file.",
            repr(name),
            ", ".join(SIZES[:7]),
        )
    )


def get_model(
    settings: Settings,
    stored_as: WeightsFormat,
    check_new: Callable[[Model], None],
    say: Say,
    also_as: Sequence[WeightsFormat] = (),
) -> Model:
    """Downloads and converts it if need be. check_new may raise, and then the new file is not kept.

    A download is converted to the other formats too, so that nobody has to wait for it twice.
    """
    origin = find_origin(settings.model)
    path = origin.stored_at(settings, stored_as)
    if not origin.is_file and not _record(path):
        with file_lock(path.with_suffix(".lock")):
            if not _record(path):
                _fetch(origin, settings, stored_as, also_as, check_new, say)
    return _unless_damaged(origin, stored_as, path, Fingerprints(settings.home).of(path).sha256)


def verified_model(settings: Settings, stored_as: WeightsFormat) -> Model:
    """The stored model, with every byte read: a failing disk changes content without changing stamps."""
    origin = find_origin(settings.model)
    path = origin.stored_at(settings, stored_as)
    if not origin.is_file and not _record(path):
        raise UnavailableError(
            Message("{} is not on this machine yet. Run `nightscribe models fetch {}`.", origin.name, origin.name)
        )
    return _unless_damaged(origin, stored_as, path, hash_file(path).sha256)


def _unless_damaged(origin: Origin, stored_as: WeightsFormat, path: Path, sha256: str) -> Model:
    record = None if origin.is_file else _record(path)
    if record and record.sha256 != sha256:
        raise UnavailableError(
            Message(
                "The model file {} is damaged: its hash has changed. Run `nightscribe models remove {}`, and the "
                "next run fetches it again.",
                path,
                origin.name,
            )
        )
    return _describe(origin, stored_as, path, sha256)


def stored_models(models_dir: Path) -> list[tuple[Path, ModelRecord]]:
    return [(path, record) for path in sorted(models_dir.glob("*.bin")) if (record := _record(path))]


def conversions(model: Model, settings: Settings) -> list[str]:
    """The hashes of the same weights, as each engine has them."""
    records = [record for _, record in stored_models(settings.models_dir)]
    return [each.sha256 for each in records if (each.source, each.quantization) == (model.name, settings.quantization)]


def remove_model(name: str, models_dir: Path) -> list[Path]:
    """Every quantisation of it, for every engine. Never a user's own file."""
    stored = stored_models(models_dir)
    source = name if any(record.source == name for _, record in stored) else find_origin(name).name
    removed = [path for path, record in stored if record.source == source]
    for path in removed:
        path.with_suffix(".json").unlink()
        path.unlink()
    return removed


def _record(path: Path) -> ModelRecord | None:
    """Written last: a model without one is not whole."""
    return read_if_sound(path.with_suffix(".json"), ModelRecord) if path.exists() else None


def _describe(origin: Origin, stored_as: WeightsFormat, path: Path, sha256: str) -> Model:
    return Model(origin.name, path, sha256, stored_as.is_multilingual(path), path.stat().st_size, stored_as.name)


def _fetch(
    origin: Origin,
    settings: Settings,
    stored_as: WeightsFormat,
    also_as: Sequence[WeightsFormat],
    check_new: Callable[[Model], None],
    say: Say,
) -> None:
    quantization = origin.quantization(settings)

    def convert(weights: WeightsFormat, check: Callable[[Model], None]) -> None:
        say(f"Converting {origin.name} to {quantization} for {weights.name}")
        path, converted = origin.stored_at(settings, weights), scratch / "converted.bin"
        path.with_suffix(".json").unlink(missing_ok=True)
        weights.convert(folder, converted, quantization)
        sha256 = hash_file(converted).sha256
        check(_describe(origin, weights, converted, sha256))
        converted.replace(path)
        record = ModelRecord(source=origin.name, quantization=quantization, sha256=sha256, engine=weights.name)
        write_atomic(path.with_suffix(".json"), to_json(record))

    # Kept after an interruption, so that finished files are not downloaded again.
    scratch = settings.models_dir / (UNFINISHED + origin.stored_at(settings, stored_as).stem)
    folder = origin.local or download_speech_model(origin.name, scratch, say)
    scratch.mkdir(parents=True, exist_ok=True)
    try:
        convert(stored_as, check_new)
        for other in also_as:
            if origin.needs_download(settings, other):
                convert(other, lambda _: None)
    except UsageError:
        shutil.rmtree(scratch)
        raise
    shutil.rmtree(scratch)
