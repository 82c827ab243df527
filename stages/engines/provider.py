"""What a speech engine must offer. Each has a subpackage, and only choice.py names one."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from ...schemas.attempt import Decoding, Habits, WorkerSpec
from ...schemas.model import Identity
from ..models.speech import Model, WeightsFormat
from .sizing import Needs

USE_THE_CARD = "Install nightscribe with its extra `cuda`, as in `pip install '.[cuda]'`."
RETRY_BEAM_SIZE = 5


@dataclass(frozen=True)
class Abilities:
    window_ms: int
    """The most audio that it hears at once."""
    languages: frozenset[str]
    batch_size: int
    """The most chunks that a worker takes at once."""
    aligns_words: bool
    """Otherwise word times are estimated from timestamp tokens."""
    may_write_timestamps: bool
    """Only timestamp tokens lead an engine from one window to the next."""
    habits: Habits


@dataclass(frozen=True)
class Wishes:
    """What a run asks for a chunk. An engine passes over what it can't be told."""

    beam_size: int
    best_of: int
    prompt: str
    needs_timestamps: bool
    """The chunk is longer than a window, or its words can't be aligned."""
    writes_timestamps: Callable[[], bool]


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

    def rungs(self, wishes: Wishes) -> Iterator[Decoding]:
        """The settings to try on a chunk, in order."""
        ...

    def fitted(self, model: Model, prompt: str) -> str:
        """The first of the glossary's terms, as many as the engine takes."""
        ...

    def default_beam_size(self, language: str) -> int: ...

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
