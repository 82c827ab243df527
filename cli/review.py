"""The command that opens the results in the browser."""

from typing import Annotated

from typer import Option

from .options import Config, Output


def open_(
    output: Output = None,
    port: Annotated[int, Option(metavar="N", help="Default: any that is free.", min=0, max=65535)] = 0,
    config: Config = None,
) -> None:
    """Read and correct your meetings in the browser.

    \b
    Example: nightscribe open -o results
    """
    import secrets
    import threading
    import webbrowser
    from contextlib import suppress

    from ..flows.review.guard import Keys
    from ..flows.review.host import HOST, serving_pages
    from ..flows.server.host import listen, with_service_folders
    from ..schemas.errors import UsageError
    from ..stages.config.load import load_settings
    from ..stages.store.files import check_writable
    from ..stages.text.printing import printable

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
