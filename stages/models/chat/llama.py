"""Serve a GGUF file with llama.cpp, for as long as one summary takes. A crash of it then costs no more than that."""

import json
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from ....schemas.errors import NightscribeError
from ....schemas.message import Message
from ....schemas.model import on_the_hub
from ....schemas.settings import Settings
from ...system.cures import explain
from ...system.machine import usable_cores
from ...text.printing import Say, printable
from ..helpers import GGUF, Fetching, get_helper
from .chat import USUAL_WINDOW, RefusedError
from .openai_style import OpenAIStyle

POLL_SECONDS = 0.2


def find_gguf(settings: Settings, say: Say, fetching: Fetching) -> Path:
    try:
        path = get_helper(settings.summarizer_model or "", settings.models_dir, say, fetching, GGUF)
        with path.open("rb") as file:
            if file.read(4) == b"GGUF":
                return path
    except (NightscribeError, OSError) as error:
        raise RefusedError(printable(explain(error)).rstrip(".")) from error
    raise RefusedError(Message("{} is not a GGUF file. Check summarizer_model", printable(path)))


@contextmanager
def llama_server(settings: Settings, model: Path) -> Iterator[OpenAIStyle]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    key, url, given = secrets.token_urlsafe(24), f"http://127.0.0.1:{port}", settings.summarizer_model or ""
    name = printable(Path(given).name if on_the_hub(given, GGUF) else model.name)
    asked = {"path": str(model), "port": port, "key": key, "threads": usable_cores(), "gpu": settings.gpu}
    command = [sys.executable, "-P", Path(__file__).with_name("serve_gguf.py")]
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True) as process,
    ):
        try:
            assert process.stdin is not None
            process.stdin.write(json.dumps(asked | {"window": settings.summarizer_window or USUAL_WINDOW}).encode())
            process.stdin.write(b"\n")
            process.stdin.flush()
            deadline = time.monotonic() + settings.summarizer_seconds
            while not _is_healthy(url):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    last_words = printable(" ".join(log.read().decode(errors="replace").strip().splitlines()[-1:]))
                    raise RefusedError(Message("llama.cpp did not start with {} ({})", name, last_words[-200:]))
                time.sleep(POLL_SECONDS)
            with OpenAIStyle(settings, url, name, key) as server:
                yield server
        finally:
            process.kill()


def _is_healthy(url: str) -> bool:
    with suppress(httpx.HTTPError):
        return httpx.get(f"{url}/health", timeout=5, trust_env=False).is_success
    return False
