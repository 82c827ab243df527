"""Download models from the Hugging Face hub. Files are asked for by name, since some mirrors can't list them."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import orjson

from ...schemas.errors import NightscribeError, UnavailableError, UsageError
from ...schemas.message import Message
from ...schemas.model import DOWNLOAD_SIZES
from ..store.prune import DAY_SECONDS
from ..system.machine import MB
from ..text.printing import Say

WEIGHTS, SHARD_INDEX = "model.safetensors", "model.safetensors.index.json"
REPORT_EVERY_SECONDS = 10
USUAL_QUANTIZATION = "q4_k_m"


class NotServedError(UsageError):
    """The hub answered, but did not hand the file over."""


def download_speech_model(repository: str, folder: Path, say: Say) -> Path:
    """Downloads a checkpoint in Transformers' format, and returns its folder."""
    try:
        with _reporting(repository, folder, say):
            _fetch(repository, "config.json", folder, is_first=True)
            _fetch_if_there(repository, "generation_config.json", folder)
            if not _fetch_if_there(repository, "vocab.json", folder):
                _fetch(repository, "tokenizer.json", folder)
            _fetch_weights(repository, folder)
    except UnavailableError as error:
        raise UnavailableError(
            Message("{} Then run it again, or give --model a local folder or file.", error)
        ) from error
    return folder


def download_file(repository: str, name: str | None, folder: Path, say: Say, suffix: str) -> Path:
    """Downloads one file. With no name, it takes the only one of that kind, or that in the usual quantization."""
    with _reporting(repository, folder, say):
        return _fetch(repository, name or _choose_file(repository, suffix), folder)


def download_files(repository: str, names: list[str], folder: Path, say: Say) -> list[Path]:
    with _reporting(repository, folder, say):
        return [_fetch(repository, name, folder) for name in names]


def download_checkpoint(repository: str, names: list[str], folder: Path, say: Say) -> None:
    """Downloads those files, and the weights."""
    with _reporting(repository, folder, say):
        for name in names:
            _fetch(repository, name, folder)
        _fetch_weights(repository, folder)


@contextmanager
def at_most_daily(name: str, mark: Path) -> Iterator[None]:
    """For a download that a run can do without. After a failure, it is not tried again for a day."""
    if mark.exists() and 0 <= time.time() - mark.stat().st_mtime < DAY_SECONDS:
        raise UnavailableError(Message("{} could not be downloaded earlier today.", name))
    try:
        yield
    except NightscribeError:
        with suppress(OSError):  # The models folder may be read-only.
            mark.touch()
        raise
    mark.unlink(missing_ok=True)


def _fetch_weights(repository: str, folder: Path) -> None:
    """Fetches the weights, which are one file, or several that an index names."""
    try:
        _fetch(repository, WEIGHTS, folder)
    except NotServedError as error:
        index = _fetch_if_there(repository, SHARD_INDEX, folder)
        if index is None:
            raise UsageError(f"{error} A model needs safetensors weights in Transformers' format.") from error
        for name in sorted(set(orjson.loads(index.read_bytes())["weight_map"].values())):
            _fetch(repository, Path(name).name, folder)


def _choose_file(repository: str, suffix: str) -> str:
    from huggingface_hub import list_repo_files

    cure = f"Name one as {repository}/FILE{suffix}."
    with _explained(repository, f"does not list the files of {repository}. {cure}"):
        names = [name for name in list_repo_files(repository) if name.endswith(suffix)]
    usual = [name for name in names if USUAL_QUANTIZATION in name.lower()] or names
    if len(usual) != 1:
        raise UsageError(f"{repository} has {len(names)} {suffix} files. {cure}")
    return usual[0]


def _fetch(repository: str, name: str, folder: Path, is_first: bool = False) -> Path:
    """Every model has the first file, so without it there is no such model."""
    from huggingface_hub import hf_hub_download

    missing = f"model {repository!r}" if is_first else f"file {name} in {repository}"
    with _explained(repository, f"has no {missing}. Check the name."):
        return Path(hf_hub_download(repository, name, local_dir=folder))


def _fetch_if_there(repository: str, name: str, folder: Path) -> Path | None:
    with suppress(NotServedError):
        return _fetch(repository, name, folder)
    return None


@contextmanager
def _explained(repository: str, if_not_found: str) -> Iterator[None]:
    """Turns the errors of the hub's client, and of its HTTP library, into ours."""
    try:
        yield
    except Exception as error:
        if isinstance(error, OSError) and error.errno:  # The disk's fault, not the hub's.
            raise
        raise _explain(error, repository, if_not_found) from error


def _explain(error: Exception, repository: str, if_not_found: str) -> NightscribeError:
    from huggingface_hub.errors import GatedRepoError, HfHubHTTPError, RepositoryNotFoundError

    answer = next((each for each in (error, error.__cause__) if isinstance(each, HfHubHTTPError)), None)
    status = answer.response.status_code if answer else None
    if isinstance(answer, GatedRepoError):
        return NotServedError(Message("{} is gated. Accept its terms on huggingface.co, and set HF_TOKEN.", repository))
    if isinstance(answer, RepositoryNotFoundError):
        return NotServedError(
            Message(
                "{} has no model {} that you may read. Check the name; for a private one, set HF_TOKEN.",
                _host(),
                repr(repository),
            )
        )
    if status == 404:
        return NotServedError(f"{_host()} {if_not_found}")
    if status in (401, 403):
        return NotServedError(
            Message("{} refuses {} (HTTP {}). Check HF_TOKEN and any proxy.", _host(), repository, status)
        )
    cause = f"HTTP {status}" if status else type(error).__name__
    return UnavailableError(Message("Can't download {} ({}). Check the connection.", repository, cause))


def _host() -> str:
    """HF_ENDPOINT may name a mirror."""
    from huggingface_hub.constants import ENDPOINT

    return ENDPOINT.rpartition("//")[2].rpartition("@")[2]


@contextmanager
def _reporting(repository: str, folder: Path, say: Say) -> Iterator[None]:
    """Tells the user of the download, and from time to time how far it is."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub.utils.tqdm import disable_progress_bars

    size = f"{DOWNLOAD_SIZES[repository]}, " if repository in DOWNLOAD_SIZES else ""
    say(f"Downloading {repository} from {_host()} ({size}once)")
    disable_progress_bars()  # The hub draws three at once, and leaves them in pieces on the screen.
    is_over = threading.Event()
    threading.Thread(target=_report_size, args=[folder, say, is_over], daemon=True).start()
    try:
        yield
    finally:
        is_over.set()


def _report_size(folder: Path, say: Say, is_over: threading.Event) -> None:
    while not is_over.wait(REPORT_EVERY_SECONDS):
        with suppress(FileNotFoundError):  # A finished file is renamed.
            say(f"  {sum(path.stat().st_blocks * 512 for path in folder.rglob('*')) // MB} MB so far")
