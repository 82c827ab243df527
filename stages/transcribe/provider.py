"""What a speech engine must offer. Each has a subpackage, and only start.py names one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ...schemas.attempt import WorkerSpec
from ...schemas.model import Backend, Identity
from ..text.printing import Say
from ..weights.models import Model, WeightsFormat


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

    def abilities(self, model: Model, flash_attention: bool) -> Abilities: ...

    def prompt_fits(self, model: Model, prompt: str) -> bool:
        """Otherwise the engine drops its start, without saying so."""
        ...

    def default_beam_size(self, backend: Backend, language: str) -> int: ...

    def working_bytes(self, model: Model, beam_size: int) -> int:
        """A worker's own memory, without the weights."""
        ...

    def worker(self, model: Model, threads: int, flash_attention: bool) -> WorkerSpec: ...


class Provider(WeightsFormat, Protocol):
    """An engine as it is installed."""

    def builds(self) -> Sequence[Build]:
        """Those that the settings allow, best first. The last is the plain installation on the CPU."""
        ...

    def versions(self) -> dict[str, str]: ...

    def fault(self) -> str | None:
        """What is wrong with the installation, and its cure."""
        ...

    def advice(self) -> str | None:
        """What would make it faster here."""
        ...

    def lacks_tuned_build(self) -> bool:
        """Whether this machine could have one, and has none."""
        ...

    def tuned_build(self, afresh: bool, check: Callable[[Build], None], say: Say) -> Path:
        """Compiles it if need be, and keeps it only if the check does not raise."""
        ...

    def timing_key(self) -> tuple[object, ...]:
        """Changes when timings of this engine no longer hold."""
        ...
