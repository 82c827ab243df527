"""Fetch models from the Hugging Face hub."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import ModuleType

from ...schemas.errors import UnavailableError, UsageError
from ..system.machine import MB
from ..text.printing import Say

FILES = [
    "config.json",
    "generation_config.json",
    "vocab.json",
    "tokenizer.json",
    "model.safetensors",
    "model.safetensors.index.json",
    "model-*-of-*.safetensors",
]
REPORT_EVERY_SECONDS = 10
USUAL_QUANTIZATION = "q4_k_m"


def download(repository: str, folder: Path, say: Say) -> Path:
    """A Whisper checkpoint."""
    try:
        with _hub(repository, folder, say) as hub:
            hub.snapshot_download(repository, local_dir=folder, allow_patterns=FILES)
    except UnavailableError as error:
        cure = "Then run it again, or give --model a local folder or file."
        raise UnavailableError(f"{error} {cure}") from error
    if not any(folder.glob("*.safetensors")):
        raise UsageError(f"{repository} has no safetensors weights. Choose a Whisper model in Transformers' format.")
    return folder


def download_file(repository: str, name: str | None, folder: Path, say: Say, suffix: str) -> Path:
    """With no name, the repository's only file of that kind, or the one in the usual quantization."""
    with _hub(repository, folder, say) as hub:
        names = [name] if name else [each for each in hub.list_repo_files(repository) if each.endswith(suffix)]
        usual = [each for each in names if USUAL_QUANTIZATION in each.lower()] or names
        if len(usual) == 1:
            return Path(hub.hf_hub_download(repository, usual[0], local_dir=folder))
    raise UsageError(f"{repository} has {len(names)} {suffix} files. Name one as {repository}/FILE{suffix}.")


def download_files(repository: str, names: list[str], folder: Path, say: Say) -> list[Path]:
    with _hub(repository, folder, say) as hub:
        return [Path(hub.hf_hub_download(repository, name, local_dir=folder)) for name in names]


@contextmanager
def _hub(repository: str, folder: Path, say: Say) -> Iterator[ModuleType]:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub
    from huggingface_hub.utils.tqdm import disable_progress_bars

    say(f"Downloading {repository} from huggingface.co (once)")
    disable_progress_bars()  # The hub draws three at once, and leaves them in pieces on the screen.
    is_over = threading.Event()
    threading.Thread(target=_report_size, args=[folder, say, is_over], daemon=True).start()
    try:
        yield huggingface_hub
    except Exception as error:  # The hub's client raises its own errors and those of its HTTP library.
        if isinstance(error, OSError) and error.errno:
            raise
        causes = (error, error.__cause__)
        if {getattr(getattr(cause, "response", None), "status_code", None) for cause in causes} & {401, 403, 404}:
            raise UsageError(
                f"huggingface.co has no model {repository!r} that you may read. Check the name; "
                "for a gated model, set HF_TOKEN."
            ) from error
        raise UnavailableError(
            f"Can't download {repository} ({type(error).__name__}). Check the connection."
        ) from error
    finally:
        is_over.set()


def _report_size(folder: Path, say: Say, is_over: threading.Event) -> None:
    while not is_over.wait(REPORT_EVERY_SECONDS):
        with suppress(FileNotFoundError):  # A finished file is renamed.
            say(f"  {sum(path.stat().st_blocks * 512 for path in folder.rglob('*')) // MB} MB so far")
