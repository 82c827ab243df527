"""A bounded pool of lasting worker processes. A dead or hung one is replaced and costs one attempt."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, repeat
from multiprocessing.connection import Connection, Pipe
from queue import Empty, LifoQueue, SimpleQueue
from typing import Any

import orjson
import psutil

from ...schemas.attempt import WorkerJob, WorkerSpec
from ...schemas.errors import NightscribeError, Reason, StoppedError, UnavailableError
from ...schemas.model import Backend

WORKER_COMMAND = [sys.executable, "-P", "-m", "nightscribe.stages.transcribe.worker"]
TICK_SECONDS = 0.5
# A worker that uses no CPU for this long is stuck, however generous its time limit.
STALL_SECONDS = 30
# A large model from a slow disk, and a GPU's first compilation.
LOAD_SECONDS = 600
# The chunks of a batch end together, so the next ones come within about this time of each other.
GATHER_SECONDS = 0.1

Reply = dict[str, Any]


class WorkerError(NightscribeError):
    """One attempt is lost."""

    reason = Reason.ENGINE_FAILED


class LoadError(UnavailableError):
    """No worker can start."""


@dataclass
class Worker:
    process: psutil.Process
    connection: Connection

    def kill(self) -> None:
        with suppress(psutil.Error):
            self.process.kill()
        self.connection.close()


@dataclass(frozen=True)
class Request:
    job: WorkerJob
    limit_seconds: float
    reply: Future[Reply]


class Pool:
    def __init__(self, spec: WorkerSpec, size: int, batch_size: int) -> None:
        self._spec = spec
        self.plan([batch_size])
        self._waiting: SimpleQueue[Request] = SimpleQueue()
        self._gathering = threading.Lock()
        self._threads = ThreadPoolExecutor(size)
        self.backend: Backend
        self._closed = False
        self._starting = threading.Lock()
        self._spawned: list[subprocess.Popen[bytes]] = []
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the pool)
        # None stands for a worker that is not started yet.
        self._idle: LifoQueue[Worker | None] = LifoQueue()
        for _ in range(size - 1):
            self._idle.put(None)
        try:
            self._loader, self.backend = self._spawn()
            self._idle.put(None if spec.forks else self._greet(self._loader))
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._closed = True
        while self._spawned:
            process = self._spawned.pop()
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.communicate()
        self._log.close()

    def plan(self, batch_sizes: list[int]) -> None:
        """Those of the next batches. The first is also that of any further ones."""
        self._batch_sizes = chain(batch_sizes, repeat(batch_sizes[0]))

    def submit(self, job: WorkerJob, limit_seconds: float) -> Future[Reply]:
        self._waiting.put(request := Request(job, limit_seconds, Future()))
        self._threads.submit(self._serve_waiting)
        return request.reply

    def _serve_waiting(self) -> None:
        """Called once for each request, so none is left, though an earlier batch may have taken this one's."""
        taken: list[Request] = []
        with self._gathering, suppress(Empty):
            taken.append(self._waiting.get_nowait())
            for _ in range(next(self._batch_sizes) - 1):
                taken.append(self._waiting.get(timeout=GATHER_SECONDS))
        if batch := [request for request in taken if request.reply.set_running_or_notify_cancel()]:
            self._serve(batch)

    def _serve(self, batch: list[Request]) -> None:
        try:
            replies = self._run([each.job for each in batch], sum(each.limit_seconds for each in batch))
        except Exception as error:
            for request in batch:
                if len(batch) > 1 and isinstance(error, WorkerError):
                    self._serve([request])  # A chunk that kills its worker must not cost the others their attempts.
                else:
                    request.reply.set_exception(error)
        else:
            for request, reply in zip(batch, replies, strict=True):
                request.reply.set_result(reply)

    def _run(self, jobs: list[WorkerJob], limit_seconds: float) -> list[Reply]:
        worker = self._idle.get()
        reusable = False
        try:
            if worker is None or worker.connection.poll():  # An idle worker is readable only once it has died.
                worker = self._start_worker()
            with suppress(OSError):  # The wait below reports a worker that died just now.
                worker.connection.send_bytes(orjson.dumps([job.model_dump() for job in jobs]))
            reply = self._receive(worker.connection, limit_seconds, worker.process)
            if reply.get("errno"):
                raise OSError(reply["errno"], os.strerror(reply["errno"]), getattr(jobs[0], "output", jobs[0].audio))
            if "error" in reply:
                raise WorkerError(f"the worker failed: {reply['error']}")
            # One that has only sampled stays if its successor would have to load the weights again.
            reusable = not reply["has_failed"] and (reply["is_as_new"] or not self._spec.forks)
            return reply["replies"]
        finally:
            if worker and not reusable:
                worker.kill()
            self._idle.put(worker if reusable else None)

    def _start_worker(self) -> Worker:
        with self._starting:
            self._check_open()
            if self._spec.forks:
                with suppress(WorkerError):  # The loader may have been dying just then; the next call replaces it.
                    return self._fork()
                return self._fork()
        return self._greet(self._spawn()[0])

    def _fork(self) -> Worker:
        if self._loader.poll():  # The loader died.
            self._loader, _ = self._spawn()
        ours, theirs = Pipe()
        with theirs, socket.socket(fileno=os.dup(self._loader.fileno())) as control, suppress(BrokenPipeError):
            control.setblocking(True)  # A caller's default timeout would make it otherwise.
            socket.send_fds(control, [b"f"], [theirs.fileno()])
        return self._greet(ours)

    def _greet(self, connection: Connection) -> Worker:
        pid = self._receive(connection, STALL_SECONDS)["pid"]
        try:
            return Worker(psutil.Process(pid), connection)
        except psutil.NoSuchProcess as error:
            raise WorkerError("the worker died as it started") from error

    def _spawn(self) -> tuple[Connection, Backend]:
        connection, theirs = Pipe()
        with theirs:
            self._spawned.append(
                subprocess.Popen(
                    [*WORKER_COMMAND, self._spec.model_dump_json(exclude={"environment"}), str(theirs.fileno())],
                    stdin=subprocess.PIPE,
                    stdout=self._log,
                    stderr=self._log,
                    pass_fds=[theirs.fileno()],
                    env=os.environ | self._spec.environment,
                    start_new_session=True,
                )
            )
        try:
            reply = self._receive(connection, LOAD_SECONDS)
        except WorkerError as error:
            self._log.seek(0)
            last_words = self._log.read().decode(errors="replace").strip().splitlines()[-1:]
            raise LoadError(": ".join([str(error), *last_words])) from error
        if "error" in reply:
            raise LoadError(reply["error"])
        return connection, reply["backend"]

    def _receive(self, connection: Connection, limit_seconds: float, process: psutil.Process | None = None) -> Reply:
        # Ticks are counted instead of reading a clock, so that a machine's sleep never looks like a hang.
        waited = stalled = 0.0
        cpu_seconds = None
        try:
            while not connection.poll(TICK_SECONDS):
                self._check_open()
                waited += TICK_SECONDS
                if process:
                    before, cpu_seconds = cpu_seconds, sum(process.cpu_times()[:2])
                    stalled = stalled + TICK_SECONDS if cpu_seconds == before else 0
                if waited >= limit_seconds or stalled >= STALL_SECONDS:
                    raise WorkerError(f"the worker hung and was ended after {waited:.0f} s")
            return orjson.loads(connection.recv_bytes())
        except (EOFError, OSError, psutil.Error) as error:
            self._check_open()
            raise WorkerError("the worker died: it crashed, was killed or ran out of memory") from error

    def _check_open(self) -> None:
        if self._closed:
            raise StoppedError
