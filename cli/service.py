"""Commands for the inbox: set it up, serve it, sweep it."""

import shutil
import sys
from typing import Annotated

from typer import Option, confirm

from .options import AsJson, Config, Inbox, Language, ModelName, Output


def init(
    inbox: Inbox = None,
    output: Output = None,
    model: ModelName = None,
    language: Language = None,
    config: Config = None,
) -> None:
    """Write a commented settings file, and make the inbox and output folders.

    Example: nightscribe init --inbox ~/Recordings --language zh-TW
    """
    import psutil

    from ..stages.config import build_settings, load_settings, settings_file
    from ..stages.starter import settings_text, suggest_model
    from ..stages.store.files import check_writable, write_atomic
    from ..stages.transcribe.build import best_backend
    from ..stages.transcribe.sizing import usable_cores
    from ..stages.weights.library import find_origin

    path, flags = settings_file(config), {"inbox": inbox, "output": output, "model": model, "language": language}
    is_new = not path.exists()
    settings = build_settings(None, flags) if is_new else load_settings(path)
    check_writable(settings.inbox, "inbox")
    check_writable(settings.output, "output")
    if is_new:
        find_origin(settings.model)
        chosen = {name: value for name in flags if (value := getattr(settings, name))}
        if "model" not in settings.model_fields_set:
            memory, backend = psutil.virtual_memory().total, best_backend(settings.models_dir)
            chosen["model"], why = suggest_model(memory, usable_cores(), backend)
            print(f"Model:    {chosen['model']}, because {why}")
        chosen |= _offer_ollama()
        write_atomic(path, settings_text(chosen).encode(), mode=0o600)
    print(f"Settings: {path}{'' if is_new else ' (already there and left as it is; edit it to change anything)'}")
    print(f"Inbox:    {settings.inbox}\nResults:  {settings.output}")
    print(f"Next: nightscribe serve{f' --config {path}' if config else ''}")


def _offer_ollama() -> dict[str, str]:
    """Asks only on a terminal. Elsewhere it says how, and leaves the choice."""
    if not shutil.which("ollama"):
        return {}
    from ..stages.summarize.servers import local_ollama_models
    from ..stages.text import printable

    models = local_ollama_models()
    name = printable(models[0]) if models else "qwen3:8b"
    if models and sys.stdin.isatty() and confirm(f"Ollama is installed. Have its {name} write the minutes?"):
        return {"summarizer": "ollama", "summarizer_model": name}
    first = "" if models else f"start it, run `ollama pull {name}`, and "
    print(f'Minutes:  built in. To use your Ollama, {first}set summarizer = "ollama" and summarizer_model = "{name}"')
    return {}


def serve(
    inbox: Inbox = None,
    output: Output = None,
    port: Annotated[int | None, Option(help="The port of the Prefect UI. Default: 4200.")] = None,
    model: ModelName = None,
    language: Language = None,
    config: Config = None,
) -> None:
    """Watch the inbox, run the nightly sweep and show the Prefect UI, until Ctrl-C.

    Example: nightscribe serve --inbox ~/Recordings -o ~/Minutes
    """
    from datetime import UTC, datetime

    from ..flows import startup
    from ..flows.environment import Address
    from ..stages.config import load_settings
    from ..stages.inbox.timetable import next_nightly
    from .progress import ConsoleProgress

    settings = load_settings(config, inbox=inbox, output=output, port=port, model=model, language=language)

    def ready(address: Address) -> None:
        # The secret itself is never printed: a service manager would keep it in its log.
        secret = "your api_secret" if settings.api_secret else f"the line in {settings.home / 'secret'}"
        night = next_nightly(settings, datetime.now(UTC))
        lines = [
            f"Prefect UI: {address.url}",
            f"Sign in:    paste {secret} (user:password) as the password",
            f"Inbox:      {settings.inbox}{' (nightly only)' if settings.mode == 'nightly' else ''}",
            f"Results:    {settings.output}",
            f"Nightly:    {f'next at {night:%Y-%m-%d %H:%M %Z}' if night else 'off'}",
        ]
        if settings.server_url:
            lines = [f"Taking runs from {address.url}"]
        elif settings.host not in ("127.0.0.1", "localhost", "::1"):
            lines.append(f"Listening on {settings.host} over plain HTTP: use it only on a network that you trust.")
        print("\n".join([*lines, "Ready. Ctrl-C stops it."]), flush=True)

    startup.serve(settings, ConsoleProgress().say, ready)
    print("Stopped. Unfinished recordings go on at the next start.")


def sweep(
    inbox: Inbox = None,
    output: Output = None,
    model: ModelName = None,
    language: Language = None,
    as_json: AsJson = False,
    config: Config = None,
) -> None:
    """Process all that is new in the inbox, oldest first, and write a digest.

    Example: nightscribe sweep --inbox ~/Recordings -o ~/Minutes
    """
    from ..flows.connection import Connection
    from ..stages.config import load_settings
    from ..stages.inbox.queue import Inbox as Folder
    from ..stages.inbox.scan import scan
    from ..stages.store.files import check_writable
    from .progress import ConsoleProgress

    settings = load_settings(config, inbox=inbox, output=output, model=model, language=language)
    check_writable(settings.output, "output")
    scan(settings)
    with Connection(settings) as connection, ConsoleProgress(as_json) as progress:
        connection.start()
        backlog = Folder(settings).look_once_settled()
        connection.open()
        from ..flows.sweep import sweep_as_flow

        outcomes, digest = sweep_as_flow(settings, backlog, progress)
        for problem in backlog.problems:
            progress.say(f"nightscribe: {problem}")
        progress.say(f"{'' if outcomes or backlog.problems else 'Nothing new. '}Digest: {digest}")
        progress.exit(failed=bool(backlog.problems))
