"""A recording for a Python caller. Prefect reads its settings once a process, so ours must not be the caller's."""

import multiprocessing.connection
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ...schemas.errors import UsageError
from ...schemas.settings import Settings
from ...schemas.state import Outcome
from ...stages.system.stopping import stop_on_signals
from ...stages.text.printing import printable


def process_for_caller(settings: Settings, source: Path, force: bool) -> Outcome:
    context = sys.modules.get("prefect.context")
    if context and context.FlowRunContext.get():  # Inside the caller's own flow.
        return _process_here(settings, source, force, connect=lambda: True)
    return _process_apart(settings, source, force)


def _process_apart(settings: Settings, source: Path, force: bool) -> Outcome:
    channel, theirs = multiprocessing.Pipe()
    with theirs:
        command = [sys.executable, "-P", "-m", __name__, str(theirs.fileno())]
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()], start_new_session=True)
    try:
        with channel:
            channel.send((settings, source, force))
            return channel.recv()
    except (EOFError, ConnectionError):
        message = f"Its process ended unexpectedly ({child.wait()}). Run it again; finished chunks are kept."
        return Outcome(source=printable(source.absolute()), status="failed", message=message)
    finally:
        child.wait()


def _process_here(settings: Settings, source: Path, force: bool, connect: Callable[[], bool]) -> Outcome:
    from ...stages.run.workbench import Workbench
    from .launch import process

    with Workbench(settings) as workbench:
        return process(workbench, source, connect, force)


def _main() -> None:
    from .connection import Connection

    channel = multiprocessing.connection.Connection(int(sys.argv[1]))
    settings, source, force = channel.recv()

    def stop_with_caller() -> None:
        channel.poll(None)  # It sends nothing more, so this is its end of the socket closing.
        os.kill(os.getpid(), signal.SIGTERM)

    stop_on_signals()
    with suppress(KeyboardInterrupt, BrokenPipeError):
        threading.Thread(target=stop_with_caller, daemon=True).start()
        try:
            with Connection(settings, say=lambda _: None) as connection:
                outcome = _process_here(settings, source, force, connection.open)
        except UsageError as error:
            outcome = Outcome(source=printable(source), status="failed", message=str(error), reason=error.reason)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        channel.send(outcome)
    os._exit(0)  # Tearing Prefect's modules down would take another second.


if __name__ == "__main__":
    _main()
