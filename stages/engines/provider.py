"""What a speech engine must offer. Each has a subpackage, and only choice.py names one."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Protocol

from ...schemas.attempt import WorkerSpec
from ...schemas.model import Backend, Identity
from ..models.speech import Model, WeightsFormat
from .sizing import Needs

USE_THE_CARD = "Install nightscribe with its extra `cuda`, as in `pip install '.[cuda]'`."


@dataclass(frozen=True)
class Abilities:
    aligns_words: bool
    """Otherwise word times are estimated from timestamp tokens."""
    token_limit: int
    languages: frozenset[str]
    """Those that the model has a token for."""
    batch_size: int
    """The most chunks that a worker takes at once."""


class Build(Protocol):
    """One way to run an engine on this machine. Asking it anything loads nothing."""

    @property
    def identity(self) -> Identity: ...

    @property
    def cure(self) -> str:
        """What to try when it misbehaves."""
        ...

    @property
    def has_flash_attention(self) -> bool: ...

    def abilities(self, model: Model, flash_attention: bool) -> Abilities: ...

    def vocabulary(self, model: Model) -> Container[bytes]: ...

    def default_beam_size(self, backend: Backend, language: str) -> int: ...

    def needs(self, model: Model, beam_size: int) -> Needs: ...

    def worker(self, model: Model, threads: int, flash_attention: bool) -> WorkerSpec: ...


class Provider(WeightsFormat, Protocol):
    """An engine as it is installed."""

    def builds(self) -> Sequence[Build]:
        """The builds that the settings allow, best first. The last is the plain installation on the CPU."""
        ...

    def versions(self) -> dict[str, str]: ...

    def fault(self) -> str | None:
        """What is wrong with the installation, and its cure."""
        ...

    def advice(self) -> str | None:
        """What would make it faster here."""
        ...

    def timing_key(self) -> tuple[object, ...]:
        """Changes when timings of this engine no longer hold."""
        ...
