"""A worker whose engine misbehaves as told in FOLDER/plan.json. Usage: faulty_worker.py FOLDER SPEC DESCRIPTOR

"faults" is a list of {"kind", "at_ms", "times"}: an attempt whose audio holds at_ms fails, the first so many times.
"replay" swaps the real engine for one that repeats the published failure of 32 whisper.cpp processes.
The size of each batch is noted in FOLDER/batches.
"""

import errno
import json
import os
import signal
import sys
from pathlib import Path

from nightscribe.schemas.attempt import EngineSegment, Token
from nightscribe.stages.transcribe import worker

FOLDER = Path(sys.argv.pop(1))
PLAN = json.loads((FOLDER / "plan.json").read_text())
REPLAY_OVERRUNS_MS = {3: 1640, 18: 900, 31: 400}
current = {"pieces": [], "read": [], "fault": None}


def take_fault():
    for number, fault in enumerate(PLAN.get("faults", [])):
        if any(piece.start_ms <= fault["at_ms"] < piece.end_ms for piece in current["pieces"]):
            for turn in range(fault["times"]):
                if not (FOLDER / f"used-{number}-{turn}").exists():
                    (FOLDER / f"used-{number}-{turn}").touch()
                    return fault["kind"]
    return None


class FaultyEngine:
    def __init__(self, spec):
        self._real, self._is_broken = worker.load_recognizer(spec), False

    def __getattr__(self, name):
        return getattr(self._real, name)

    def transcribe(self, batch):
        with (FOLDER / "batches").open("a") as sizes:
            print(len(batch), file=sizes)
        current["pieces"] = [piece for pieces in current["read"][-len(batch) :] for piece in pieces]
        fault = current["fault"] = take_fault()
        signals = {"crash": signal.SIGSEGV, "killed": signal.SIGKILL, "hang": signal.SIGSTOP}
        if fault in signals:
            os.kill(os.getpid(), signals[fault])
        while fault == "spin":
            pass
        if fault == "memory":
            raise MemoryError
        if fault == "disk":
            raise OSError(errno.ENOSPC, "No space left on device")
        self._is_broken |= fault == "code"  # As whisper.cpp is after an error on Metal.
        return [(-6, [])] if self._is_broken else self._real.transcribe(batch)


class ReplayEngine:
    backend, is_as_new = "CPU", True

    def __init__(self, spec):
        pass

    def transcribe(self, batch):
        [(samples, *_)] = batch
        index, audio_ms = (current["pieces"][0].start_ms + 100) // 59_000, len(samples) // 16
        times = range(400, audio_ms, 400)
        data = [f" c{index:02}w{number:03}".encode() for number in range(len(times))]
        place = 1103 - len(b'{"format_version":1,"text":"')
        if index == 7:
            number, offset = divmod(place % (8 * len(data)), 8)
            data[number] = data[number][:offset] + b"\xe4" + data[number][offset + 1 :]
        tokens = [Token(hex=word.hex(), probability=0.9, end_ms=time) for word, time in zip(data, times, strict=True)]
        return [(0, [EngineSegment(start_ms=0, end_ms=audio_ms + REPLAY_OVERRUNS_MS.get(index, 0), tokens=tokens)])]


def read_samples(track, pieces, real=worker.read_samples):
    current["pieces"] = pieces
    current["read"].append(pieces)
    return real(track, pieces)


def attempt_bytes(attempt, real=worker.attempt_bytes):
    data = real(attempt)
    damaged = {"cut": data[: len(data) // 2], "empty": b"", "garbled": data[:32] + b"\xff" + data[33:]}
    return damaged.get(current["fault"], data)


worker.read_samples, worker.attempt_bytes = read_samples, attempt_bytes
worker.main(ReplayEngine if PLAN.get("replay") else FaultyEngine)
