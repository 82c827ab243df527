"""Commands that read the ledger."""

from dataclasses import asdict
from datetime import UTC, datetime
from typing import Annotated

from typer import Option

from ..stages.config.load import load_settings
from ..stages.inbox.timetable import next_nightly
from ..stages.text.printing import first_few
from .console import print_json, say
from .options import AsJson, Config, InboxFolder, ModelName, Output

LABELS = {
    "running": "running",
    "waiting": "waiting",
    "failed": "failed",
    "partial": "partial",
    "missing": "missing",
    "complete": "delivered",
}
MOST_SHOWN = 10


def status(
    inbox: InboxFolder = None,
    output: Output = None,
    show_all: Annotated[bool, Option("--all", help="List every waiting and delivered recording.")] = False,
    as_json: AsJson = False,
    config: Config = None,
) -> None:
    """Show where each recording stands, and the next nightly run.

    \b
    Example: nightscribe status --json
    """
    from ..flows.server.host import running_service
    from ..stages.inbox.status import headway_in_words, overview

    settings = load_settings(config, inbox=inbox, output=output)
    service = running_service(settings.home)
    if service:  # What it was started with is what counts, unless a flag asks about other folders.
        asked = {name: getattr(settings, name) for name, flag in (("inbox", inbox), ("output", output)) if flag}
        settings = service.settings.model_copy(update=asked)
    found, night = overview(settings), next_nightly(settings, datetime.now(UTC))
    groups = {
        label: rows
        for state, label in LABELS.items()
        if (rows := [row for row in found.recordings if row.status == state]) or state != "missing"
    }
    if as_json:
        counts = {state: len(groups[label]) for state, label in LABELS.items() if label in groups}
        print_json({"service": service and service.url, "next_nightly": night, "counts": counts} | asdict(found))
        return
    print(f"Service: {f'running at {service.url}' if service else 'not running (start it with `nightscribe serve`)'}")
    print(f"Next nightly run: {f'{night:%Y-%m-%d %H:%M %Z}' if night else 'off'}")
    print(", ".join(f"{len(rows)} {label}" for label, rows in groups.items()))
    for label, rows in groups.items():
        shown = rows if show_all or label in ("failed", "partial") else rows[-MOST_SHOWN:]
        for row in shown:
            lines = filter(None, [headway_in_words(row), row.reason, row.folder])
            print(f"  {label:9} {row.source}" + "".join(f"\n{'':12}{line}" for line in lines))
        if len(rows) > len(shown):
            print(f"  and {len(rows) - len(shown)} more {label} (--all lists them)")
    if found.ignored:
        shown_names = first_few(found.ignored, len(found.ignored) if show_all else 3)
        print(
            f"Passed over (not audio or video by name, or a link out of the inbox; {len(found.ignored)}): {shown_names}"
        )
    for problem in found.problems:
        print(f"Problem: {problem}")


def retry(output: Output = None, model: ModelName = None, as_json: AsJson = False, config: Config = None) -> None:
    """Redo what failed. That is whole recordings, the gaps of partial ones, and minutes that a model failed to write.

    \b
    Example: nightscribe retry -o results
    """
    from ..flows import retry as flow
    from ..flows.server.connection import Connection
    from ..flows.server.host import with_service_folders
    from .progress import ConsoleProgress

    settings = with_service_folders(load_settings(config, output=output), keeps_output=bool(output))
    with Connection(settings, say) as connection, ConsoleProgress(as_json) as progress:
        flow.retry(settings, model, progress, connection.open)
        progress.exit()
