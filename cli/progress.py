"""Outcomes on standard output. Progress on standard error: a bar on a terminal, plain lines elsewhere."""

import sys
import threading
import time
from typing import NoReturn, Self

import typer
from rich.console import Console
from rich.progress import BarColumn, SpinnerColumn, TextColumn
from rich.progress import Progress as Bar

from ..schemas.state import Outcome
from ..stages.run.progress import Progress
from ..stages.store.results import MINUTES, REPORT, TEXT
from ..stages.text.printing import clock, printable
from .console import print_json, say

PLAIN_LINE_EVERY_SECONDS = 10
WORST_FIRST = (2, 1, 3, 0)


class ConsoleProgress(Progress):
    def __init__(self, as_json: bool = False) -> None:
        self._as_json = as_json
        self._outcomes: list[Outcome] = []
        self._bar: Bar | None = None
        self._lock = threading.Lock()
        self._started = self._printed = 0.0
        self._done_at_start: int | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def clear(self) -> None:
        with self._lock:
            if self._bar:
                self._bar.stop()
                self._bar = None

    def say(self, message: str) -> None:
        say(message)

    def finish(self, outcome: Outcome) -> None:
        self.clear()
        self._outcomes.append(outcome)
        if outcome.folder is None:
            self.say(f"nightscribe: {outcome.source}: {outcome.message}")
        elif not self._as_json:
            print(f"{outcome.source}: {outcome.status}. {outcome.message}")
            for label, name in (("Transcript:", TEXT), ("Minutes:", MINUTES), ("Report:", REPORT)):
                if (outcome.folder / name).exists():
                    print(f"  {label:11} {printable(outcome.folder / name)}", flush=True)

    def exit(self, failed: bool = False) -> NoReturn:
        """Exits with the code of the worst outcome."""
        if self._as_json:
            print_json([outcome.model_dump() for outcome in self._outcomes])
        codes = [int(failed), *(outcome.exit_code for outcome in self._outcomes)]
        raise typer.Exit(min(codes, key=WORST_FIRST.index))

    def stage(self, recording: str, name: str) -> None:
        self._done_at_start = None
        self._show(recording, name, 0, None)

    def advance(self, recording: str, done_ms: int, total_ms: int) -> None:
        now = time.monotonic()
        detail = f"{clock(done_ms)} of {clock(total_ms)}"
        is_first = self._done_at_start is None
        if self._done_at_start is None:
            self._started, self._done_at_start = now, done_ms
        elif done_ms > self._done_at_start:
            speed = (done_ms - self._done_at_start) / 1000 / max(now - self._started, 0.01)
            detail += f", {speed:.1f}x real time, {clock(round((total_ms - done_ms) / speed))} left"
        is_due = is_first or done_ms == total_ms or now - self._printed >= PLAIN_LINE_EVERY_SECONDS
        if self._bar or is_due:
            self._printed = now
            self._show(recording, detail, done_ms, total_ms)

    def _show(self, recording: str, detail: str, done_ms: int, total_ms: int | None) -> None:
        with self._lock:
            if not self._bar and not sys.stderr.isatty():
                self.say(f"{recording}: {detail}")
                return
            if self._bar is None:
                name, status = (TextColumn(f"{{task.fields[{key}]}}", markup=False) for key in ("name", "detail"))
                console = Console(stderr=True)
                self._bar = Bar(
                    SpinnerColumn(),
                    name,
                    BarColumn(None),
                    status,
                    console=console,
                    transient=True,
                    redirect_stdout=False,
                )
                self._bar.add_task("", total=None, name="", detail="")
                self._bar.start()
            self._bar.update(
                self._bar.task_ids[0], completed=done_ms, total=total_ms, name=recording[:30], detail=detail
            )
