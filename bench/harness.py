"""Run commands as a user would, and measure the whole process tree."""

import argparse
import json
import os
import resource
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from nightscribe.stages.system.usage import SHORTEST_SLEEP_SECONDS, tree_memory

NIGHTSCRIBE = [sys.executable, "-P", "-m", "nightscribe.cli"]
SERVICE_SETTLE_SECONDS = 3


@dataclass(frozen=True)
class Measured:
    code: int
    seconds: float
    cpu_seconds: float
    peak_megabytes: int
    slept: bool


@dataclass(frozen=True)
class Result:
    measured: Measured
    transcript: dict
    run: dict


def measure(
    command: Sequence[object], environment: dict[str, str] | None = None, beside: psutil.Process | None = None
) -> Measured:
    """beside is a service that the command uses. Its memory and CPU time count too."""
    service_seconds = _tree_seconds(beside)
    wall, started, peak = time.time(), time.monotonic(), 0
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    descendants: dict[int, float] = {}
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        [*map(str, command)], env=os.environ | (environment or {}), stdout=quiet, stderr=quiet
    ) as child:
        root = psutil.Process(child.pid)
        while child.poll() is None:
            peak = max(peak, tree_memory(root) + (tree_memory(beside) if beside else 0))
            # Workers are grandchildren that nobody waits for, so the system does not add their time to ours.
            with suppress(psutil.Error):
                for worker in set(root.children(recursive=True)) - set(root.children()):
                    descendants[worker.pid] = sum(worker.cpu_times()[:2])
            with suppress(subprocess.TimeoutExpired):
                child.wait(1)
    seconds, after = time.monotonic() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_seconds = sum(after[:2]) - sum(before[:2]) + sum(descendants.values()) + _tree_seconds(beside) - service_seconds
    return Measured(
        child.returncode, seconds, cpu_seconds, peak // 10**6, time.time() - wall - seconds > SHORTEST_SLEEP_SECONDS
    )


def _tree_seconds(root: psutil.Process | None) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in (root, *root.children(recursive=True))) if root else 0


def start_service(folder: Path, environment: dict[str, str], *flags: object) -> subprocess.Popen[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "inbox").mkdir(exist_ok=True)
    command = [*NIGHTSCRIBE, "serve", "--inbox", folder / "inbox", "-o", folder / "output", "--port", port, *flags]
    service = subprocess.Popen(
        [*map(str, command)], env=os.environ | environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    )
    if not any(line.startswith("Ready") for line in service.stdout or []):
        raise SystemExit("The service did not start.")
    return service


@contextmanager
def serving(folder: Path, environment: dict[str, str], *flags: object) -> Iterator[psutil.Process]:
    with start_service(folder, environment, *flags) as service:
        try:
            time.sleep(SERVICE_SETTLE_SECONDS)
            yield psutil.Process(service.pid)
        finally:
            service.terminate()


def transcribe(
    audio: Path,
    output: Path,
    *flags: object,
    environment: dict[str, str] | None = None,
    beside: psutil.Process | None = None,
) -> Result:
    """output must be a folder that holds no other result."""
    measured = measure([*NIGHTSCRIBE, "run", audio, "-o", output, "--force", *flags], environment, beside)
    if measured.code not in (0, 3):
        raise SystemExit(f"nightscribe run {audio} {' '.join(map(str, flags))} exited with {measured.code}")
    [folder] = (path.parent for path in output.glob("*/run.json"))
    return Result(measured, *(json.loads((folder / name).read_bytes()) for name in ("transcript.json", "run.json")))


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(cells)
    print_row(["---"] * len(cells))


def run_checks(checks: dict[str, Callable[[Path, Path], None]], description: str | None) -> None:
    """Those named on the command line. Each gets the recordings, and a folder of its own."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("speech", type=Path, help="the folder of recordings and references")
    parser.add_argument("checks", nargs="+", choices=checks)
    arguments = parser.parse_args()
    for name in arguments.checks:
        with tempfile.TemporaryDirectory() as scratch:
            checks[name](arguments.speech, Path(scratch))
