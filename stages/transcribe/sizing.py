"""How many workers and threads this machine can carry."""

import sys
from dataclasses import dataclass

import psutil

from ...schemas.errors import UnavailableError
from ...schemas.model import Backend
from ..system.machine import MB, free_gpu_memory, free_memory, usable_cores

# For Prefect, its server and the speech detector, which may still be starting when the pool is sized.
RESERVED_BYTES = 500 * MB
CUDA_CONTEXT_BYTES = 600 * MB
# Workers share one GPU. Metal's figure follows the one published test.
MOST_WORKERS: dict[Backend, int] = {"CUDA": 8, "Metal": 2}


@dataclass(frozen=True)
class Machine:
    cores: int
    free_bytes: int
    free_gpu_bytes: int | None = None
    reclaimable_bytes: int = 0
    """What the system would make room for. Only a lone worker may count on it."""


def this_machine(backend: Backend) -> Machine:
    # macOS keeps little memory free, and compresses other programs' on demand.
    reclaimable = psutil.virtual_memory().total // 2 if sys.platform == "darwin" else 0
    return Machine(usable_cores(), free_memory(), free_gpu_memory() if backend == "CUDA" else None, reclaimable)


def can_fork(backend: Backend) -> bool:
    """A GPU's state does not survive a fork. Nor do macOS's libraries, which the engine loads even for the CPU."""
    return backend == "CPU" and sys.platform == "linux"


def size_pool(
    machine: Machine, backend: Backend, working_bytes: int, weight_bytes: int, workers: int | None, threads: int | None
) -> tuple[int, int]:
    """Workers and threads for each. What the user gave stands, if it fits in memory."""
    shared, each = weight_bytes, working_bytes
    if not can_fork(backend):
        shared, each = 0, each + weight_bytes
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
        workers = max(1, min(fitting, machine.cores // (threads or 1), MOST_WORKERS.get(backend, machine.cores)))
    return workers, threads or max(1, machine.cores // workers)
