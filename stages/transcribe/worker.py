"""The worker's side of the pool. It imports no Prefect, and ends when the process that started it does."""

import os
import pkgutil
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from ...schemas.attempt import AttemptFile, TranscribeJob, WorkerJob, WorkerSpec
from ...schemas.chunk import SAMPLES_PER_MS
from ..audio.samples import levelled, read_samples
from ..engines.recognizer import Clip, Recognizer


def load_recognizer(spec: WorkerSpec) -> Recognizer:
    return pkgutil.resolve_name(spec.recognizer)(**spec.options)


def main(load: Callable[[WorkerSpec], Recognizer]) -> None:
    """Load the model, then fork a worker for each socket received, or serve jobs itself."""
    spec = WorkerSpec.model_validate_json(sys.argv[1])
    connection = Connection(int(sys.argv[2]))
    try:
        engine = load(spec)
    except (ImportError, OSError, RuntimeError) as error:
        connection.send_bytes(orjson.dumps({"error": ascii(str(error))}))
        return
    connection.send_bytes(orjson.dumps({"backend": engine.backend}))
    if spec.forks:
        _fork_on_request(engine, socket.socket(fileno=os.dup(connection.fileno())))
    else:
        _serve(engine, connection)


def attempt_bytes(attempt: AttemptFile) -> bytes:
    """JSON whose "text" holds the engine's bytes unchanged, valid or not."""
    # Latin-1 maps bytes to code points one to one, so this escapes for JSON without transcoding.
    raw = b"".join(segment.data for segment in attempt.segments)
    text = orjson.dumps(raw.decode("latin-1")).decode().encode("latin-1")
    return orjson.dumps(attempt.model_dump() | {"text": orjson.Fragment(text)})


def _fork_on_request(engine: Recognizer, control: socket.socket) -> None:
    # Forking is safe, and shares the weights, because this process has no threads and has run no inference.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while descriptors := socket.recv_fds(control, 1, 1)[1]:
        if os.fork() == 0:
            try:
                control.close()
                _serve(engine, Connection(descriptors[0]))
            finally:
                os._exit(0)
        os.close(descriptors[0])
    os.killpg(0, signal.SIGKILL)


def _serve(engine: Recognizer, connection: Connection) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    connection.send_bytes(orjson.dumps({"pid": os.getpid()}))
    while True:
        try:
            batch = orjson.loads(connection.recv_bytes())
        except EOFError:
            return
        try:
            reply = _work_on(batch, engine)
        except Exception as error:
            reply = {"error": ascii(error), "errno": getattr(error, "errno", None)}
        connection.send_bytes(orjson.dumps(reply))


def _exit_with_parent() -> None:
    # Standard input is a pipe that only the parent holds open, so it ends even when the parent gets kill -9.
    os.read(0, 1)
    os._exit(1)


def _work_on(batch: list[dict[str, Any]], engine: Recognizer) -> dict[str, Any]:
    started = time.monotonic()
    codes = _transcribe(engine, [TranscribeJob(**job) for job in batch if "output" in job])
    replies = [
        {} if "output" in job else {"languages": engine.detect_language(_samples(WorkerJob(**job)))} for job in batch
    ]
    return {
        "replies": [reply | {"seconds": (time.monotonic() - started) / len(batch)} for reply in replies],
        "is_as_new": engine.is_as_new,
        "has_failed": any(codes),  # After an error on Metal, whisper.cpp fails on every later chunk.
    }


def _transcribe(engine: Recognizer, jobs: list[TranscribeJob]) -> list[int]:
    """Writes the attempts' files, and returns the engine's codes."""
    clips = [Clip(_samples(job), job.language, job.decoding, job.encoder_threads) for job in jobs]
    results = engine.transcribe(clips) if clips else []
    for job, clip, (return_code, segments) in zip(jobs, clips, results, strict=True):
        attempt = AttemptFile(
            audio_ms=len(clip.samples) // SAMPLES_PER_MS,
            language=job.language,
            decoding=job.decoding,
            return_code=return_code,
            segments=segments,
            text="",
            engine=job.engine,
            **dict(job.habits),
        )
        Path(job.output).write_bytes(attempt_bytes(attempt))
    return [code for code, _ in results]


def _samples(job: WorkerJob) -> np.ndarray:
    return levelled(read_samples(job.audio, job.pieces))


if __name__ == "__main__":
    main(load_recognizer)
