"""Run the user's command after a delivery or failure: facts as JSON on standard input, and never through a shell."""

import os
import subprocess

import orjson

from ...schemas.state import Outcome
from ..text.printing import printable

LIMIT_SECONDS = 60
SECRET_VARIABLES = (
    "NIGHTSCRIBE_SUMMARIZER_KEY",
    "NIGHTSCRIBE_SPEECH_KEY",
    "_NIGHTSCRIBE_SERVICE_SETTINGS",
    "PREFECT_",
    "NIGHTSCRIBE_API_SECRET",
    "NIGHTSCRIBE_DATABASE_URL",
)


def run_after_command(command: list[str], outcome: Outcome) -> str | None:
    """Returns what went wrong, if anything did. That never changes the outcome."""
    if not command or outcome.skipped or outcome.status == "waiting":
        return None
    try:
        code = subprocess.run(
            [os.path.expanduser(command[0]), *command[1:]],  # noqa: PTH111 (Path would drop a leading ./)
            input=orjson.dumps(outcome.model_dump(), printable, orjson.OPT_APPEND_NEWLINE),
            stdout=subprocess.DEVNULL,
            env={name: value for name, value in os.environ.items() if not name.startswith(SECRET_VARIABLES)},
            timeout=LIMIT_SECONDS,
            check=False,
        ).returncode
    except subprocess.TimeoutExpired:
        return f"after_command was ended after {LIMIT_SECONDS} s."
    except OSError as error:
        return f"after_command can't be started ({error.strerror}: {command[0]}). Give the program's full path."
    return f"after_command exited with {code}." if code else None
