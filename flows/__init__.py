"""The Prefect flows. Only the names in __all__ are public."""

import os
from pathlib import Path
from typing import Any

from ..schemas.errors import NightscribeError, Reason, UsageError
from ..schemas.state import Outcome

__all__ = ["NightscribeError", "Outcome", "process_recording"]


def process_recording(
    path: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    *,
    force: bool = False,
    config: str | os.PathLike[str] | None = None,
    **settings: Any,
) -> Outcome:
    """Transcribe and summarize one file, as `nightscribe run` does. Any setting can be given by name.

    Inside a Prefect flow of your own it becomes a subflow on your server. A file that fails gives an
    Outcome with the status "failed"; a wrong setting raises NightscribeError.
    """
    # Only now, so that the server's process starts without them.
    from ..stages.config.load import load_settings
    from .server.own_process import process_for_caller

    chosen = load_settings(Path(config) if config else None, output=output, **settings)
    outcome = process_for_caller(chosen, Path(path), force)
    if outcome.reason is Reason.WRONG_USAGE:
        raise UsageError(outcome.message)
    return outcome
