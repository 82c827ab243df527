"""Serve a GGUF file with llama-server, for as long as one summary takes."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from ...schemas.settings import Settings
from ..system.machine import usable_cores
from ..text.printing import printable
from .chat import USUAL_WINDOW, RefusedError
from .openai_style import OpenAIStyle

POLL_SECONDS = 0.2
# Ends its whole process group when our end of its input closes, which happens even if we get kill -9.
TETHER = (
    "import os, signal, subprocess, sys, threading;"
    "threading.Thread(target=lambda: (os.read(0, 1), os.killpg(0, signal.SIGKILL)), daemon=True).start();"
    "os._exit(subprocess.call(sys.argv[1:], stdin=subprocess.DEVNULL) != 0)"
)


def find_llama_server(model: Path) -> str:
    if not (program := shutil.which("llama-server")):
        raise RefusedError("llama-server is not on PATH. Install llama.cpp")
    with suppress(OSError), model.open("rb") as file:
        if file.read(4) == b"GGUF":
            return program
    raise RefusedError(f"{printable(model)} is not a GGUF file that can be read. Check summarizer_model")


@contextmanager
def llama_server(settings: Settings, model: Path) -> Iterator[OpenAIStyle]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    window, key, url = settings.summarizer_window or USUAL_WINDOW, secrets.token_urlsafe(24), f"http://127.0.0.1:{port}"
    command = [find_llama_server(model), "--model", model, "--host", "127.0.0.1", "--port", port, "--ctx-size", window]
    command += ["--parallel", 1, "--threads", usable_cores(), "--no-webui", "--no-context-shift"]
    # The key goes by a variable, since other users can read a command line.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("LLAMA_")} | {
        "LLAMA_API_KEY": key
    }
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            [sys.executable, "-I", "-c", TETHER, *map(str, command)],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            env=environment,
            start_new_session=True,
        ) as process,
    ):
        deadline = time.monotonic() + settings.summarizer_seconds
        while not _is_healthy(url):
            if process.poll() is not None or time.monotonic() > deadline:
                log.seek(0)
                last_words = printable(" ".join(log.read().decode(errors="replace").strip().splitlines()[-1:]))
                raise RefusedError(f"llama-server did not start with {printable(model.name)} ({last_words[-200:]})")
            time.sleep(POLL_SECONDS)
        with OpenAIStyle(settings, url, printable(model.name), key) as server:
            yield server


def _is_healthy(url: str) -> bool:
    with suppress(httpx.HTTPError):
        return httpx.get(f"{url}/health", timeout=5, trust_env=False).is_success
    return False
