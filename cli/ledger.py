"""Commands that read the ledger."""

from typing import Annotated

from typer import Option

from .options import AsJson, Config, Inbox, ModelName, Output

LABELS = {"running": "running", "waiting": "waiting", "failed": "failed", "partial": "partial", "complete": "delivered"}
MOST_SHOWN = 10


def status(
    inbox: Inbox = None,
    output: Output = None,
    show_all: Annotated[bool, Option("--all", help="List every waiting and delivered recording.")] = False,
    as_json: AsJson = False,
    config: Config = None,
) -> None:
    """Show what is waiting, running, delivered, partial and failed, and the next nightly run.

    Example: nightscribe status --json
    """
    from dataclasses import asdict
    from datetime import UTC, datetime

    from ..flows.server import running_service
    from ..stages.config import load_settings
    from ..stages.inbox.timetable import next_nightly
    from ..stages.status import overview
    from .console import print_json

    settings = load_settings(config, inbox=inbox, output=output)
    service = running_service(settings.home)
    if service:  # What it was started with is what counts, unless a flag asks about other folders.
        asked = {name: getattr(settings, name) for name, flag in (("inbox", inbox), ("output", output)) if flag}
        settings = service.settings.model_copy(update=asked)
    found, night = overview(settings), next_nightly(settings, datetime.now(UTC))
    groups = {label: [row for row in found.recordings if row.status == state] for state, label in LABELS.items()}
    counts = {label: len(rows) for label, rows in groups.items()}
    if as_json:
        print_json({"service": service and service.url, "next_nightly": night, "counts": counts} | asdict(found))
        return
    print(f"Service: {f'running at {service.url}' if service else 'not running (start it with `nightscribe serve`)'}")
    print(f"Next nightly run: {f'{night:%Y-%m-%d %H:%M %Z}' if night else 'off'}")
    print(", ".join(f"{count} {label}" for label, count in counts.items()))
    for label, rows in groups.items():
        shown = rows if show_all or label in ("failed", "partial") else rows[-MOST_SHOWN:]
        for row in shown:
            print(
                f"  {label:9} {row.source}" + "".join(f"\n{'':12}{line}" for line in (row.reason, row.folder) if line)
            )
        if len(rows) > len(shown):
            print(f"  and {len(rows) - len(shown)} more {label} (--all lists them)")
    if found.ignored:
        shown_names = ", ".join(found.ignored if show_all else found.ignored[:3])
        print(
            f"Passed over (not audio or video by name, or a link out of the inbox; {len(found.ignored)}): {shown_names}"
        )
    for problem in found.problems:
        print(f"Problem: {problem}")


def retry(output: Output = None, model: ModelName = None, as_json: AsJson = False, config: Config = None) -> None:
    """Redo failed recordings, only the gaps of partial ones, and minutes that a model failed to write.

    Example: nightscribe retry -o results
    """
    from ..flows.batch import process
    from ..flows.connection import Connection
    from ..flows.server import running_service
    from ..schemas.errors import NightscribeError
    from ..schemas.state import Outcome
    from ..stages.config import load_settings
    from ..stages.library.delivered import Delivered
    from ..stages.status import locate, unfinished
    from ..stages.store.files import explain
    from ..stages.store.ledger import Ledger, path_from_uri
    from ..stages.store.results import RUN
    from ..stages.text import printable
    from ..stages.workbench import Workbench
    from .progress import ConsoleProgress

    settings = load_settings(config, output=output)
    if service := running_service(settings.home):
        settings = settings.model_copy(
            update={"inbox": service.settings.inbox, "output": output or service.settings.output}
        )
    ledger = Ledger(settings.output)
    entries = unfinished(ledger)
    with Connection(settings) as connection, ConsoleProgress(as_json) as progress:
        if not entries:
            progress.say(f"Nothing to retry in {settings.output}.")
        for entry in entries:
            source = printable(path_from_uri(entry.source_uri))
            try:
                if entry.needs_only_minutes and ((folder := ledger.output / (entry.folder or "")) / RUN).exists():
                    with Delivered(folder, settings, progress.say) as result:
                        why = result.redo_minutes().fallback_reason
                    message = (
                        f"The minutes are still the built-in ones ({why})" if why else "The minutes were written again."
                    )
                    progress.finish(Outcome(source=source, status="complete", message=message, folder=folder))
                elif entry.status == "complete":
                    progress.say(f"The result of {source} is no longer there. `nightscribe run` makes it again.")
                elif path := locate(entry, settings):
                    # With the settings of its first run, its checkpoints still fit.
                    earlier = settings.model_validate(
                        dict(settings) | entry.settings | ({"model": model} if model else {})
                    )
                    with Workbench(earlier, progress) as bench:
                        progress.finish(process(bench, path, connection.open))
                elif entry.folder:
                    progress.say(f"{source} is no longer there, so its result stays partial.")
                else:
                    ledger.forget(entry.sha256)
                    progress.say(f"{source} is no longer there, and was taken off the list.")
            except (NightscribeError, OSError) as error:
                progress.finish(Outcome(source=source, status="failed", message=printable(explain(error))))
        progress.exit()
