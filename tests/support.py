"""Helpers that several test files share."""

import io
import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, redirect_stderr, redirect_stdout
from pathlib import Path

import pytest

from nightscribe.cli.main import run_command
from nightscribe.flows.server.launch import process
from nightscribe.schemas.attempt import AttemptFile, Decoding, EngineSegment, Token
from nightscribe.stages.audio.decode import ffmpeg_program
from nightscribe.stages.config.load import load_settings
from nightscribe.stages.meeting.apply import apply
from nightscribe.stages.meeting.find import meeting_at
from nightscribe.stages.run.workbench import Workbench
from nightscribe.stages.transcribe.canary import SAMPLE
from nightscribe.stages.transcribe.worker import attempt_bytes

__all__ = ["SAMPLE"]
ROOT = Path(__file__).parents[1]
RELEASED = ROOT / "tests/released"
COMMAND = [sys.executable, "-P", "-m", "nightscribe.cli"]


def nightscribe(*arguments, cwd=None, **variables):
    """The command, in this process. What starts Prefect needs `in_a_process`, since Prefect reads its settings once."""
    streams = [io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace", write_through=True) for _ in range(2)]
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(streams[0]), redirect_stderr(streams[1]):
        patch.setattr(sys, "stdin", io.StringIO(variables.pop("typing", "")))
        patch.chdir(cwd or Path.cwd())
        for name, value in variables.items():
            patch.setenv(name, str(value))
        code = run_command(list(map(str, arguments)))
    return subprocess.CompletedProcess(arguments, code, *(each.buffer.getvalue().decode() for each in streams))


def in_a_process(*arguments, cwd=None, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=environment, cwd=cwd, timeout=600, check=False)


def change(folder, what, say=print):
    return apply(meeting_at(folder), what, load_settings(), say).result


def ffmpeg(*arguments):
    subprocess.run([ffmpeg_program(), "-v", "error", "-nostdin", "-y", *map(str, arguments)], check=True)
    return arguments[-1]


def deliver(source, force=False, manual=True, **settings):
    """One recording the product's own way, as when no Prefect server is there."""
    with Workbench(load_settings(**settings), manual=manual) as workbench:
        return process(workbench, source, lambda: False, force)


def read(folder, name):
    return json.loads((folder / f"{name}.json").read_bytes())


def said(folder):
    return " ".join(s["text"] for s in read(folder, "transcript")["segments"] if s["duplicate_of"] is None)


def results(output):
    return sorted(path.parent for path in output.glob("*/run.json") if not path.parent.name.startswith("."))


def attempts(folder):
    return [attempt for chunk in read(folder, "run")["chunks"] for attempt in chunk["attempts"]]


def query(home, statement):
    with closing(sqlite3.connect(home / "prefect/prefect.db", timeout=30)) as database:
        return database.execute(statement).fetchall()


def wait_for(condition, seconds=120, every=0.1):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {condition.__code__}"
        time.sleep(every)
    return found


def segment(tokens, start_ms=0, end_ms=30_000, step_ms=400, probability=0.9):
    """Tokens are text or bytes, each alone or with its end time."""
    built = []
    for index, token in enumerate(tokens, 1):
        data, time_ms = token if isinstance(token, tuple) else (token, start_ms + index * step_ms)
        data = data.encode() if isinstance(data, str) else data
        built.append(Token(hex=data.hex(), probability=probability, end_ms=time_ms))
    return EngineSegment(start_ms=start_ms, end_ms=end_ms, tokens=built)


def spaced(text):
    return [f" {word}" for word in text.split()]


def attempt_file(*segments, audio_ms=10_000, return_code=0, **decoding):
    fields = {"audio_ms": audio_ms, "language": "en", "return_code": return_code, "segments": list(segments)}
    return attempt_bytes(AttemptFile(text="", decoding=Decoding(**decoding), **fields))


def parakeet_file(text, language="en", chances=None):
    """A token for each word, 400 ms apart. chances has those that are not sure, by their text."""
    tokens = [
        Token(hex=word.encode().hex(), probability=(chances or {}).get(word[1:], 1.0), start_ms=at, end_ms=at + 320)
        for word, at in zip(spaced(text), range(0, 10**6, 400), strict=False)
    ]
    fields = {"audio_ms": 10_000, "language": language, "return_code": 0, "decoding": Decoding()}
    habits = {"token_limit": None, "obeys_language": False, "has_word_confidence": True}
    segments = [EngineSegment(start_ms=0, end_ms=10_000, tokens=tokens)] if tokens else []
    return attempt_bytes(AttemptFile(text="", segments=segments, **fields, **habits))


def faulty_command(folder: Path, **plan):
    """A worker command that injects the plan's faults; see faulty_worker.py."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "plan.json").write_text(json.dumps(plan))
    return [sys.executable, str(Path(__file__).with_name("faulty_worker.py")), str(folder)]
