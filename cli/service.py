"""Commands that serve: the service, one sweep of its inbox, and the pages in the browser."""

import secrets
import threading
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated

from typer import Option

from ..schemas.errors import UsageError
from ..schemas.settings import is_loopback
from ..stages.config.load import load_settings
from ..stages.inbox.timetable import next_nightly
from ..stages.store.files import check_writable
from ..stages.store.home import open_home
from ..stages.text.printing import printable
from .console import say
from .options import AsJson, Config, InboxFolder, Language, ModelName, Output


def serve(
    inbox: InboxFolder = None,
    output: Output = None,
    port: Annotated[int | None, Option(metavar="N", help="The port of the Prefect UI. Default: 4200.")] = None,
    model: ModelName = None,
    language: Language = None,
    config: Config = None,
) -> None:
    """Watch the inbox, run nightly and show the Prefect UI. Ctrl-C stops it.

    \b
    Example: nightscribe serve --inbox ~/Recordings -o ~/Minutes
    """
    from ..flows.server.environment import Address
    from ..flows.service import startup
    from .progress import ConsoleProgress

    settings = load_settings(config, inbox=inbox, output=output, port=port, model=model, language=language)

    def ready(address: Address, pages: str) -> None:
        # The secret itself is never printed: a service manager would keep it in its log.
        secret = "your api_secret" if settings.api_secret else f"the line in {settings.home / 'secret'}"
        night = next_nightly(settings, datetime.now(UTC))
        lines = [
            f"Prefect UI: {address.url}",
            f"Review:     {pages}",
            f"Sign in:    paste {secret} (user:password) as the password",
            f"Inbox:      {settings.inbox}{' (nightly only)' if settings.mode == 'nightly' else ''}",
            f"Results:    {settings.output}",
            f"Nightly:    {f'next at {night:%Y-%m-%d %H:%M %Z}' if night else 'off'}",
        ]
        if settings.server_url:
            lines = [f"Taking runs from {address.url}", f"Review: {pages}"]
        elif not is_loopback(settings.host):
            lines.append(f"Listening on {settings.host} over plain HTTP: use it only on a network that you trust.")
        print("\n".join([*lines, "Ready. Ctrl-C stops it."]), flush=True)

    startup.serve(settings, ConsoleProgress().say, ready)
    print("Stopped. Unfinished recordings go on at the next start.")


def sweep(
    inbox: InboxFolder = None,
    output: Output = None,
    model: ModelName = None,
    language: Language = None,
    as_json: AsJson = False,
    config: Config = None,
) -> None:
    """Process all that is new in the inbox, and write a digest.

    \b
    Example: nightscribe sweep --inbox ~/Recordings -o ~/Minutes
    """
    from ..flows.server.connection import Connection
    from ..stages.inbox.queue import Inbox
    from ..stages.inbox.scan import scan
    from .progress import ConsoleProgress

    settings = load_settings(config, inbox=inbox, output=output, model=model, language=language)
    check_writable(settings.output, "output")
    open_home(settings.home)
    scan(settings)  # A wrong inbox should fail before a server is started.
    with Connection(settings, say) as connection, ConsoleProgress(as_json) as progress:
        connection.start()
        backlog = Inbox(settings).look_once_settled()
        is_connected = connection.open()
        from ..flows.sweep import sweep_as_flow

        outcomes, digest = sweep_as_flow(settings, backlog, progress, is_connected)
        for problem in backlog.problems:
            progress.say(f"nightscribe: {problem}")
        progress.say(f"{'' if outcomes or backlog.problems else 'Nothing new. '}Digest: {digest}")
        progress.exit(failed=bool(backlog.problems))


def open_(
    output: Output = None,
    port: Annotated[int, Option(metavar="N", help="Default: any that is free.", min=0, max=65535)] = 0,
    config: Config = None,
) -> None:
    """Read and correct your meetings in the browser.

    \b
    Example: nightscribe open -o results
    """
    import webbrowser

    from ..flows.review.guard import Keys
    from ..flows.review.host import HOST, serving_pages
    from ..flows.server.host import listen, with_service_folders

    settings = with_service_folders(load_settings(config, output=output), keeps_output=bool(output))
    if not settings.output.is_dir():
        if output:
            raise UsageError(f"There is no output folder {settings.output}. Check the path after -o.")
        check_writable(settings.output, "output")
    keys = Keys(secrets.token_urlsafe(24), ticket=secrets.token_urlsafe(24))
    with listen(HOST, port) as listener, serving_pages(settings, listener, keys) as url, suppress(KeyboardInterrupt):
        print(f"Results: {printable(settings.output)}\nAddress: {url}/?secret={keys.secret}", flush=True)
        print("Keep this running while you review. Ctrl-C stops it.", flush=True)
        # Some browsers' commands return only when the browser ends.
        threading.Thread(target=webbrowser.open, args=(f"{url}/?secret={keys.ticket}",), daemon=True).start()
        threading.Event().wait()
