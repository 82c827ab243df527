"""How many workers and threads this machine can carry, and how many chunks each takes at once."""

import math
import sys
from dataclasses import dataclass

import psutil

from ...schemas.errors import UnavailableError
from ...schemas.model import Backend
from ..system.machine import MB, free_gpu_memory, free_memory, usable_cores

# For Prefect, its server and the speech detector, which may still be starting when the pool is sized.
RESERVED_BYTES = 500 * MB
CUDA_CONTEXT_BYTES = 600 * MB


@dataclass(frozen=True)
class Machine:
    cores: int
    free_bytes: int
    free_gpu_bytes: int | None = None
    reclaimable_bytes: int = 0
    """What the system would make room for. Only a lone worker may count on it."""


@dataclass(frozen=True)
class Needs:
    working_bytes: int
    """A worker's own memory, without the weights."""
    weight_bytes: int
    shares_weights: bool
    most_workers: int | None = None
    shares_only_with_one_thread: bool = False


def this_machine(backend: Backend) -> Machine:
    # macOS keeps little memory free, and compresses other programs' on demand.
    reclaimable = psutil.virtual_memory().total // 2 if sys.platform == "darwin" else 0
    return Machine(usable_cores(), free_memory(), free_gpu_memory() if backend == "CUDA" else None, reclaimable)


def can_fork(backend: Backend) -> bool:
    """A GPU's state does not survive a fork. Nor do macOS's libraries, which the engine loads even for the CPU."""
    return backend == "CPU" and sys.platform == "linux"


def size_pool(machine: Machine, needs: Needs, workers: int | None, threads: int | None) -> tuple[int, int]:
    """Workers and threads for each. What the user gave stands, if it fits in memory."""
    shared, each = needs.weight_bytes, needs.working_bytes
    if not needs.shares_weights:
        shared, each = 0, each + shared
    if machine.free_gpu_bytes is None:
        free, reserved = machine.free_bytes, RESERVED_BYTES
    else:
        free, reserved, each = machine.free_gpu_bytes, 0, each + CUDA_CONTEXT_BYTES
    fitting = max((free - reserved - shared) // each, int(reserved + shared + each <= machine.reclaimable_bytes))
    if fitting < (workers or 1):
        cure = f"Use --workers {fitting}" if fitting > 0 else "Close other programs, or use a smaller --model"
        raise UnavailableError(
            f"This model needs about {(reserved + shared + each * (workers or 1)) // MB} MB of memory with "
            f"{workers or 1} worker(s), and {free // MB} MB are free. {cure}."
        )
    if workers is None:
        workers = max(1, min(fitting, machine.cores // (threads or 1), needs.most_workers or machine.cores))
    if needs.shares_only_with_one_thread and workers > 1:
        return workers, threads or 1
    return workers, threads or max(1, machine.cores // workers)


def batch_sizes(chunk_count: int, workers: int, largest: int) -> list[int]:
    """As few batches as give each worker the same number, of nearly one size. The larger ones come first."""
    count = min(chunk_count, workers * math.ceil(chunk_count / (workers * largest)))
    return [len(range(batch, chunk_count, count)) for batch in range(count)]
