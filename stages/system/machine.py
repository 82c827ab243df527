"""The cores and memory that we may really use."""

import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

MB = 10**6
CGROUP = Path("/sys/fs/cgroup")


def usable_cores(cgroup: Path = CGROUP) -> int:
    # Physical cores: a second hardware thread adds little to matrix multiplication.
    limits = [psutil.cpu_count(logical=False) or psutil.cpu_count() or 1]
    with suppress(AttributeError):  # macOS has no affinity.
        limits.append(len(psutil.Process().cpu_affinity() or []) or limits[0])
    for folder in _cgroup_folders(cgroup):
        quota = _numbers(folder / "cpu.max") or _numbers(
            folder / "cpu/cpu.cfs_quota_us", folder / "cpu/cpu.cfs_period_us"
        )
        if quota:
            limits.append(max(1, round(quota[0] / quota[1])))
    return min(limits)


def free_memory(cgroup: Path = CGROUP) -> int:
    limits = [psutil.virtual_memory().available]
    for folder in _cgroup_folders(cgroup):
        for limit, statistics, in_use in (
            ("memory.max", "memory.stat", "anon"),
            ("memory/memory.limit_in_bytes", "memory/memory.stat", "total_rss"),
        ):
            # Page cache counts against the limit too, but is given back on demand.
            with suppress(OSError, KeyError, ValueError):
                used = dict(line.split() for line in (folder / statistics).read_text().splitlines())[in_use]
                limits.append(int((folder / limit).read_text()) - int(used))
    return min(limits)


def free_gpu_memory() -> int | None:
    mebibytes = ask_card("memory.free")
    return None if mebibytes is None else int(mebibytes) * 2**20


def ask_card(figure: str) -> float | None:
    """Of the first card that we may use. nvidia-smi itself lists them all, and fails for one that is not there."""
    card = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0].strip()
    if not card or card.startswith("-"):
        return None
    query = ["nvidia-smi", f"--id={card}", f"--query-gpu={figure}", "--format=csv,noheader,nounits"]
    try:
        reply = subprocess.run(query, capture_output=True, check=True, timeout=30).stdout
    except (OSError, subprocess.SubprocessError):
        return None
    # A driver's version has a second dot, and its first number is enough.
    return float(number[0]) if (number := re.match(rb"\d+(\.\d\b)?", reply.strip())) else None


def _cgroup_folders(root: Path) -> list[Path]:
    """A limit may be set on our own group or on any above it."""
    with suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            if line.startswith("0::/"):
                own = Path(line.removeprefix("0::/"))
                return [root / group for group in (own, *own.parents)]
    return [root]


def _numbers(*paths: Path) -> list[int]:
    """Empty where a file is missing or sets no limit."""
    try:
        numbers = [int(word) for path in paths for word in path.read_text().split()]
    except (OSError, ValueError):
        return []
    return numbers if all(number > 0 for number in numbers) else []


def is_emulated() -> bool:
    """An Intel Python on Apple silicon, which gets the engine without Metal."""
    if sys.platform != "darwin":
        return False
    query = ["/usr/sbin/sysctl", "-in", "sysctl.proc_translated"]
    return subprocess.run(query, capture_output=True, check=False).stdout.strip() == b"1"
