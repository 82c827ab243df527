"""The command that sets up the settings file and the folders."""

import shlex
import shutil
import sys

from typer import confirm

from ..stages.config.load import build_settings, load_settings, settings_file
from ..stages.config.starter import settings_text
from ..stages.store.files import check_writable, write_atomic
from ..stages.store.home import make_private
from ..stages.text.printing import printable
from .options import Config, InboxFolder, Language, ModelName, Output


def init(
    inbox: InboxFolder = None,
    output: Output = None,
    model: ModelName = None,
    language: Language = None,
    config: Config = None,
) -> None:
    """Write a settings file, and make the inbox and output folders.

    \b
    Example: nightscribe init --inbox ~/Recordings --language zh-TW
    """
    from ..stages.engines.auto import check_choice

    path, flags = settings_file(config), {"inbox": inbox, "output": output, "model": model, "language": language}
    is_new = not path.exists()
    settings = build_settings(None, flags) if is_new else load_settings(path)
    check_writable(settings.inbox, "inbox")
    check_writable(settings.output, "output")
    if is_new:
        check_choice(settings)
        chosen = {name: value for name in flags if (value := getattr(settings, name))}
        chosen |= _offer_ollama()
        if config is None:
            make_private(settings.home)
        write_atomic(path, settings_text(chosen).encode(), mode=0o600)
    print(f"Settings: {path}{'' if is_new else ' (already there and left as it is; edit it to change anything)'}")
    if not is_new and (unused := [f"--{name}" for name, value in flags.items() if value]):
        print(f"          So {' and '.join(unused)} had no effect.")
    print(f"Inbox:    {settings.inbox}\nResults:  {settings.output}")
    print(f"Next: nightscribe serve{f' --config {shlex.quote(str(path))}' if config else ''}")


def _offer_ollama() -> dict[str, str]:
    """Asks only on a terminal. Elsewhere it says how, and leaves the choice."""
    if not shutil.which("ollama"):
        return {}
    from ..stages.models.chat.ollama import local_ollama_models

    models = local_ollama_models()
    name = printable(models[0]) if models else "qwen3:8b"
    if models and sys.stdin.isatty() and confirm(f"Ollama is installed. Have its {name} write the minutes?"):
        return {"summarizer": "ollama", "summarizer_model": name}
    first = "" if models else f"start it, run `ollama pull {name}`, and "
    print(f'Ollama:   to have it word the minutes, {first}set summarizer = "ollama" and summarizer_model = "{name}"')
    return {}
