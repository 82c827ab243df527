"""A recording in a process of its own. Prefect reads its settings once a process, so ours must not be the caller's."""

import multiprocessing.connection
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from ...schemas.errors import UsageError
from ...schemas.message import Message
from ...schemas.settings import Settings
from ...schemas.state import Outcome
from ...stages.system.stopping import stop_on_signals
from ...stages.text.printing import printable

Work = Callable[[Callable[[], bool]], Outcome]
"""It is given the function that connects to a Prefect server."""


def process_for_caller(settings: Settings, source: Path, force: bool) -> Outcome:
    context = sys.modules.get("prefect.context")
    work = partial(process_here, settings, source, force)
    if context and context.FlowRunContext.get():  # Inside the caller's own flow.
        return work(lambda: True)
    return work_apart(settings, source, work)


def work_apart(settings: Settings, source: Path, work: Work) -> Outcome:
    """The process ends when this one does."""
    channel, theirs = multiprocessing.Pipe()
    with theirs:
        command = [sys.executable, "-P", "-m", __name__, str(theirs.fileno())]
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()], start_new_session=True)
    try:
        with channel:
            channel.send((settings, source, work))
            return channel.recv()
    except (EOFError, ConnectionError):
        message = Message("Its process ended unexpectedly ({}). Run it again; finished chunks are kept.", child.wait())
        return Outcome(source=printable(source.absolute()), status="failed", message=message)
    finally:
        child.wait()


def process_here(settings: Settings, source: Path, force: bool, connect: Callable[[], bool]) -> Outcome:
    from ...stages.run.workbench import Workbench
    from .launch import process

    with Workbench(settings) as workbench:
        return process(workbench, source, connect, force)


def _main() -> None:
    from .connection import Connection

    channel = multiprocessing.connection.Connection(int(sys.argv[1]))
    settings, source, work = channel.recv()

    def stop_with_caller() -> None:
        channel.poll(None)  # It sends nothing more, so this is its end of the socket closing.
        os.kill(os.getpid(), signal.SIGTERM)

    stop_on_signals()
    with suppress(KeyboardInterrupt, BrokenPipeError):
        threading.Thread(target=stop_with_caller, daemon=True).start()
        try:
            with Connection(settings, say=lambda _: None) as connection:
                outcome = work(connection.open)
        except UsageError as error:
            outcome = Outcome(source=printable(source), status="failed", message=str(error), reason=error.reason)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        channel.send(outcome)
    os._exit(0)  # Tearing Prefect's modules down would take another second.


if __name__ == "__main__":
    _main()
