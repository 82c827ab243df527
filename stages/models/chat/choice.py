"""Which summarizer the settings mean, and the memory that it needs."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from ....schemas.model import SMOLLM, WRITER
from ....schemas.settings import Settings
from ...store.locks import take_machine
from ..helpers import GGUF, PACKED, helper_path


def with_chosen_summarizer(settings: Settings) -> Settings:
    """Decides what `auto` means on this machine. It never starts a download."""
    if settings.summarizer != "auto":
        return settings
    if helper_path(WRITER, settings.models_dir, GGUF).exists():
        return settings.model_copy(update={"summarizer": "gguf", "summarizer_model": WRITER})
    has_smollm = helper_path(SMOLLM, settings.models_dir, PACKED).exists()
    return settings.model_copy(update={"summarizer": "smollm3" if has_smollm else "builtin"})


@contextmanager
def own_memory(settings: Settings) -> Iterator[None]:
    """Keeps runs waiting while a model of ours is used outside one, since both may not fit in memory."""
    with ExitStack() as held:
        if with_chosen_summarizer(settings).summarizer in ("gguf", "smollm3"):
            held.callback(take_machine(settings.home, True, lambda: None).release)
        yield
